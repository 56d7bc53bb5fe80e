"""What differs between the kinds of pretrained encoder: their input, and how their checkpoints name things."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import kaldi_native_fbank as knf
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.features.frames import FRAME_SAMPLES
from earmark.features.spectral import power_spectrum
from earmark.io.audio import SAMPLE_RATE
from earmark.runtime.network import Linear

_WINDOW_SAMPLES = 400  # Whisper's window, and wav2vec2's receptive field
_HANN_WINDOW = np.hanning(_WINDOW_SAMPLES + 1)[:-1].astype(np.float32)
_DYNAMIC_RANGE = 8  # powers of ten


def log_mel(samples: np.ndarray, bins: int = 80) -> np.ndarray:
    """Whisper's input, (bins, frames), with frame j centred on sample 160 j."""
    windows = sliding_window_view(np.pad(samples, _WINDOW_SAMPLES // 2), _WINDOW_SAMPLES)[::FRAME_SAMPLES]
    logs = np.log10(np.maximum(_mel_filters(bins)(power_spectrum(windows * _HANN_WINDOW)), 1e-10))
    return (np.maximum(logs, logs.max() - _DYNAMIC_RANGE).T + 4) / 4


def standardised(samples: np.ndarray) -> np.ndarray:
    """wav2vec2's input. The padding centres frame j on sample 320 j, as in Whisper."""
    return np.pad((samples - samples.mean()) / (samples.std(ddof=1) + np.float32(1e-7)), _WINDOW_SAMPLES // 2)


class Family(NamedTuple):
    inputs: Callable[[np.ndarray, int], np.ndarray]  # of the samples, and the size of the input's first axis
    prefix: str  # a pattern for what a checkpoint may put before a parameter's name
    first_weight: str

    def parameter(self, stored: str) -> str:
        """A tensor's name in the graph, from its name in a checkpoint."""
        name = re.sub(f"^{self.prefix}", "", stored)
        return re.sub(r"weight_([gv])$", lambda old: f"parametrizations.weight.original{'gv'.index(old[1])}", name)


WHISPER = Family(log_mel, r"(model\.)?encoder\.", "conv1.weight")
WAV2VEC2 = Family(
    lambda samples, _: standardised(samples),
    r"(wav2vec2|hubert|wavlm)\.",
    "feature_extractor.conv_layers.0.conv.weight",
)
FAMILIES = {"whisper": WHISPER, "wav2vec2": WAV2VEC2, "hubert": WAV2VEC2, "wavlm": WAV2VEC2}


@cache
def _mel_filters(bins: int) -> Linear:
    mel, frame = knf.MelBanksOptions(), knf.FrameExtractionOptions()
    mel.num_bins, mel.low_freq, mel.is_librosa = bins, 0, True
    frame.samp_freq, frame.round_to_power_of_two = SAMPLE_RATE, False
    return Linear(knf.MelBanks(mel, frame).get_matrix().T)
