"""Kaldi's filter banks and PLP, with its default options but no dither and snip_edges=false."""

from dataclasses import dataclass

import kaldi_native_fbank as knf
import numpy as np

from earmark.corpus.audio import SAMPLE_RATE

MEL_BINS = 23
CEPSTRA = 13
PLP_SIZE = 3 * CEPSTRA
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
        options = knf.FbankOptions()
        options.frame_opts.dither = 0
        options.frame_opts.snip_edges = False
        options.mel_opts.num_bins = MEL_BINS
        options.use_energy = True
        options.use_log_fbank = False
        bank = knf.OnlineFbank(options)
        for start in range(0, len(samples), 10 * SAMPLE_RATE):
            bank.accept_waveform(SAMPLE_RATE, (samples[start : start + 10 * SAMPLE_RATE] * _INT16_SCALE).tolist())
        bank.input_finished()
        rows = np.array([bank.get_frame(frame) for frame in range(bank.num_frames_ready)], np.float32)
        return cls(rows[:, 0], rows[:, 1:])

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


def _equal_loudness() -> np.ndarray:
    lowest, highest = 1127 * np.log1p(np.array([_LOWEST_HZ, SAMPLE_RATE / 2]) / 700)
    hz_squared = (700 * np.expm1(np.linspace(lowest, highest, MEL_BINS + 2)[1:-1] / 1127)) ** 2
    return (hz_squared / (hz_squared + 1.6e5)) ** 2 * (hz_squared + 1.44e6) / (hz_squared + 9.61e6)
