"""How well someone speaks, whatever they said: a ridge regression on the mean of the encoder's frames.

A very poor reading may be a fair reading of the words that a recogniser finds in it. This is not fooled by that.
"""

from typing import NamedTuple

import numpy as np

from earmark.features.frames import ENCODER_STRIDE, FRAME_SECONDS
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.refusal import spoken_frames

_SHARE = 0.5  # of each sentence score
TRUSTED_SECONDS = 0.5, 1.5  # of speech; the mean of a word or two says more about those words than about the speaker


class MeanFrame(NamedTuple):
    values: np.ndarray
    seconds: float

    @classmethod
    def of(cls, acoustic: AcousticOutput) -> MeanFrame:
        frames = acoustic.encoder[np.flatnonzero(spoken_frames(acoustic.together)[::ENCODER_STRIDE])]
        return cls(frames.sum(axis=0) / max(len(frames), 1), len(frames) * ENCODER_STRIDE * FRAME_SECONDS)


class Impression(NamedTuple):
    weights: np.ndarray  # (encoder features, SENTENCE_ASPECTS)
    bias: np.ndarray

    def blended(self, scores: np.ndarray, mean: MeanFrame) -> np.ndarray:
        """`scores` are (SENTENCE_ASPECTS, raters), the panel first. Every rater's move with the panel's."""
        own = np.einsum("i,ij->j", mean.values, self.weights) + self.bias
        return scores + np.interp(mean.seconds, TRUSTED_SECONDS, (0, _SHARE)) * (own - scores[:, 0])[:, None]
