import pytest

from earmark.corpus.accents import pronunciations
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import ARPABET, PhoneSet, base_phone, without_stress
from earmark.corpus.text import pronounce
from earmark.corpus.word import Word
from earmark.feedback.advice import advice
from earmark.feedback.delivery import delivery
from earmark.feedback.marks import marked_letters, usual_sounds
from earmark.feedback.sounds import SOUNDS
from earmark.feedback.transcription import ipa_of, transcribe
from earmark.report.pages import render
from earmark.report.terminal import show
from earmark.scoring.results import (
    Assessment,
    Candidate,
    Pause,
    PhoneResult,
    Rate,
    SentenceScores,
    Syllable,
    WordResult,
)

ENGLISH = PhoneSet(ARPABET)


def judged(text, said, faults=None, phones=ENGLISH):
    """A fault is a verdict, or the phone that was heard instead and its probability."""
    said = tuple(said.split())
    word = pronounce(text, Lexicon.english(), "any")[0] if phones.is_english else Word(text, (said,))
    sounds = [PhoneResult(phone=base_phone(symbol), verdict="correct", match=1) for symbol in said]
    result = WordResult(word=text, guessed=word.guessed, verdict="correct", phones=sounds, start=0, end=1, total=7)
    transcribe(result, word, said, phones)
    for place, fault in (faults or {}).items():
        sounds[place].verdict, sounds[place].match = fault, 0.01 * (1 + place)
        if isinstance(fault, tuple):
            sounds[place].verdict, sounds[place].heard = "mispronounced", fault[0]
            sounds[place].candidates = [Candidate(phone=fault[0], ipa=ipa_of(fault[0], phones), probability=fault[1])]
        result.verdict = "accented" if fault == "accented" and result.verdict != "mispronounced" else "mispronounced"
    result.advice = advice(result)
    return result


def test_advice_has_the_letters_the_substitute_examples_and_a_tip():
    assert judged("thin", "TH IH1 N", {0: ("S", 0.9)}).advice == (
        "The “th” in “thin” sounded like /s/ as in “see”; for /θ/ as in “three” and “mouth”, "
        "put the tip of your tongue between your teeth and blow gently, with no voice."
    )


@pytest.mark.parametrize(
    ("text", "said", "faults", "start"),
    [
        ("think", "TH IH1 NG K", {0: ("S", 0.4)}, "The “th” in “think” was not clear; for /θ/"),
        ("think", "TH IH1 NG K", {0: "accented", 3: "omitted"}, "The “k” in “think” was not heard; for /k/"),
        ("think", "TH IH1 NG K", {1: "accented"}, "The “i” in “think” could be clearer; for /ɪ/"),
        ("think", "TH IH1 NG K", dict.fromkeys((0, 1, 2), ("S", 0.9)), "Much of “think” was not clear"),
        ("think", "TH IH1 NG K", {1: ("N", 0.99)}, "The “i” in “think” was not clear"),
        ("stop", "S T AO1 P", {2: "accented"}, "The “o” in “stop” could be clearer; for /ɑ/ as in “hot” and “box”"),
        ("there", "DH EH1 AH0", {2: "omitted"}, "The “r” in “there” was not heard; for /ɹ/"),
        ("little", "L IH1 T AH0 L", {0: "omitted"}, "The first “l” in “little”"),
        ("30", "TH ER1 D IY0", {0: ("S", 0.9)}, "The /θ/ in “30” sounded like /s/"),
        ("I", "AY1", {0: "accented"}, "“I” could be clearer; for /aɪ/"),
        ("about", "AH0 B AW1 T", {0: "accented"}, "The “a” in “about” could be clearer; for /ə/ as in “sofa”"),
        ("Thrab", "TH R AE1 B", {0: "accented"}, "If “Thrab” is said /θɹæb/, as its spelling suggests, the “Th” in it"),
    ],
)
def test_advice_claims_no_more_than_was_heard(text, said, faults, start):
    assert judged(text, said, faults).advice.startswith(start)


