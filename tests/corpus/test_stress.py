import pytest

from earmark.corpus.breaks import break_between
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.stress import accepted_stresses, syllables_of, with_main_stress, with_stress_on
from earmark.corpus.stress_variants import other_stresses, shifted_stresses
from earmark.corpus.text import pronounce, with_gaps
from earmark.corpus.word import Word


@pytest.mark.parametrize(
    ("phones", "expected"),
    [
        ("HH OW0 T EH1 L", ["HH OW0", "T EH1 L"]),
        ("EH1 K S T R AH0", ["EH1 K", "S T R AH0"]),
        ("HH IH1 AH0", ["HH IH1 AH0"]),  # the British "here"
        ("AY0 D IY1 AH0", ["AY0", "D IY1", "AH0"]),
        ("SH", []),
        ("k a t a", []),
    ],
)
def test_syllables(phones, expected):
    said = phones.split()
    assert [" ".join(said[place] for place in shape.phones) for shape in syllables_of(said)] == expected


def test_every_stress_in_the_lexicon_is_accepted():
    record, hotel = map(Lexicon.english().variants, ("record", "hotel"))
    assert sorted(accepted_stresses(record[0], record)) == [0, 1]
    assert accepted_stresses(hotel[0], hotel) == [1]
    assert with_stress_on(hotel[0], 0) == ("HH", "OW1", "T", "EH0", "L")


@pytest.mark.parametrize(
    ("word", "given", "expected"),
    [
        ("AGAIN", "AH0 G EH0 N", "AH0 G EH1 N"),
        ("again", "AH1 G EH0 N", "AH1 G EH0 N"),  # a user's own stress stands
        ("again", "AH G EH N", "AH G EH N"),
        ("the", "DH AH0", "DH AH0"),
        ("zzyzzo", "Z IH0 Z OW0", "Z IH0 Z OW0"),
    ],
)
def test_only_a_missing_main_stress_comes_from_the_dictionary(word, given, expected):
    assert with_main_stress(word, given.split()) == tuple(expected.split())


def test_british_stress():
    assert [other_stresses(word, "any") for word in ("Café", "donated", "garages", "hotel")] == [[0], [1], [0], []]
    assert other_stresses("ballet", "us") == []
    assert other_stresses("thirteenth", "us") == [0, 1]


def test_only_a_final_stress_shifts():
    shifts = [shifted_stresses(Lexicon.english().variants(word)[0]) for word in ("afternoon", "information", "hotel")]
    assert shifts == [[0], [], []]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stop go", "none"),
        ("stop, go", "phrase"),
        ("stop - go", "phrase"),
        ("stop... go", "phrase"),
        ("stop\ngo", "phrase"),
        ('stop." Go', "sentence"),
        ("stop? Go", "sentence"),
        ("stop\n\ngo", "sentence"),
        ("Mr. Smith", "none"),
        ("J. Smith", "none"),
        ("I. Then", "sentence"),
    ],
)
def test_breaks(text, expected):
    lexicon = Lexicon.english()
    assert break_between(*with_gaps(pronounce(text, lexicon), text, lexicon)) == expected


def test_a_corpus_word_may_carry_its_own_punctuation():
    assert break_between(Word("stop.", ()), Word("Go", ())) == "sentence"
