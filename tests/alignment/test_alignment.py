"""Competing phones, GOP and the flat start."""

from itertools import combinations

import numpy as np
import pytest

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.competitors import ABSENT, competitor_ratios
from earmark.alignment.gop import GopThresholds, gop, phone_means
from earmark.alignment.posteriors import Posteriors
from earmark.alignment.settings import AlignSettings
from earmark.corpus.phones import PhoneSet
from earmark.training.flat_start import flat_start

PHONES = PhoneSet("abcdefghijkl")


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
