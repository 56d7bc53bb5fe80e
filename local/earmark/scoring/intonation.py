"""How far the voice ranged, and how it ended. Neither is scored."""

from collections.abc import Sequence

import numpy as np

from earmark.features.frames import FRAME_SECONDS
from earmark.features.pitch import PitchTrack
from earmark.scoring.results import Ending, Pitch, WordResult

_FEWEST_FRAMES = 10
_RANGE_PERCENTILES = (5, 95)
_FARTHEST_SEMITONES = 11.0  # from the median; the tracker's mistakes, and creak, are an octave away
_ENDING_FRAMES = 40  # of voice: about the last two syllables
_EDGE_FRAMES = 6
_FALL_SEMITONES = 1.0  # some natives end a statement with no more
_RISE_SEMITONES = 2.0  # more, since a fall often ends in a slight lift


def intonation(words: Sequence[WordResult], track: PitchTrack) -> Pitch | None:
    """Of the words that were read. None for a whisper."""
    is_spoken = np.zeros(len(track.semitones), bool)
    for word in words:
        is_spoken[round((word.start or 0) / FRAME_SECONDS) : round((word.end or 0) / FRAME_SECONDS)] = True
    frames = np.flatnonzero(is_spoken & track.voiced)
    if len(frames) < _FEWEST_FRAMES:
        return None
    middle = np.sort(track.semitones[frames])[len(frames) // 2]
    frames = frames[abs(track.semitones[frames] - middle) < _FARTHEST_SEMITONES]
    semitones = track.semitones[frames]
    lowest, highest = np.sort(semitones)[np.multiply(_RANGE_PERCENTILES, len(frames) - 1) // 100]
    last_start = max(word.start or 0 for word in words) / FRAME_SECONDS
    is_heard = len(frames) >= _FEWEST_FRAMES and (frames >= last_start).sum() >= _EDGE_FRAMES // 2
    ending = _ending(semitones[-_ENDING_FRAMES:]) if is_heard else None
    return Pitch(range_semitones=round(float(highest - lowest), 1), ending=ending)


def _ending(semitones: np.ndarray) -> Ending:
    """By the last movement that is large enough to hear, so that a fall and then a rise is rising."""
    smooth = np.convolve(semitones, np.ones(_EDGE_FRAMES) / _EDGE_FRAMES, "valid")
    above = smooth[-1] - smooth
    moved = np.flatnonzero((above >= _RISE_SEMITONES) | (above <= -_FALL_SEMITONES))
    return "level" if not len(moved) else "rising" if above[moved[-1]] > 0 else "falling"
