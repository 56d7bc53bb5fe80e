"""A model's numbers for an observation, averaged over its networks and views."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.corpus.utterance import BEST_SCORE
from earmark.scoring.model import Model
from earmark.scoring.observation import Observation
from earmark.scoring.phone_features import PhoneFeatures
from earmark.scoring.plain_errors import with_plain_errors


class Prediction(NamedTuple):
    """Of the attempted words. An axis of raters is the panel, and then each assessor."""

    phone: np.ndarray  # (phones, raters) expected scores
    word: np.ndarray  # (words, WORD_ASPECTS, raters)
    sentence: np.ndarray  # (SENTENCE_ASPECTS, raters)


def predict(model: Model, observation: Observation) -> Prediction:
    """Each sentence goes through on its own, so that no score depends on what else is being scored."""
    parts = []
    for first, end in observation.sentences():
        inputs = _stacked([view.part(first, end) for view in observation.views])
        each = [scorer(**inputs) for scorer in model.scorers]
        parts.append([np.concatenate(outputs).mean(axis=0) for outputs in zip(*each, strict=True)])
    phones, words, sentences = zip(*parts, strict=True)
    by_assessor, word = np.concatenate(phones), np.concatenate(words)
    panel = by_assessor[:, : model.config.panel].sum(axis=1, keepdims=True) / max(model.config.panel, 1)
    sentence = np.average(sentences, axis=0, weights=[len(part) for part in phones])
    return Prediction(np.hstack([panel, by_assessor]), word.clip(0, BEST_SCORE), sentence.clip(0, BEST_SCORE))


def classify(model: Model, observation: Observation) -> np.ndarray:
    """(phones, phone set): the probability that each was what the speaker said."""
    probabilities = np.exp(model.classifier(**_stacked(observation.own_views))[0].mean(axis=0))
    return with_plain_errors(probabilities / probabilities.sum(axis=1, keepdims=True), observation, model.phones)


def _stacked(views: Sequence[PhoneFeatures]) -> dict[str, np.ndarray]:
    """The graphs' inputs are named after the fields, and their first axis is the views."""
    return dict(zip(PhoneFeatures._fields, map(np.stack, zip(*views, strict=True)), strict=True))
