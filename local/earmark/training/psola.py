"""Changing the timing, pitch and loudness of speech, by pitch-synchronous overlap-add (Moulines and Charpentier, 1990).

Praat's is under the GPL, and WORLD is ten times as slow.
"""

from functools import cache

import numpy as np

from earmark.features.frames import FRAME_SAMPLES
from earmark.features.pitch import PitchTrack
from earmark.io.audio import SAMPLE_RATE

_UNVOICED_PERIOD = 100  # samples
_PEAK_WITHIN = 0.15  # of a period, from where the tracker expects the next pulse
_SMOOTHING = np.hanning(17)
_MARGIN = 1000  # samples; more than any period


def resynthesised(
    samples: np.ndarray, track: PitchTrack, stretch: np.ndarray, semitones: np.ndarray, decibels: np.ndarray
) -> np.ndarray:
    """Each frame lasts `stretch` times as long, and is that much higher and louder."""
    padded, voiced = np.pad(samples, _MARGIN), track.voiced
    pulses = _pulses(padded, np.where(voiced, SAMPLE_RATE / track.hertz, _UNVOICED_PERIOD), voiced)
    periods, frames = np.diff(pulses), np.minimum((pulses[:-1] - _MARGIN) // FRAME_SAMPLES, len(voiced) - 1)
    due = _MARGIN + np.append(0, np.cumsum(periods * stretch[frames]))  # when each pulse now falls
    steps, gains = periods / 2 ** (semitones * voiced / 12)[frames], 10 ** (decibels[frames] / 20)
    output, now = np.zeros(int(due[-1]) + _MARGIN, np.float32), float(_MARGIN)
    while (index := int(np.searchsorted(due, now, side="right")) - 1) < len(periods):
        pulse, period, place = pulses[index], periods[index], round(now)
        grain = padded[pulse - period : pulse + period + 1] * _window(period)
        # Noise that is repeated starts to buzz, unless every other copy is backwards.
        is_reversed = not voiced[frames[index]] and int((now - due[index]) / period) % 2
        output[place - period : place + period + 1] += gains[index] * (grain[::-1] if is_reversed else grain)
        now += steps[index]
    return output[_MARGIN:-_MARGIN]


def _pulses(padded: np.ndarray, periods: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """A place in each period, at its peak where there is voice."""
    smooth, pulses, was_voiced = np.convolve(padded, _SMOOTHING, "same"), [_MARGIN], False
    smooth *= np.sign(np.sum(smooth**3))  # the microphone decides which way the pulses point
    while pulses[-1] < len(padded) - _MARGIN - SAMPLE_RATE // 40:
        frame = min((pulses[-1] - _MARGIN) // FRAME_SAMPLES, len(voiced) - 1)
        reach = periods[frame] * voiced[frame] * (_PEAK_WITHIN if was_voiced else 0.5)
        first, last = (round(pulses[-1] + periods[frame] + side * reach) for side in (-1, 1))
        pulses.append(first + int(smooth[first : last + 1].argmax()))
        was_voiced = voiced[frame]
    return np.array(pulses)


@cache
def _window(period: int) -> np.ndarray:
    return np.hanning(2 * period + 1).astype(np.float32)
