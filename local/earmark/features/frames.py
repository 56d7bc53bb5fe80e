"""The one frame convention, and the waveform that every feature starts from.

    samples   0        160       320       480
              |---------|---------|---------|--
    frames         0         1         2            frame t covers [t, t + 1) x 10 ms
    encoder   |---------0---------|---------1--     one encoder frame for every two

This is Kaldi's snip_edges=false, and lhotse's.
"""

from functools import cache

import numpy as np

from earmark.io.audio import SAMPLE_RATE

FRAME_SECONDS = 0.01
FRAME_SAMPLES = round(FRAME_SECONDS * SAMPLE_RATE)
ENCODER_STRIDE = 2  # frames to an encoder frame

_SPEECH_RMS = 0.1
_DITHER_RMS = _SPEECH_RMS / 1000  # 60 dB down: digital silence then looks like a quiet room
_USUAL_SAMPLES = 20 * SAMPLE_RATE


def frame_count(samples: int) -> int:
    return (samples + FRAME_SAMPLES // 2) // FRAME_SAMPLES


def frame_power(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES).var(axis=1)


def normalise_loudness(samples: np.ndarray) -> np.ndarray:
    """Bring the speech to a fixed loudness, however much silence surrounds it."""
    power = np.sort(frame_power(samples))[::-1]
    loud = power[min(10, len(power) - 1)]  # not the very loudest, which may be a click
    speech_rms = np.sqrt(np.minimum(power[power >= loud / 300], loud).mean())
    dither = _usual_dither()[: len(samples)] if len(samples) <= _USUAL_SAMPLES else _dither(len(samples))
    return (samples - samples.mean()) * np.float32(_SPEECH_RMS / max(speech_rms, 1e-7)) + dither


def cut_at_pauses(samples: np.ndarray, longest_frames: int) -> list[int]:
    """Even frame numbers, from 0 to the end, that divide a recording at its quietest moments."""
    frames = frame_count(len(samples))
    loudness = np.convolve(np.log(frame_power(samples) + 1e-10), np.ones(15), "same")
    cuts = [0]
    while frames - cuts[-1] > longest_frames:
        first, last = cuts[-1] + longest_frames // 2, min(cuts[-1] + longest_frames, frames - longest_frames // 4)
        cuts.append((first + int(loudness[first:last].argmin())) // ENCODER_STRIDE * ENCODER_STRIDE)
    return [*cuts, frames]


def _dither(samples: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(samples, np.float32) * _DITHER_RMS


@cache
def _usual_dither() -> np.ndarray:
    return _dither(_USUAL_SAMPLES)
