import random

import pytest

from earmark.corpus.g2p import guess
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress


@pytest.mark.parametrize(("letters", "phones"), [("blick", "B L IH K"), ("snope", "S N OW P"), ("thrab", "TH R AE B")])
def test_made_up_words_follow_english_spelling(letters, phones):
    assert without_stress(guess(letters)) == tuple(phones.split())


def test_most_dictionary_words_come_out_right():
    english = Lexicon.english()
    words = random.Random(0).sample([word for word in english.entries if word.isalpha()], 100)
    assert sum(guess(word) in english.variants(word) for word in words) >= 60


@pytest.mark.parametrize("letters", ["h", "qqqq", "pneumonoultramicroscopicsilicovolcanoconiosis"])
def test_anything_gets_english_phones(letters):
    assert len(guess(letters)) > len(letters) / 5
    assert set(guess(letters)) <= Lexicon.english().phones
