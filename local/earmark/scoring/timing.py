"""The times that users are shown.

The networks know best what was said, but they hear some way ahead and behind, which blurs boundaries. The
flat-start Gaussians know best when. So the Gaussians may move each of the networks' boundaries a little.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.decoding import DecodeResult
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.phones import PhoneSet
from earmark.features.frames import FRAME_SECONDS
from earmark.scoring.acoustic_output import AcousticOutput

_REACH_FRAMES = 12
_NETWORK_WEIGHT = 0.05
_OUT_OF_REACH_COST = 50.0
_ONSET_FRAMES = 3  # after a pause, a phone's first state learns the silence just before the sound


class Clock(NamedTuple):
    duration: float
    lag_frames: int

    def seconds(self, frame: int) -> float:
        return min(round(max(int(frame) - self.lag_frames, 0) * FRAME_SECONDS, 2), self.duration)


def sharpened(decoded: DecodeResult, alignment: Alignment, acoustic: AcousticOutput, phones: PhoneSet) -> Alignment:
    frames = len(acoustic.gaussian)
    near = np.zeros((frames, len(phones), STATES_PER_PHONE), np.float32)
    spoken = zip(phones.numbers(alignment.symbols), alignment.starts.tolist(), alignment.ends.tolist(), strict=True)
    gaps = zip([0, *alignment.ends.tolist()], [*alignment.starts.tolist(), frames], strict=True)
    for phone, start, end in (*spoken, *((0, start, end) for start, end in gaps if start < end)):
        near[max(start - _REACH_FRAMES, 0) : end + _REACH_FRAMES, phone] = 1
    far = 1 - near.reshape(frames, -1)
    scores = acoustic.gaussian + _NETWORK_WEIGHT * acoustic.together.log_likelihoods - _OUT_OF_REACH_COST * far
    return decoded.aligner(alignment.as_said, phones)(scores)


def with_true_onsets(alignment: Alignment) -> Alignment:
    after_pause = alignment.starts > np.append(0, alignment.ends[:-1])
    return replace(alignment, starts=np.minimum(alignment.starts + _ONSET_FRAMES * after_pause, alignment.ends - 2))
