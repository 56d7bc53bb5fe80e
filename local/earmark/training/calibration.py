"""The thresholds that turn a model's numbers into verdicts and refusals."""

from collections.abc import Sequence

import numpy as np

from earmark.corpus.utterance import BEST_PHONE_SCORE
from earmark.evaluation.metrics import best_threshold, severe_errors
from earmark.scoring.model import Model, Thresholds
from earmark.scoring.prediction import classify, predict
from earmark.training.bundle import scorer_settings
from earmark.training.examples import RatedRecording

_HIGHEST_LEAST_SCORE = 1.0  # a phone that the panel would give more is at worst accented
_HIGHEST_LEAST_MATCH = 0.7  # however few false alarms there are on dev, a phone this sure is not flagged


def calibrate(model: Model, train: Sequence[RatedRecording], dev: Sequence[RatedRecording]) -> Thresholds:
    settings = scorer_settings(model.config)
    marks = np.concatenate([recording.panel.phone[:, 0] for recording in dev])
    scores = np.concatenate([predict(model, recording.observation).phone[:, 0] for recording in dev])
    matches = np.concatenate([_matches(model, recording) for recording in dev])
    least_score = float(np.clip(-best_threshold(severe_errors(marks), -scores, "f1")[0], 0, _HIGHEST_LEAST_SCORE))

    # Of the false alarms that can be afforded, the score uses up a few, and the match gets the rest.
    speakers = np.concatenate([[recording.speaker] * len(recording.panel.phone) for recording in dev])
    sound = well_said_by_good_speakers(np.nan_to_num(marks, nan=BEST_PHONE_SCORE), speakers)
    suspicion = np.where(scores < least_score, 0, matches)[sound]
    least_match = np.quantile(suspicion, settings.false_alarm_rate) if len(suspicion) else _HIGHEST_LEAST_MATCH

    # Refusals are too rare to count on dev alone. Train will do, as each speaker has a held-out network.
    least_fit = np.quantile([recording.fit for recording in (*train, *dev)], settings.refusal_rate, method="lower")
    return Thresholds(
        least_match=round(min(float(least_match), _HIGHEST_LEAST_MATCH), 4),
        least_score=round(least_score, 3),
        least_fit=round(float(least_fit), 3),
    )


def well_said_by_good_speakers(marks: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """The unanimously correct phones of the speakers whose mean phone score is at or above the median."""
    _, number = np.unique(speakers, return_inverse=True)
    means = np.bincount(number, marks) / np.bincount(number)
    return (means >= np.median(means))[number] & (marks == BEST_PHONE_SCORE)


def _matches(model: Model, recording: RatedRecording) -> np.ndarray:
    expected = recording.observation.views[0].phone
    return classify(model, recording.observation)[np.arange(len(expected)), expected]
