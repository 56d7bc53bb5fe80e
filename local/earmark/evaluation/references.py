"""Whose verdict counts: each assessor's, or a consolidation of them (thesis 3.6.2)."""

from collections.abc import Sequence

import numpy as np

from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import Utterance
from earmark.evaluation.settings import LabelSettings


def phone_errors(utterance: Utterance, assessors: Sequence[str], phones: int, settings: LabelSettings) -> np.ndarray:
    """(phones, assessors): 1 for an error, 0 for none, NaN where unrated."""
    scores = Scores.by_assessor(utterance, assessors, phones).phone
    errors = scores < settings.error_below
    if settings.insertions_are_errors and utterance.phones:
        bounds = np.cumsum([0, *map(len, utterance.phones)])
        for column, assessor in enumerate(assessors):
            for word, before in utterance.ratings[assessor].insertions if assessor in utterance.ratings else ():
                errors[min(bounds[word] + before, bounds[word + 1] - 1), column] = True
    return np.where(np.isnan(scores), np.nan, errors).astype(np.float32)


def reference_errors(
    utterance: Utterance, assessors: Sequence[str], phones: int, settings: LabelSettings
) -> np.ndarray:
    """(phones, references): `assessors`, and then MAX, AND0 and AND1 of everyone who rated the utterance."""
    everyone = phone_errors(utterance, list(utterance.ratings), phones, settings)
    return np.hstack([phone_errors(utterance, assessors, phones, settings), _consolidated(everyone)], dtype=np.float32)


def _consolidated(errors: np.ndarray) -> np.ndarray:
    """The columns MAX, AND0 and AND1, each over those who rated the phone. A tied MAX is correct."""
    raters, against = (~np.isnan(errors)).sum(axis=1), np.nansum(errors, axis=1)
    consolidated = np.stack([2 * against > raters, against == raters, against > 0], axis=1)
    return np.where(raters[:, None] > 0, consolidated, np.nan)
