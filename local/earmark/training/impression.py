"""Fitting the impression that a model forms of speech with no text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import Ridge

from earmark.io.arrays import prefixed
from earmark.scoring.impression import TRUSTED_SECONDS, Impression
from earmark.scoring.model import IMPRESSION, Model
from earmark.scoring.prediction import predict
from earmark.training.examples import RatedRecording

_PENALTY = 2000.0  # on features of unit variance
_FEWEST_SENTENCES = 500  # with fewer, it would draw every speaker toward the mean


def with_impression(model: Model, recordings: Sequence[RatedRecording]) -> Model:
    """Where nobody rated a recording, the scorer's marks for it stand in, or natives would count as good learners."""

    def marks_of(recording: RatedRecording) -> np.ndarray:
        marks = recording.panel.sentence[0, :, 0]
        if np.isnan(marks).any():
            return np.where(np.isnan(marks), predict(model, recording.observation).sentence[:, 0], marks)
        return marks

    usable = [each for each in recordings if each.mean_frame.seconds >= TRUSTED_SECONDS[0] and not each.has_splices]
    if sum(each.is_rated for each in usable) < _FEWEST_SENTENCES:
        return model
    frames = np.array([each.mean_frame.values for each in usable], float)
    scales = frames.std(axis=0) + 1e-6
    ridge = Ridge(_PENALTY).fit(frames / scales, list(map(marks_of, usable)))
    impression = Impression(ridge.coef_.T / scales[:, None], ridge.intercept_)
    return replace(model, weights={**model.weights, **prefixed(IMPRESSION, impression._asdict())})
