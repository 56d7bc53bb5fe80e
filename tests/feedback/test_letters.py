import random

import pytest

from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import ARPABET
from earmark.corpus.text import pronounce
from earmark.feedback.letters import letter_spans


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        ("Think", "Th i n k"),
        ("knight", "kn igh t"),
        ("make", "m a k"),
        ("six", "s i x x"),
        ("stopped", "s t o pp ed"),
        ("needed", "n ee d e d"),
        ("need", "n ee d"),
        ("guess", "gu e ss"),
        ("surgeon", "s ur ge o n"),
        ("page", "p a g"),
        ("Don’t", "D o n t"),
        ("cafe\u0301s", "c a f e s"),
        ("BBC", "B B B B C C"),
        ("Mr", "Mr Mr Mr Mr Mr"),
        ("VIII", "VIII VIII"),
        ("8", "8 8"),
        ("2nd", "2nd 2nd 2nd 2nd 2nd 2nd"),
        ("8oz", "8 8 oz oz oz oz oz"),
        ("B-2", "B B 2 2"),
    ],
)
def test_each_sound_has_its_letters(word, letters):
    phones = pronounce(word, Lexicon.english())[0].variants[0]
    assert " ".join(word[start:end] for start, end in letter_spans(word, phones)) == letters


def test_any_phones_get_spans_in_order_and_inside_any_word():
    rng = random.Random(0)
    for _ in range(300):
        word = "".join(rng.choices("abcehinostxß'İé-1.$小", k=rng.randint(1, 9)))
        phones = tuple(rng.choices(sorted(ARPABET), k=rng.randint(1, 9)))
        spans = letter_spans(word, phones)
        assert len(spans) == len(phones)
        assert list(spans) == sorted(spans)
        assert all(0 <= start < end <= len(word) for start, end in spans)
