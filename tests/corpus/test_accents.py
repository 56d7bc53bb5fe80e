"""Expected forms are a British dictionary's, put into ARPAbet."""

import pytest

from earmark.corpus.accents import also_right, pronunciations
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import ARPABET, SILENCE, STRESSED_ARPABET, PhoneSet, without_stress
from earmark.errors import InputError
from earmark.scoring.prompt import words_to_read

ENGLISH = Lexicon.english()


def accepted(text, accent, lexicon=ENGLISH, phones=None):
    """The variants of the text's first word."""
    word = words_to_read(text, phones, lexicon, PhoneSet(ARPABET), accent)[0]
    return [" ".join(without_stress(variant)) for variant in word.variants]


@pytest.mark.parametrize(
    ("word", "american", "british"),
    [
        ("car", "K AA R", "K AA"),
        ("bars", "B AA R Z", "B AA Z"),
        ("afterwards", "AE F T ER W ER D Z", "AA F T AH W AH D Z"),
        ("around", "ER AW N D", "AH R AW N D"),
        ("beard", "B IH R D", "B IH AH D"),
        ("dancing", "D AE N S IH NG", "D AA N S IH NG"),
        ("classroom", "K L AE S R UW M", "K L AA S R UW M"),
        ("tunes", "T UW N Z", "T Y UW N Z"),
        ("secretary", "S EH K R AH T EH R IY", "S EH K R AH T R IY"),
        ("missile", "M IH S AH L", "M IH S AY L"),
        ("married", "M EH R IY D", "M AE R IY D"),
        ("hurry", "HH ER IY", "HH AH R IY"),
        ("clerks", "K L ER K S", "K L AA K S"),
        ("z", "Z IY", "Z EH D"),
        ("colour", "K AH L ER", "K AH L AH"),  # respelt
        ("Carter's", "K AA R T ER Z", "K AA T AH Z"),
        ("4", "F AO R", "F AO"),
        ("half-door", "HH AE F D AO R", "HH AA F D AO"),
    ],
)
def test_each_accent_has_its_own_form_and_any_has_both(word, american, british):
    assert {american, british} & {*accepted(word, "us")} == {american}
    assert {american, british} & {*accepted(word, "uk")} == {british}
    assert {american, british} <= {*accepted(word, "any")}


@pytest.mark.parametrize(
    "word",
    [
        "classic",
        "passive",
        "passage",
        "plastic",
        "ant",
        "gas",
        "romance",
        "noon",
        "two",
        "bird",
        "very",
        "calm",
        "land",
    ],
)
def test_words_that_only_look_like_the_others_do_not_change(word):
    assert accepted(word, "uk") == accepted(word, "us")


def test_spelling_tells_lot_from_palm_and_cloth_from_thought():
    assert accepted("hot", "uk") == ["HH AO T", "HH AA T"]
    assert "AO F AH L" in accepted("awful", "uk")
    assert accepted("father", "uk") == ["F AA DH AH"]
    assert (accepted("talk", "uk"), accepted("talk", "us")) == (["T AO K"], ["T AO K", "T AA K"])


def test_a_final_r_links_only_to_a_vowel():
    assert accepted("car is", "uk") == ["K AA", "K AA R"]
    assert accepted("car was", "uk") == ["K AA"]


def test_an_australian_after():
    assert "AE F T AH" in accepted("after", "any")


def test_weak_forms_belong_in_a_sentence():
    assert "AH D" in accepted("had gone", "us")
    assert accepted("had", "any") == ["HH AE D"]


def test_a_guess_has_an_accent_too():
    assert (accepted("blarp", "us"), accepted("blarp", "uk")) == (["B L AA R P"], ["B L AA P"])


def test_what_a_user_gives_gains_no_variants():
    own = ENGLISH.overridden_by(Lexicon({"car": [("K", "AA1", "R")], "zarp": [("Z", "AA1", "R", "P")]}))
    assert accepted("car", "uk", own) == accepted("car", "uk", phones="K AA1 R") == ["K AA R"]
    assert accepted("zarps", "uk", own) == ["Z AA R P S"]
    assert accepted("bar", "uk", own) == ["B AA"]


def test_an_unknown_accent_is_named():
    with pytest.raises(InputError, match="no accent 'gb'"):
        accepted("car", "gb")


def test_variants_are_few_and_in_arpabet():
    for word in list(ENGLISH.entries)[::200]:
        listed = ENGLISH.variants(word)
        variants = pronunciations(word, listed, "any")
        assert variants[: len(listed)] == listed
        assert len(variants) <= max(8, 2 * len(listed))
        assert {phone for variant in variants for phone in variant} <= STRESSED_ARPABET


def test_a_sound_between_two_variants_is_right():
    variants = [("K", "AA1", "R", "T"), ("K", "AA1", "T"), ("K", "AO1", "R", "T")]
    assert also_right(variants[0], variants, "any") == [set(), {"AO"}, {SILENCE}, set()]


def test_the_flap_is_not_british():
    said = ("P", "IH1", "T", "IH0", "D")
    assert also_right(said, [said], "us") == [set(), set(), {"D"}, {"AH"}, set()]
    assert also_right(said, [said], "uk") == [set(), set(), set(), {"AH"}, set()]
