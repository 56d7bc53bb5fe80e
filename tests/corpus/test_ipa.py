import random
from itertools import pairwise

import pytest

from earmark import InputError
from earmark.corpus.ipa import from_ipa, to_ipa
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import ARPABET, PhoneSet, without_stress
from earmark.scoring.prompt import words_to_read

ENGLISH = PhoneSet(ARPABET)


def spelt(variants):
    return [" ".join(variant) for variant in variants]


@pytest.mark.parametrize(
    ("phones", "ipa"),
    [
        ("TH IH1 NG K", "θɪŋk"),
        ("B AH0 N AE1 N AH0", "bəˈnænə"),
        ("AH2 N D ER0 S T AE1 N D", "ˌʌndɚˈstænd"),
        ("IH0 K S P L EY1 N", "ɪkˈspleɪn"),
        ("HH AE P IY", "hæpiː"),
        ("K a T", None),
    ],
)
def test_arpabet_is_written_as_a_dictionary_would(phones, ipa):
    assert to_ipa(phones.split()) == ipa


@pytest.mark.parametrize(
    ("typed", "variants"),
    [
        ("/θɪŋk/", ["TH IH1 NG K"]),
        ("θ ɪ ŋ k", ["TH IH1 NG K"]),
        ("[ˈt͡ʃʰiːz]", ["CH IY1 Z"]),
        ("/θ/ /ɪ/ /n/", ["TH IH1 N"]),
        ("ʤʌʤ", ["JH AH1 JH"]),
        ("/'ti:tʃə(r)/", ["T IY1 CH ER0", "T IY1 CH AH0"]),
        ("/ˈtiː.tʃəʳ/", ["T IY1 CH ER0", "T IY1 CH AH0"]),
        ("/ˈwɑː.t̬ɚ/", ["W AA1 T ER0"]),
        ("/ˈbʌt.n̩/", ["B AH1 T AH0 N"]),
        ("/ˈlɪt.ᵊl/", ["L IH1 T AH0 L"]),
        ("/bɜːd/", ["B ER1 D"]),
        ("/bɜːrd/", ["B ER1 D"]),
        ("b ə˞ d", ["B ER0 D"]),
        ("/hɒt/", ["HH AA1 T", "HH AO1 T"]),
        ("/nɪə/", ["N IH1 AH0"]),
        ("/əˈraʊnd/", ["AH0 R AW1 N D"]),
        ("/ˌʌndəˈstand/", ["AH2 N D AH0 S T AE1 N D"]),
        ("/ˈnʌt.ʃel/", ["N AH1 T SH EH0 L"]),
        ("UK /ɡəʊ/, US /goʊ/", ["G OW1"]),
        ("/riːd/ or /rεd/", ["R IY1 D", "R EH1 D"]),
        ("hæpi", ["HH AE P IY"]),
    ],
)
def test_ipa_is_read_as_people_type_it(typed, variants):
    assert spelt(from_ipa(typed)) == variants


def test_what_is_written_is_read_back():
    lexicon = Lexicon.english()
    for word in random.Random(0).sample(list(lexicon.entries), 500):
        phones = lexicon.variants(word)[0]
        if not {"AH0", "ER0", "ER1", "ER2"}.intersection(one for one, two in pairwise(phones) if two == "R"):
            assert without_stress(from_ipa(to_ipa(phones))[0]) == without_stress(phones), word


@pytest.mark.parametrize("given", ["aɪ | θ ɪ ŋ k | s oʊ", "/aɪ θɪŋk səʊ/", "/aɪ/ /θɪŋk/ /soʊ/", "ay | θɪŋk | S OW1"])
def test_the_phones_of_a_request_may_be_ipa(given):
    words = words_to_read("I think so [noise]", given, Lexicon.english(), ENGLISH)
    assert spelt(without_stress(word.variants[0]) for word in words) == ["AY", "TH IH NG K", "S OW"]


@pytest.mark.parametrize(
    ("given", "message"),
    [("/θɪŋx/", "'x' in '/θɪŋx/' is not a sound"), ("th i ng k", "needs the phone 'I'"), ("/ˈ/", "has no sounds")],
)
def test_a_slip_in_the_phones_is_named(given, message):
    with pytest.raises(InputError, match=message):
        words_to_read("think", given, Lexicon.english(), ENGLISH)


def test_another_languages_ipa_is_its_own_phone_set(tmp_path):
    (path := tmp_path / "turkish.txt").write_text("şu ʃ u\n", encoding="utf-8")
    lexicon = Lexicon.read(path)
    assert lexicon.variants("şu") == [("ʃ", "u")]
    assert words_to_read("şu", "u ʃ", lexicon, PhoneSet(lexicon.phones))[0].variants == (("u", "ʃ"),)


def test_an_english_lexicon_may_mix_ipa_and_arpabet(tmp_path):
    lines = ["either\t/ˈiːðɚ/, /ˈaɪðɚ/", "live,lɪv,laɪv", "chin,tʃ,ɪ,n", "pen pen", "see S IY1", "toe 0.5 t oʊ"]
    (path := tmp_path / "words.txt").write_text("\n".join(lines), encoding="utf-8")
    assert {word: spelt(found) for word, found in Lexicon.read(path, as_arpabet=True).entries.items()} == {
        "either": ["IY1 DH ER0", "AY1 DH ER0"],
        "live": ["L IH1 V", "L AY1 V"],
        "chin": ["CH IH1 N"],
        "pen": ["P EH1 N"],
        "see": ["S IY1"],
        "toe": ["T OW1"],
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [("word,ipa", "'ipa' is not a phone"), ("New York /nuː jɔrk/", "'York' is outside"), ("loch /lɒx/", "'x' in")],
)
def test_a_line_that_is_not_a_word_in_ipa_is_refused(tmp_path, line, message):
    (path := tmp_path / "words.txt").write_text(f"thin /θɪn/\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"words.txt, line 2: {message}"):
        Lexicon.read(path, as_arpabet=True)
