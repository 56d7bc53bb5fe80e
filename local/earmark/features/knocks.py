"""Knocks, slams and beeps, which would pass for the level of the speech and leave it too quiet to hear."""

from collections.abc import Iterator

import numpy as np

from earmark.features.frames import FRAME_SAMPLES, frame_power
from earmark.io.audio import SAMPLE_RATE

_STEPS_DB = np.arange(10, 80, 10)
_LEAST_VOWEL_FRAMES = 4
_LEAST_SPEECH_FRAMES = 16  # voiced ones, as in a short word
_PITCH_LAGS = slice(SAMPLE_RATE // 500, SAMPLE_RATE // 60)
_PITCH_WINDOW = SAMPLE_RATE // 25
_PERIODIC = 0.5  # autocorrelation
_TONE_BINS, _PURE = 5, 0.99  # a thump, a hum or a beep has no harmonics
_SUDDEN = 100  # a rise of 20 dB in two frames
_DYING_FRAMES = 10
_HEADROOM = 4  # 6 dB


def without_knocks(samples: np.ndarray) -> np.ndarray:
    """The samples themselves, unless none of the loudest sounds is speech and some quieter ones are."""
    power = frame_power(samples)
    loud = np.sort(power)[-11:][0]
    top, *lower = loud / 10 ** (_STEPS_DB / 10)
    if any(_vowel_frames(samples, power, run) for run in _runs(power > top)):
        return samples
    background = np.quantile(power, 0.1)
    for level in (level for level in lower if level > background):
        quiet = [run for run in _runs(power > level) if power[run].max() <= top]
        vowels = [(frames, power[run].max()) for run in quiet if (frames := _vowel_frames(samples, power, run))]
        if sum(frames for frames, _ in vowels) >= _LEAST_SPEECH_FRAMES:
            ceiling = _HEADROOM * max(peak for _, peak in vowels)
            nearby = np.lib.stride_tricks.sliding_window_view(np.pad(power, 2), 5).max(axis=1)
            gain = ceiling / np.maximum(nearby, ceiling)  # as far under the ceiling as it was over
            centres = (np.arange(len(power)) + 0.5) * FRAME_SAMPLES
            return (samples - samples.mean()) * np.interp(np.arange(len(samples)), centres, gain).astype(np.float32)
    return samples


def _runs(mask: np.ndarray) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return (slice(start, end) for start, end in edges.reshape(-1, 2) if end - start >= _LEAST_VOWEL_FRAMES)


def _vowel_frames(samples: np.ndarray, power: np.ndarray, run: slice) -> int:
    """How many of a sound's frames are voiced. A struck thing may ring too, but it starts at once and then dies."""
    onset = run.start + int(np.argmax(power[run] > power[run].max() / 2))
    before, soon_after = power.take([onset - 2, onset + _DYING_FRAMES], mode="clip")
    if power[onset] > max(_SUDDEN * before, _HEADROOM * soon_after):
        return 0
    starts = np.arange(run.start, min(run.stop, run.start + 100)) * FRAME_SAMPLES
    windows = samples.take(starts[:, None] + np.arange(_PITCH_WINDOW), mode="clip")
    centred = windows - windows.mean(axis=1, keepdims=True)
    correlation = np.fft.irfft(abs(np.fft.rfft(centred, 2 * _PITCH_WINDOW)) ** 2)
    is_periodic = correlation[:, _PITCH_LAGS].max(axis=1) > _PERIODIC * correlation[:, 0]
    spectra = abs(np.fft.rfft(centred * np.hanning(_PITCH_WINDOW))) ** 2
    is_one_tone = np.sort(spectra)[:, -_TONE_BINS:].sum(axis=1) > _PURE * spectra.sum(axis=1)
    voiced = int((is_periodic & ~is_one_tone).sum())
    return voiced if voiced >= _LEAST_VOWEL_FRAMES else 0
