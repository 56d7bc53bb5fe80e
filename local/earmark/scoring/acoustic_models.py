"""The two kinds of acoustic model: the flat start's Gaussians, and the exported networks."""

from collections.abc import Mapping

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.features.extraction import Features
from earmark.features.frames import ENCODER_STRIDE
from earmark.runtime.network import Linear, Network

SPEECH_WITHIN_NATS = 5.0  # of the loudest frames' energy; about 22 dB
_PAIRS_AT_ONCE = 2048


class GaussianStates:
    """One Gaussian a state. They share a covariance, which makes each log likelihood linear in the frame."""

    def __init__(self, weights: np.ndarray, biases: np.ndarray) -> None:
        """(features, classes) and (classes,)."""
        self.weights, self.biases = np.asarray(weights, np.float32), np.asarray(biases, np.float32)
        self._product = Linear(self.weights)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights, "biases": self.biases}

    def scores(self, frames: np.ndarray) -> np.ndarray:
        return self._product(frames) + self.biases


def hmm_features(features: Features, layers: int, components: int) -> np.ndarray:
    """PLP, which places boundaries sharply, beside the leading components of each encoder layer."""
    plp, _, encoder = features
    leading = encoder.reshape(len(encoder), layers, -1)[:, :, :components].astype(np.float32).reshape(len(encoder), -1)
    speech = plp[plp[:, 0] > np.sort(plp[:, 0])[-min(10, len(plp))] - SPEECH_WITHIN_NATS]  # pauses would skew the mean
    return np.hstack([plp - speech.mean(axis=0), leading.repeat(ENCODER_STRIDE, axis=0)[: len(plp)]], dtype=np.float32)


class AcousticModel:
    """An exported `PosteriorNetwork`."""

    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray]) -> None:
        self.network = Network(graph, weights)

    def compute_posteriors(self, fbank: np.ndarray, encoder: np.ndarray) -> Posteriors:
        whole_pairs = np.concatenate([fbank, fbank[-1:]]) if len(fbank) % ENCODER_STRIDE else fbank
        pairs, encoder = np.arange(len(whole_pairs) // ENCODER_STRIDE), np.asarray(encoder, np.float32)
        blocks = [
            self.network(fbank=whole_pairs, encoder=encoder, pairs=pairs[first : first + _PAIRS_AT_ONCE])
            for first in range(0, len(pairs), _PAIRS_AT_ONCE)
        ]
        log_posteriors, log_priors = zip(*blocks, strict=True)
        return Posteriors(np.concatenate(log_posteriors)[: len(fbank)], log_priors[0])
