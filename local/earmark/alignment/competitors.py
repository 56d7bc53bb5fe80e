"""How well each phone's neighbourhood would fit if that phone were another, or were not there.

A forced alignment squeezes a wrong phone into three frames and gives the rest to its neighbours, which hides the
error from GOP. Here every competitor gets its own boundaries, between the start of the phone before and the end of the
phone after.
"""

import numba
import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.topology import STATES_PER_PHONE

ABSENT = 0  # silence's column stands for leaving the phone out
_PAUSE_FRAMES = 12  # of an adjoining pause, open to a competitor


def competitor_ratios(scores: np.ndarray, alignment: Alignment, expected: np.ndarray) -> np.ndarray:
    """(spoken phones, phones): each competitor's log likelihood less the expected phone's."""
    starts, ends = alignment.starts, alignment.ends
    joined = ends[:-1] == starts[1:]
    has_left, has_right = np.append(False, joined), np.append(joined, False)
    before_pause = np.maximum(starts - _PAUSE_FRAMES, np.append(0, ends[:-1]))
    after_pause = np.minimum(ends + _PAUSE_FRAMES, np.append(starts[1:], len(scores)))
    totals = _fit_competitors(
        np.ascontiguousarray(scores, np.float32).reshape(len(scores), -1, STATES_PER_PHONE),
        np.where(has_left, np.roll(expected, 1), 0),
        np.where(has_right, np.roll(expected, -1), 0),
        np.where(has_left, np.roll(starts, 1), before_pause),
        np.where(has_right, np.roll(ends, -1), after_pause),
    )
    return (totals - np.take_along_axis(totals, expected[:, None], axis=1)).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _fit_competitors(
    scores: np.ndarray, left: np.ndarray, right: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    totals = np.empty((len(left), scores.shape[1]))
    for index in range(len(left)):
        span = scores[starts[index] : ends[index]]
        origin = np.full(len(span) + 1, -np.inf)
        origin[0] = 0.0
        lead_in = _through(origin, span[:, left[index]], left[index] == 0)
        lead_out = _through(origin, span[::-1, right[index], ::-1], right[index] == 0)[::-1]
        totals[index, ABSENT] = np.max(lead_in + lead_out)
        for competitor in range(1, scores.shape[1]):
            totals[index, competitor] = np.max(_through(lead_in, span[:, competitor], False) + lead_out)
    return totals


@numba.njit(cache=True, nogil=True)
def _through(entering: np.ndarray, scores: np.ndarray, is_pause: bool) -> np.ndarray:
    """From the best score of entering a phone at each frame boundary, the best of leaving it. A pause may be empty."""
    leaving = entering.copy()
    if is_pause:
        for frame in range(len(scores)):
            leaving[frame + 1] = leaving[frame] + scores[frame].max()
        return leaving
    first = middle = leaving[0] = -np.inf
    for frame in range(len(scores)):
        leaving[frame + 1] = max(leaving[frame], middle) + scores[frame, 2]
        middle = max(middle, first) + scores[frame, 1]
        first = max(first, entering[frame]) + scores[frame, 0]
    return leaving
