from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.special import log_softmax

from earmark.comparison.alignment import align, kept_frames
from earmark.comparison.alphabet import Alphabet
from earmark.comparison.measures import MEASURES, jensen_shannon
from earmark.errors import InputError

LETTERS = {token: number for number, token in enumerate(["<pad>", "|", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ'"])}
ENGLISH = Alphabet(LETTERS, 0, english=True)


def test_the_measures_give_the_papers_values_for_its_f():
    expert, learner = np.log([1, 1e-30]), np.log([0.352, 0.648])
    assert [measure(expert, learner) for measure in MEASURES.values()] == pytest.approx([0.638, 0.441, 1.506], abs=5e-4)


def test_jensen_shannon_is_the_square_of_scipys_distance():
    first, second = log_softmax(np.random.default_rng(0).normal(0, 4, (2, 20, 6)), axis=2)
    assert jensen_shannon(first, second) == pytest.approx(jensenshannon(np.exp(first), np.exp(second), 2, axis=1) ** 2)


def cost(frames, characters, bounds):
    total = 0
    for character, (start, end) in zip(characters, pairwise(bounds), strict=True):
        own, blank = np.exp(frames[start:end, character]), np.exp(frames[start:end, 0])
        total += min(
            -np.log([own[k] if k == kept else own[k] + blank[k] for k in range(len(own))]).sum()
            for kept in range(len(own))
        )
    return total


@pytest.mark.parametrize("characters", [[1], [1, 2], [2, 2], [1, 2, 2, 3], [3, 3, 3], [1, 2, 1, 1, 3]])
def test_the_alignment_equals_brute_force(characters):
    generator = np.random.default_rng(0)
    for length in [*range(len(characters), 10)] * 3:
        frames = log_softmax(generator.normal(0, 3, (length, 4)), axis=1)
        every = ((0, *cuts, length) for cuts in combinations(range(1, length), len(characters) - 1))
        found = align(frames, np.array(characters), 0)
        assert cost(frames, characters, found) == pytest.approx(
            min(cost(frames, characters, b) for b in every), abs=1e-4
        )


def test_a_doubled_letter_keeps_its_weak_second_frame():
    blank, sure, weak = [0.99, 0.01], [0.01, 0.99], [0.62, 0.38]
    frames, characters = np.log([blank, sure, blank, blank, weak, blank]), np.array([1, 1])
    assert kept_frames(frames, characters, align(frames, characters, 0)).tolist() == [1, 4]
    with pytest.raises(InputError, match="too short"):
        align(frames[:1], characters, 0)


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("“Don’t,” said Zoë—twice!", "don't said zoe twice"),
        ("A well-read 21st birthday", "a well read twenty first birthday"),
        ("$5 & 10% at 5pm", "five dollars and ten percent at five pm"),
    ],
)
def test_text_is_spelt_in_the_recognisers_letters(text, spelt):
    assert ENGLISH.spell(text) == spelt.split()


def test_another_language_keeps_its_letters_and_gets_no_english_numbers():
    turkish = Alphabet({"[PAD]": 0, "|": 1, "ü": 2, "ç": 3, "u": 4}, 0, english=False)
    assert turkish.spell("Üç, üç.") == ["üç", "üç"]
    with pytest.raises(InputError, match="no character for '3'"):
        turkish.spell("3 üç")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=12) | st.text("ab 019.,:-$%'/", max_size=12))
def test_any_text_is_spelt_or_refused(text):
    try:
        words = ENGLISH.spell(text)
    except InputError:
        assert not (text.isascii() and text.replace(" ", "").isalnum())
        return
    columns, is_letter = ENGLISH.columns(words)
    assert "".join(map(ENGLISH.letter, columns[is_letter])) == "".join(words)
