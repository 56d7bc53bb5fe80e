import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.text import MAX_TEXT_CHARACTERS, pronounce
from earmark.corpus.word import MAX_VARIANTS, Word
from earmark.errors import InputError

ENGLISH = Lexicon.english()


def said(phrase):
    return without_stress([phone for word in phrase.split() for phone in ENGLISH.variants(word)[0]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t go,” she said—twice... OK?", "Don’t go she said twice OK"),
        ("yes,no and/or - 'maybe' (the dogs') end.Next", "yes no and or maybe the dogs end Next"),
        ("A well-read man, Mr. Li, paid $1,200.50 (5%) at 7:30.", "A well-read man Mr Li paid $1,200.50 5% at 7:30"),
        ("salt & pep\u00adper ❤️ -5 in 1990–95", "salt & pepper -5 in 1990–95"),
    ],
)
def test_words_stay_as_written(text, words):
    found = pronounce(text, ENGLISH)
    assert [word.text for word in found] == words.split()
    assert not any(word.guessed for word in found)


@pytest.mark.parametrize(
    ("written", "phrases"),
    [
        ("1984", "nineteen eighty four|one thousand nine hundred eighty four"),
        ("1984", "one thousand nine hundred and eighty four"),
        ("Café", "cafe"),
        ("nai\u0308ve", "naive"),
        ("21st-century", "twenty first century"),
        ("12.5%", "twelve point five percent"),
        ("’90s", "nineties"),
        ("7:30pm", "seven thirty p. m."),
        ("20°C", "twenty degrees celsius"),
        ("2½", "two and a half"),
        ("5km", "five kilometers"),
        ("Dr.", "doctor|drive"),
        ("St.", "saint|street"),
        ("vs.", "versus"),
        ("U.S.", "u. s."),
        ("GreenTable", "green table"),
        ("Q&A", "q. and a."),
        ("the WHO", "who|w. h. o."),
        ("example.com", "example dot com"),
    ],
)
def test_accepted_readings(written, phrases):
    word = pronounce(written, ENGLISH)[-1]
    assert {said(phrase) for phrase in phrases.split("|")} <= set(map(without_stress, word.variants))
    assert not word.guessed


def test_the_currency_follows_the_magnitude():
    amount, magnitude = pronounce("$5 million", ENGLISH)
    assert without_stress(amount.variants[0] + magnitude.variants[0]) == said("five million dollars")


def test_text_all_in_capitals_is_not_spelt_out():
    assert [list(word.variants) for word in pronounce("WHO IS", ENGLISH)] == [*map(ENGLISH.variants, ["who", "is"])]


@pytest.mark.parametrize(
    ("written", "stem", "ending"),
    [
        ("blick’s", "blick", "S"),
        ("blicked", "blick", "T"),
        ("frudges", "frudge", "IH0 Z"),
        ("frudging", "frudge", "IH0 NG"),
        ("glatted", "glat", "IH0 D"),
        ("snorries", "snorry", "Z"),
    ],
)
def test_inflections_of_known_stems(written, stem, ending):
    stems = {"blick": "B L IH1 K", "frudge": "F R AH1 JH", "glat": "G L AE1 T", "snorry": "S N AO1 R IY0"}
    lexicon = Lexicon({word: [tuple(phones.split())] for word, phones in stems.items()})
    assert pronounce(written, lexicon) == [Word(written, (tuple(f"{stems[stem]} {ending}".split()),), False)]


def test_guesses_are_marked_and_a_lexicon_overrides_them():
    words = pronounce("the thrab thrab-like XQZ", ENGLISH)
    assert [word.guessed for word in words] == [False, True, True, True]
    assert without_stress(words[-1].variants[0]) == said("x. q. z.")
    mine = ENGLISH.overridden_by(Lexicon({"xqz": [("Z", "IY1")]}))
    assert pronounce("the XQZ", mine)[1] == Word("XQZ", (("Z", "IY1"),), False)


def test_guesses_have_no_stress_if_the_lexicon_has_none():
    assert pronounce("thrab", Lexicon({"see": [("S", "IY")]}))[0].variants == (("TH", "R", "AE", "B"),)


def test_another_language_needs_its_own_lexicon():
    lexicon = Lexicon({"привет": [("p", "r", "i", "v", "e", "t")], "नमस्ते": [("n", "a", "m")]})
    assert [word.text for word in pronounce("Привет, नमस्ते।", lexicon)] == ["Привет", "नमस्ते"]
    with pytest.raises(InputError, match="'mir' is not in the lexicon"):
        pronounce("привет mir", lexicon)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello 世界", "'世界' is not written in the English alphabet"),
        ("", "no words"),
        (" ... ?! ", "no words"),
        ("a" * 101, "longer than 100"),
        ("a " * MAX_TEXT_CHARACTERS, "the limit is"),
    ],
    ids=range(5),
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        pronounce(text, ENGLISH)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ast019'.,:-/$%&#°½é ", max_size=12) | st.text(max_size=6))
def test_any_text_is_pronounced_or_refused(text):
    try:
        words = pronounce(text, ENGLISH)
    except InputError:
        assert not (text.isascii() and any(map(str.isalnum, text)))
        return
    for word in words:
        assert 1 <= len(word.variants) <= MAX_VARIANTS
        assert all(phones and set(phones) <= ENGLISH.phones for phones in word.variants)