@pytest.mark.parametrize(
    ("text", "said", "ipa"),
    [
        ("and", "AH0 N", "ænd"),
        ("of", "AH0 V", "ʌv"),
        ("good", "G IH0 D", "ɡʊd"),
        ("twenty", "T W EH1 N IY0", "ˈtwɛnti"),
        ("there", "DH EH1", "ðɛɹ"),
        ("hear", "HH IH1 R", "hiːɹ"),
        ("not", "N AO1 T", "nɑt"),
        ("the", "DH AH0", "ðə"),
        ("read", "R IY1 D", "ɹiːd"),
        ("read", "R EH1 D", "ɹɛd"),
    ],
)
def test_a_word_is_shown_in_its_usual_form(text, said, ipa):
    word = judged(text, said)
    assert (word.ipa, word.advice) == (ipa, None)
    assert "".join(phone.ipa for phone in usual_sounds(word)) == ipa.strip("ˈ")


def test_a_poor_weak_form_is_advised_towards_the_usual_one():
    word = judged("have", "AH0 V", {0: ("IY", 0.9)})
    assert word.advice.startswith("The “a” in “have” sounded like /iː/ as in “see”; for /æ/")
    assert marked_letters(word) == [("h", "correct"), ("a", "mispronounced"), ("ve", "correct")]


def test_misplaced_stress_is_advised_unless_a_sound_is_wrong():
    def misplaced(faults):
        word = judged("hotel", "HH OW0 T EH1 L", faults)
        word.stress_verdict = "misplaced"
        word.syllables = [
            Syllable(phones=["HH", "OW"], expected_stress=0, heard_stress=1),
            Syllable(phones=["T", "EH", "L"], expected_stress=1, heard_stress=0),
        ]
        return advice(word)

    assert misplaced({1: "accented"}) == (
        "The stress in “hotel” fell on the first syllable (“ho”); "
        "make the second syllable (“tel”) longer, louder and higher than the rest: /hoʊˈtɛl/."
    )
    assert misplaced({0: "omitted"}).startswith("The “h” in “hotel”")


@pytest.mark.parametrize(
    ("said", "heard", "ipa", "expected"),
    [
        ("ʃ u", "s", "ʃu", "The /ʃ/ in “şu” sounded like /s/."),
        ("S u", "B", None, "The sound S in “şu” sounded like sound B."),  # in SAMPA, these are not ARPAbet's S and B
    ],
)
def test_another_language_gets_no_english_tips(said, heard, ipa, expected):
    word = judged("şu", said, {0: (heard, 0.9)}, PhoneSet([*said.split(), heard]))
    assert (word.ipa, word.advice, word.phones[0].letters) == (ipa, expected, None)


def test_every_example_has_its_sound_in_both_accents():
    assert {sound.phone for sound in SOUNDS.values()} == ARPABET
    for symbol, sound in SOUNDS.items():
        for word in sound.examples:
            listed = Lexicon.english().variants(word)
            assert sound.phone in without_stress(listed[0]), word
            if symbol != "ER0":  # which the British say as ə
                assert any(sound.phone in without_stress(form) for form in pronunciations(word, listed, "uk")), word


def test_the_terminal_and_the_page_say_the_same(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    words = [judged("we", "W IY1"), judged("think", "TH IH1 NG K", {0: ("S", 0.9)}), judged("so", "S OW1")]
    result = Assessment(
        id="a",
        text="we think so",
        duration=1,
        status="ok",
        words=words,
        scores=SentenceScores(accuracy=7.14, fluency=None, prosody=None, completeness=1, total=7),
        rate=Rate(words_per_minute=90, words_correct_per_minute=60, syllables_per_second=1.5),
        pauses=[Pause(start=0, end=1, expected=False, before_word=2)],
    )
    show(result, times_only=False)
    assert "90 words a minute" in delivery(result)[0]
    page = render("marked.html", result=result)
    for output in (capsys.readouterr().out, page):
        for part in (words[1].advice, "/θɪŋk/", "7.1", "out of 10", "how right the sounds were", "before “so”"):
            assert part in output
        assert "Fluency" not in output
    assert "<b>th</b>ink" in page
