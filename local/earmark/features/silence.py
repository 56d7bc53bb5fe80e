"""The stretches of a recording that are surely silent, and so not worth the encoder's time."""

import numpy as np

from earmark.features.frames import ENCODER_STRIDE, FRAME_SAMPLES, frame_count

_PAIR_SAMPLES = ENCODER_STRIDE * FRAME_SAMPLES
_SMOOTHING = 3  # these three are in encoder frames, of 20 ms
_MARGIN = 9  # kept on each side of any sound
_SHORTEST_SKIP = 4
_ABOVE_FLOOR = 10**0.9  # silence is within 9 dB of the background,
_BELOW_SPEECH = 10**-2.5  # and 25 dB below the loud sounds; so in strong noise, which may hide speech, there is none


def worth_encoding(samples: np.ndarray) -> np.ndarray:
    """(encoder frames,) false well inside long silences."""
    pairs = -(-frame_count(len(samples)) // ENCODER_STRIDE)
    if pairs <= 2 * _MARGIN + _SHORTEST_SKIP:
        return np.ones(pairs, bool)
    whole = np.pad(samples, (0, _PAIR_SAMPLES), mode="reflect")[: pairs * _PAIR_SAMPLES].reshape(pairs, -1)
    sound = _stands_out(whole) | _stands_out(np.diff(whole))  # differencing brings out a weak F or TH above a hum
    if not sound.any():
        return np.ones(pairs, bool)
    kept = _widened(sound, _MARGIN)
    return ~_widened(~_widened(kept, _SHORTEST_SKIP // 2), _SHORTEST_SKIP // 2)


def without_silence(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The samples that are left, and for each encoder frame of the whole, the nearest one of what is left."""
    kept = worth_encoding(samples)
    places = np.flatnonzero(kept)
    nearest = np.searchsorted((places[:-1] + places[1:]) / 2, np.arange(len(kept)))
    return samples[np.append(kept, kept[-1]).repeat(_PAIR_SAMPLES)[: len(samples)]], nearest


def _stands_out(frames: np.ndarray) -> np.ndarray:
    power = np.pad(np.einsum("ij,ij->i", frames, frames), _SMOOTHING // 2, "edge")
    power = np.convolve(power, np.ones(_SMOOTHING), "valid")
    ranked = np.sort(power)
    floor, loud = ranked[len(ranked) // 10], ranked[-6]  # not the very loudest, which may be a click
    return power > min(floor * _ABOVE_FLOOR, loud * _BELOW_SPEECH)


def _widened(mask: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(mask, np.ones(2 * reach + 1), "same") > 0
