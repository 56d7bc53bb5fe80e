"""Kaldi's filter banks and PLP, with its default options but no dither and snip_edges=false."""

from dataclasses import dataclass
from functools import cache

import kaldi_native_fbank as knf
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from earmark.features.frames import FRAME_SAMPLES, frame_count
from earmark.io.audio import SAMPLE_RATE

MEL_BINS = 23
CEPSTRA = 13
PLP_SIZE = 3 * CEPSTRA
_WINDOW_SAMPLES, _FFT_SAMPLES = 400, 512
_OVERHANG_SAMPLES = (_WINDOW_SAMPLES - FRAME_SAMPLES) // 2
_FRAMES_AT_ONCE = 500
_PRE_EMPHASIS = 0.97
_POVEY_WINDOW = (np.hanning(_WINDOW_SAMPLES) ** 0.85).astype(np.float32)
_LOWEST_HZ = 20
_LIFTER = 22
_COMPRESSION = 0.33333
_INT16_SCALE = 32768  # Kaldi reads samples as integers
_FLOOR = np.finfo(np.float32).eps


@dataclass(frozen=True)
class MelSpectrum:
    log_energy: np.ndarray  # (frames,)
    power: np.ndarray  # (frames, MEL_BINS)

    @classmethod
    def of(cls, samples: np.ndarray) -> "MelSpectrum":
        """A block of frames at a time. kaldi-native-fbank hands them over one by one, which is slower."""
        mirrored = np.pad(samples * np.float32(_INT16_SCALE), (_OVERHANG_SAMPLES, _WINDOW_SAMPLES), mode="symmetric")
        windows = sliding_window_view(mirrored, _WINDOW_SAMPLES)[::FRAME_SAMPLES][: frame_count(len(samples))]
        blocks = (windows[first : first + _FRAMES_AT_ONCE] for first in range(0, len(windows), _FRAMES_AT_ONCE))
        return cls(*map(np.concatenate, zip(*map(_energy_and_power, blocks), strict=True)))

    def fbank(self) -> np.ndarray:
        return np.log(np.maximum(self.power, _FLOOR))

    def plp(self) -> np.ndarray:
        """Hermansky (1990): loudness, an all-pole fit to it, and that model's cepstrum. Energy replaces c0."""
        loudness = (np.maximum(self.power, _FLOOR) * _equal_loudness()) ** _COMPRESSION
        autocorrelation = np.fft.irfft(np.pad(loudness, ((0, 0), (1, 1)), mode="edge"))[:, :CEPSTRA]
        lags = np.arange(CEPSTRA - 1)
        toeplitz = autocorrelation[:, abs(lags[:, None] - lags)]
        predictor = np.linalg.solve(toeplitz, autocorrelation[:, 1:, None])[..., 0]

        cepstra = np.zeros((len(predictor), CEPSTRA))
        for n in range(1, CEPSTRA):
            k = np.arange(1, n)
            cepstra[:, n] = predictor[:, n - 1] + (k / n * cepstra[:, k] * predictor[:, n - k - 1]).sum(axis=1)
        cepstra *= 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(CEPSTRA) / _LIFTER)
        cepstra[:, 0] = self.log_energy
        return cepstra.astype(np.float32)


def with_deltas(features: np.ndarray) -> np.ndarray:
    """Append first and second differences, as Kaldi's add-deltas does."""
    return np.asarray(knf.compute_deltas(knf.DeltaOptions(), features))


def _energy_and_power(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = windows - windows.mean(axis=1, keepdims=True)
    emphasised = centred - _PRE_EMPHASIS * np.hstack([centred[:, :1], centred[:, :-1]])
    spectrum = torch.fft.rfft(torch.from_numpy(emphasised * _POVEY_WINDOW), _FFT_SAMPLES)
    power = (spectrum.real.square() + spectrum.imag.square()) @ _mel_filters()
    return np.log(np.maximum(np.square(centred).sum(axis=1), _FLOOR)), power.numpy()


@cache
def _mel_filters() -> torch.Tensor:
    options = knf.MelBanksOptions()
    options.num_bins = MEL_BINS
    return torch.from_numpy(knf.MelBanks(options, knf.FrameExtractionOptions()).get_matrix()).T


def _equal_loudness() -> np.ndarray:
    lowest, highest = 1127 * np.log1p(np.array([_LOWEST_HZ, SAMPLE_RATE / 2]) / 700)
    hz_squared = (700 * np.expm1(np.linspace(lowest, highest, MEL_BINS + 2)[1:-1] / 1127)) ** 2
    return (hz_squared / (hz_squared + 1.6e5)) ** 2 * (hz_squared + 1.44e6) / (hz_squared + 9.61e6)
