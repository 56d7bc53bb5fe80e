"""A waveform to its features. Recipes, augmentation and scoring all come this way."""

from typing import NamedTuple

import numpy as np

from earmark.features.encoder import Encoder
from earmark.features.frames import normalise_loudness
from earmark.features.knocks import without_knocks
from earmark.features.projection import Projection
from earmark.features.silence import without_silence
from earmark.features.spectral import MelSpectrum, with_deltas
from earmark.io.audio import SAMPLE_RATE

_SHORTEST_SAMPLES = SAMPLE_RATE // 10  # anything shorter is padded, and then found to hold no speech


class Features(NamedTuple):
    plp: np.ndarray  # (frames, PLP_SIZE)
    fbank: np.ndarray  # (frames, MEL_BINS)
    encoder: np.ndarray  # (encoder frames, layers x components), in half precision


def compute_features(samples: np.ndarray, encoder: Encoder, projection: Projection) -> Features:
    samples = normalise_loudness(without_knocks(np.pad(samples, (0, max(_SHORTEST_SAMPLES - len(samples), 0)))))
    sounding, nearest = without_silence(samples) if encoder.settings.skip_silence else (samples, slice(None))
    spectrum = MelSpectrum.of(samples)
    return Features(with_deltas(spectrum.plp()), spectrum.fbank(), projection(encoder.pieces(sounding))[nearest])
