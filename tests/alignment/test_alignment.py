"""Alignment, following a reader, and GOP, on scores made up to say exactly what was spoken."""

from itertools import combinations

import numpy as np
import pytest

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.competitors import ABSENT, competitor_ratios
from earmark.alignment.decoding import Insertion, decode
from earmark.alignment.gop import GopThresholds, gop, phone_means
from earmark.alignment.posteriors import Posteriors
from earmark.alignment.settings import AlignSettings, DecodingPenalties
from earmark.corpus.phones import PhoneSet
from earmark.errors import InputError
from earmark.training.flat_start import flat_start

PHONES = PhoneSet("abcdefghijkl")


def spoken(sounds):
    """Nine frames a letter, and a space is silence."""
    states = np.repeat([3 * (PHONES.numbers(s)[0] if s != " " else 0) + k for s in sounds for k in range(3)], 3)
    scores = np.full((len(states), 3 * len(PHONES)), -10.0, np.float32)
    scores[range(len(states)), states] = 0
    return scores


def words(text):
    return [[list(variant) for variant in word.split("/")] for word in text.split()]


def test_variants_pauses_and_doubled_phones():
    alignment, _ = Aligner(words("ab/ac cd e"), PHONES)(spoken("  accd    e "))
    assert alignment.pronunciations == [["a", "c"], ["c", "d"], ["e"]]
    assert alignment.starts.tolist() == [18, 27, 36, 45, 90]
    assert alignment.word_frames().tolist() == [[18, 36], [36, 54], [90, 99]]
    assert alignment.phone_of_frame(108)[[0, 18, 53, 54, 98, 99]].tolist() == [-1, 0, 3, -1, 4, -1]


def test_too_few_frames():
    with pytest.raises(InputError, match="cannot be fitted"):
        Aligner(words("abcd"), PHONES)(spoken("a"))


@pytest.mark.parametrize(
    ("sounds", "attempted", "insertions"),
    [
        (" abc def ghi ", [0, 1, 2], []),
        (" abc ghi ", [0, 2], []),
        (" abc     ", [0], []),
        (" ghi ", [2], []),
        ("      ", [], []),
        (" abc kl def ghi ", [0, 1, 2], [Insertion(1, 45, 63)]),
        (" abc jkl ghi ", [0, 1, 2], []),  # a poor attempt, not an omission and an insertion
    ],
)
def test_following_a_reader(sounds, attempted, insertions):
    reading = decode(words("abc def ghi"), PHONES, spoken(sounds), DecodingPenalties())
    assert (reading.words, reading.insertions) == (attempted, insertions)


def test_a_repeat_stretches_no_word():
    text, scores = words("abc def"), spoken("abc abc def")
    reading = decode(text, PHONES, scores, DecodingPenalties())
    alignment = reading.aligner(text, PHONES)(scores)
    assert len(reading.insertions) == 1
    assert (alignment.ends - alignment.starts).tolist() == [9] * 6


def test_a_long_passage_is_aligned_between_anchors_as_if_whole():
    text, scores = words("abc def gh ijkl " * 100), spoken("abcdef ghijkl" * 100)
    reading = decode(text, PHONES, scores, DecodingPenalties())
    assert len(reading.anchors) > 4
    pieces, (whole, _) = reading.aligner(text, PHONES)(scores), Aligner(text, PHONES)(scores)
    assert np.array_equal([pieces.starts, pieces.ends], [whole.starts, whole.ends])


def test_competitor_ratios_equal_brute_force():
    scores = np.random.default_rng(0).normal(0, 3, size=(12, 3 * len(PHONES))).astype(np.float32)

    def best(sounds):
        chain = [3 * number + k for number in PHONES.numbers(sounds) for k in range(3)]
        lengths = (np.diff([0, *cuts, 12]) for cuts in combinations(range(1, 12), len(chain) - 1))
        return max(scores[range(12), np.repeat(chain, repeats)].sum() for repeats in lengths)

    alignment = Alignment([list("abc")], np.array([0, 4, 8]), np.array([4, 8, 12]))
    ratios = competitor_ratios(scores, alignment, np.array([1, 2, 3]))[1]
    assert ratios[ABSENT] == pytest.approx(best("ac") - best("abc"), abs=1e-4)
    assert ratios[1:] == pytest.approx(
        [best(f"a{competitor}c") - best("abc") for competitor in PHONES.names[1:]], abs=1e-4
    )


def test_gop_by_hand():
    by_phone = np.array([[0.1, 0.8, 0.1], [0.1, 0.5, 0.4], [0.2, 0.6, 0.2], [0.1, 0.3, 0.6]])
    log_posteriors = np.log(by_phone.repeat(3, axis=1) / 3)
    alignment = Alignment([["a", "b"]], np.array([0, 2]), np.array([2, 4]))
    means = phone_means(np.log(Posteriors(log_posteriors, 0).phone_posteriors), alignment)
    assert gop(means, np.array([1, 2])) == pytest.approx([0, np.log(0.2 * 0.6 / (0.6 * 0.3)) / 2], abs=1e-6)


def test_thresholds_by_hand():
    thresholds = GopThresholds.fit(np.array([0.0, -2.0, -1.0, -7.0]), np.array([1, 1, 2, 2]), 3)
    # Phone 1 has mean 1 and variance 1; phone 2 has mean 4 and variance 9.
    assert thresholds.excess(np.array([-3.0, -3.0]), np.array([1, 2]), alpha=0.5).tolist() == [1.5, -5.5]


def test_flat_start_recovers_planted_boundaries():
    generator = np.random.default_rng(0)
    centres = generator.normal(0, 2, size=(len(PHONES), 8))
    centres[:, 0] = [0] + [10] * (len(PHONES) - 1)  # energy
    texts, truths, features = [], [], []
    for _ in range(80):
        sounds = generator.permutation(np.arange(1, len(PHONES)))[:6]
        truths.append(np.repeat([0, *sounds, 0], [25, *generator.integers(5, 15, 6), 25]))
        texts.append([[[PHONES.names[sound] for sound in sounds]]])
        features.append((centres[truths[-1]] + generator.normal(size=(len(truths[-1]), 8))).astype(np.float32))
    model = flat_start(features, texts, PHONES, AlignSettings())
    found = [Aligner(text, PHONES)(model.scores(x))[1] // 3 for text, x in zip(texts, features, strict=True)]
    assert np.mean(np.concatenate(found) == np.concatenate(truths)) > 0.95
