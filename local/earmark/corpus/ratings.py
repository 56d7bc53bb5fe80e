"""Ratings as arrays, with NaN for a missing mark."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS, Rating, Utterance


def assessors_of(utterances: Iterable[Utterance]) -> list[str]:
    return sorted({assessor for utterance in utterances for assessor in utterance.ratings})


class Scores(NamedTuple):
    """Marks by a list of raters, who are the last axis of each array."""

    phone: np.ndarray  # (phones, raters)
    word: np.ndarray  # (words, WORD_ASPECTS, raters)
    sentence: np.ndarray  # (sentences, SENTENCE_ASPECTS, raters)

    @classmethod
    def of(cls, ratings: Sequence[Rating | None], words: int, phones: int) -> Scores:
        shapes = (phones,), (words, len(WORD_ASPECTS)), (1, len(SENTENCE_ASPECTS))
        scores = cls(*(np.full((*shape, len(ratings)), np.nan, np.float32) for shape in shapes))
        for rater, rating in enumerate(ratings):
            if rating is None:
                continue
            if rating.phones is not None:
                scores.phone[:, rater] = np.array([score for word in rating.phones for score in word], float)
            for aspect, marks in rating.words.items():
                scores.word[:, WORD_ASPECTS.index(aspect), rater] = np.array(marks, float)
            for aspect, mark in rating.sentence.items():
                scores.sentence[0, SENTENCE_ASPECTS.index(aspect), rater] = mark
        return scores

    @classmethod
    def by_assessor(cls, utterance: Utterance, assessors: Sequence[str], phones: int) -> Scores:
        return cls.of([utterance.ratings.get(assessor) for assessor in assessors], len(utterance.words), phones)

    @classmethod
    def of_panel(cls, utterance: Utterance, phones: int) -> Scores:
        """One rater: the corpus's official scores where it has them, and elsewhere the mean of those who rated."""
        panel = cls.of([utterance.consensus], len(utterance.words), phones)
        each = cls.by_assessor(utterance, list(utterance.ratings), phones)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the mean of nobody is NaN
            for official, marks in zip(panel, each, strict=True):
                np.copyto(official, np.nanmean(marks, axis=-1, keepdims=True), where=np.isnan(official))
        return panel

    @classmethod
    def joined(cls, parts: Iterable[Scores]) -> Scores:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))
