import gzip
import random

import pytest

from earmark.corpus import lexicon as lexicon_module
from earmark.corpus.lexicon import ENGLISH_PATH, Lexicon
from earmark.corpus.phones import without_stress
from earmark.errors import InputError

ENTRIES = {"don't": [("D", "OW1", "N", "T")], "read": [("R", "IY1", "D"), ("R", "EH1", "D")]}


@pytest.mark.parametrize(
    "text",
    [
        "read R IY1 D\nread R EH1 D\ndon't D OW1 N T",
        "\ufeff;;; mine\r\nREAD  R IY1 D\r\n\r\nREAD(2)  R EH1 D # past\r\nDON’T  D OW1 N T\r\n",
        "# mine\nRead\tR IY1 D\nread\tR\tEH1\tD \nREAD R IY1 D\n don't\tD OW1 N T\n",
        "read 1.0 R IY1 D\nread 0.4 R EH1 D\ndon't 1.0 D OW1 N T\n",
        "read 1 R IY1 D\nread 4e-1 R EH1 D\ndon't 1 D OW1 N T\n",
        "read 1 R IY1 D\nread 0,4 R EH1 D\ndon't D OW1 N T\n",
        "read 1 0.2 1 2 R IY1 D\nread 0.4 0.2 1.3 1 R EH1 D\ndon't 1. 1 1 1 D OW1 N T\n",
        '"read"\t"R IY1 D"\n"read"\t"R EH1 D"\n"don\'t"\t"D OW1 N T"\n',
        "read,R IY1 D\nread, R EH1 D\n,\ndon't;D OW1 N T\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "lexicon.txt").write_bytes(text.encode())
    assert Lexicon.read(tmp_path / "lexicon.txt").entries == ENTRIES


def test_any_phone_set_survives_writing(tmp_path):
    Lexicon({"Größe": [("g", "ʁ", "2", "s", "@")]}).write(tmp_path / "lexicon.txt")
    lexicon = Lexicon.read(tmp_path / "lexicon.txt")
    assert lexicon.variants("größe") == [("g", "ʁ", "2", "s", "@")]
    assert lexicon.phones == {"g", "ʁ", "2", "s", "@"}


@pytest.mark.parametrize("text", ["öl 2 l\nyd 1 d\nso z o\n", "öl 1 2 l\nyd 0.5 1 d\nso 1 z o\n"])
def test_digits_that_are_phones_are_kept(tmp_path, text):
    (tmp_path / "lexicon.txt").write_text(text, encoding="utf-8")
    assert Lexicon.read(tmp_path / "lexicon.txt").entries == {
        "öl": [("2", "l")],
        "yd": [("1", "d")],
        "so": [("z", "o")],
    }


@pytest.mark.parametrize(
    ("phones", "is_english"),
    [
        ("A E I O U B CH D F G K L M N NY P R RR S T W X Y", False),
        ("A E I O U AY EY OY AW B D K L M N P R S T", False),
        ("K A1 S A0", False),
        ("SH AW1 M IH1 NG", True),
        ("AX B AW T", True),
    ],
)
def test_capital_letters_do_not_make_a_lexicon_english(phones, is_english):
    lexicon = Lexicon({"x": [tuple(phones.split())]})
    assert bool(lexicon.completed().variants("see")) == is_english


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a AH0\nthe\n", "line 2: 'the' has no phones"),
        (b"# only\n", "no words"),
        (b"\xff\xfea\x00", "UTF-8"),
        (b"My words\nsee S IY1\n", "'words' is not a phone"),
    ],
)
def test_bad_files(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.txt.*{cause}"):
        Lexicon.read(tmp_path / "bad.txt")


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        Lexicon.read(tmp_path / "absent.txt")
    monkeypatch.setattr(lexicon_module, "MAX_FILE_BYTES", 3)
    (tmp_path / "big.txt").write_text("a AH0\n")
    with pytest.raises(InputError, match="may have 3 bytes"):
        Lexicon.read(tmp_path / "big.txt")


def test_english_search_equals_a_full_parse():
    parsed = {}
    for line in gzip.decompress(ENGLISH_PATH.read_bytes()).decode().splitlines():
        word, *phones = line.split()
        parsed.setdefault(word, []).append(tuple(phones))
    words, english = list(parsed), Lexicon.english()
    assert len(english.entries) == len(words)
    for word in [words[0], words[-1], *random.Random(0).sample(words, 2000)]:
        assert english.variants(word.upper()) == parsed[word]
    assert english.phones == {phone for variants in parsed.values() for phones in variants for phone in phones}
    assert [english.variants(word) for word in ("", "!", "thinkk", "zzzzz", "a ah0", "猫")] == [[]] * 6


def test_overriding_replaces_words_and_leaves_the_rest():
    lexicon = Lexicon.english().overridden_by(Lexicon({"READ": [("r", "i", "d")]}))
    assert lexicon.variants("read") == [("r", "i", "d")]
    assert lexicon.variants("see") == [("S", "IY1")]
    assert {"r", "IY1"} <= lexicon.phones
    assert len(Lexicon.english().variants("read")) == 2


def test_only_arpabet_vowels_lose_their_digits():
    assert without_stress(["AH0", "T", "ao1", "2"]) == ("AH", "T", "ao1", "2")
