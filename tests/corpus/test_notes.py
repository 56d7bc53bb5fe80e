import pytest

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.notes import transcript_words, without_notes
from earmark.corpus.utterance import Rating, Utterance


def spoken(words, lexicon=None, **more):
    return without_notes(Utterance("id", "a.wav", "ann", words, **more), lexicon or Lexicon.english())


@pytest.mark.parametrize("split", [str.split, transcript_words])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I [laughs] agree", "I agree"),
        ("[door slams], I <cough> agree {breath}", "I agree"),
        ("I (clears throat) agree (LAUGHTER).", "I agree"),
        ("I agree[noise]", "I agree"),
        ("I (of course) agree", "I of course agree"),
        ("[I agree]", "I agree"),
    ],
)
def test_notes_are_not_words(split, text, expected):
    assert [word.strip("[]()") for word in spoken(split(text)).words] == expected.split()


def test_marks_stay_with_their_words_whether_or_not_they_count_the_note():
    ratings = {"a": Rating(words={"total": [3, None, 9]}), "b": Rating(words={"total": [4, 8]})}
    found = spoken(["I", "[laughs]", "agree"], ratings=ratings, consensus=ratings["a"])
    assert [rating.words["total"] for rating in (*found.ratings.values(), found.consensus)] == [[3, 9], [4, 8], [3, 9]]


def test_a_note_stays_where_the_corpus_gives_it_phones():
    assert spoken(["go", "[noise]"], phones=[["G", "OW"], ["NSN"]]).words == ["go", "[noise]"]
    assert spoken(["go", "[noise]"], phones=[["G", "OW"]]).words == ["go"]
    assert spoken(transcript_words("go <unk>"), Lexicon({"<unk>": [("SPN",)]})).words == ["go", "<unk>"]
