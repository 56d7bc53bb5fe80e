"""Kaldi's filter banks and PLP, with its default options but no dither and snip_edges=false."""

from dataclasses import dataclass
from functools import cache

import kaldi_native_fbank as knf
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.features.frames import FRAME_SAMPLES, frame_count
from earmark.io.audio import SAMPLE_RATE
from earmark.runtime.network import Linear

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
    def of(cls, samples: np.ndarray) -> MelSpectrum:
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
        predictor = _levinson(np.ascontiguousarray(autocorrelation.T))

        cepstra, ramp = np.zeros((CEPSTRA, len(loudness))), np.arange(CEPSTRA)[:, None]
        for n in range(1, CEPSTRA):
            cepstra[n] = predictor[n - 1] + (ramp[1:n] * cepstra[1:n] * predictor[: n - 1][::-1]).sum(axis=0) / n
        cepstra *= 1 + _LIFTER / 2 * np.sin(np.pi * ramp / _LIFTER)
        cepstra[0] = self.log_energy
        return np.ascontiguousarray(cepstra.T, np.float32)


def with_deltas(features: np.ndarray) -> np.ndarray:
    """Append first and second differences, as Kaldi's add-deltas does."""
    return np.asarray(knf.compute_deltas(knf.DeltaOptions(), features))


def power_spectrum(frames: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(frames, norm="ortho")  # with no norm, numpy works in double precision
    return (np.square(spectrum.real) + np.square(spectrum.imag)) * frames.shape[1]


def _energy_and_power(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = windows - windows.mean(axis=1, keepdims=True)
    padded = np.zeros((len(windows), _FFT_SAMPLES), np.float32)
    emphasised = padded[:, :_WINDOW_SAMPLES]
    emphasised[:, 0], emphasised[:, 1:] = centred[:, 0], centred[:, :-1]
    emphasised[:] = (centred - _PRE_EMPHASIS * emphasised) * _POVEY_WINDOW
    energy = np.einsum("ij,ij->i", centred, centred)
    return np.log(np.maximum(energy, _FLOOR)), _mel_filters()(power_spectrum(padded))


def _levinson(autocorrelation: np.ndarray) -> np.ndarray:
    """(lags + 1, frames) to (lags, frames) coefficients that predict a sample from those before it."""
    predictor, error = np.zeros_like(autocorrelation[1:]), autocorrelation[0]
    for n in range(len(predictor)):
        predictor[n] = (autocorrelation[n + 1] - (predictor[:n] * autocorrelation[n:0:-1]).sum(axis=0)) / error
        predictor[:n] -= predictor[n] * predictor[:n][::-1]
        error = error * (1 - predictor[n] ** 2)
    return predictor


@cache
def _mel_filters() -> Linear:
    options = knf.MelBanksOptions()
    options.num_bins = MEL_BINS
    return Linear(knf.MelBanks(options, knf.FrameExtractionOptions()).get_matrix().T)


def _equal_loudness() -> np.ndarray:
    lowest, highest = 1127 * np.log1p(np.array([_LOWEST_HZ, SAMPLE_RATE / 2]) / 700)
    hz_squared = (700 * np.expm1(np.linspace(lowest, highest, MEL_BINS + 2)[1:-1] / 1127)) ** 2
    return (hz_squared / (hz_squared + 1.6e5)) ** 2 * (hz_squared + 1.44e6) / (hz_squared + 9.61e6)
