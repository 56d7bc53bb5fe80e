"""Injected errors, for the phone classifier to learn from: real corpora have few clean substitutions.

The recording stays as it is and the text is changed. A well-said phone gets another label, or a phone is added that
nobody said.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.alignment.competitors import ABSENT
from earmark.alignment.graph import Pronunciation
from earmark.corpus.phones import PhoneSet
from earmark.scoring.phone_features import PhoneFeatures
from earmark.training.splicing import likeness_of

UNKNOWN, ANOTHER = -1, -2  # what was said, where it is no phone's number: anyone's guess, or surely not the expected

_SWAP_RATE = 0.2  # of well-said phones
_ADDITION_RATE = 0.1  # of words
_ADDED_AT_END = 0.6  # dropped endings are the commonest omission


class Injected(NamedTuple):
    pronunciations: list[Pronunciation]
    said: np.ndarray  # (phones,) numbers, ABSENT, UNKNOWN or ANOTHER


class ErrorInjector:
    def __init__(self, phones: PhoneSet, sentences: Sequence[PhoneFeatures]) -> None:
        """Learn which phones sound alike, and which end words, so that injected errors are as hard as real ones."""
        self._phones = phones
        expected = np.concatenate([phone_features.phone for phone_features in sentences])
        is_last = np.concatenate([phone_features.position for phone_features in sentences]) >= 2
        confusion = np.zeros((len(phones), len(phones)))
        np.add.at(
            confusion,
            expected,
            np.concatenate([phone_features.phone_posteriors(len(phones)) for phone_features in sentences]),
        )
        self.likeness = likeness_of(confusion)
        self._endings = np.bincount(expected[is_last], minlength=len(phones)).astype(float)

    def inject(self, words: Sequence[Pronunciation], said: np.ndarray, generator: np.random.Generator) -> Injected:
        """`said` is what is known of the phones as they stand."""
        pronunciations: list[Pronunciation] = []
        truths: list[int] = []
        known, just_swapped = iter(said.tolist()), False
        for word in words:
            entries = []
            for symbol, truth in zip(word, known, strict=False):
                just_swapped = truth > ABSENT and not just_swapped and generator.random() < _SWAP_RATE
                entries.append((self._draw(self.likeness[truth], generator) if just_swapped else symbol, truth))
            if generator.random() < _ADDITION_RATE and all(truth > ABSENT for _, truth in entries):
                place = len(entries) if generator.random() < _ADDED_AT_END else generator.integers(len(entries))
                weights = self._endings + 1e-9
                weights[[ABSENT, *(truth for _, truth in entries[max(place - 1, 0) : place + 1])]] = 0
                entries.insert(place, (self._draw(weights, generator), ABSENT))
            pronunciations.append([symbol for symbol, _ in entries])
            truths += [truth for _, truth in entries]
        return Injected(pronunciations, np.array(truths))

    def _draw(self, weights: np.ndarray, generator: np.random.Generator) -> str:
        return self._phones.names[generator.choice(len(weights), p=weights / weights.sum())]
