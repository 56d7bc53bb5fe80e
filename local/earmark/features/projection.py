"""PCA of each encoder layer, which makes the features small enough to keep for a whole corpus."""

from collections.abc import Iterable

import numpy as np

from earmark.runtime.network import Linear


class Projection:
    def __init__(self, mean: np.ndarray, basis: np.ndarray) -> None:
        """(layers, 1, width) and (layers, width, components)."""
        self.mean, self.basis = np.asarray(mean, np.float32), np.asarray(basis, np.float32)
        self._layers = [Linear(matrix) for matrix in self.basis]

    @classmethod
    def fit(cls, pieces: Iterable[np.ndarray], components: int) -> Projection:
        frames = np.concatenate(list(pieces), axis=1)  # (layers, frames, width)
        # Standardise first: a few channels are hundreds of times larger than the rest.
        frames -= (mean := frames.mean(axis=1, keepdims=True, dtype=float))
        covariance = np.stack([layer.T @ layer for layer in frames]).astype(float) / (frames.shape[1] - 1)
        scale = np.sqrt(covariance.diagonal(axis1=1, axis2=2))[:, None] + 1e-3
        variances, axes = np.linalg.eigh(covariance / scale / scale.mT)
        variances, axes = variances[:, None, ::-1][..., :components].clip(min=1e-6), axes[..., ::-1][..., :components]
        # Half way to whitening: weak components become learnable, and strong ones still lead.
        gain = variances**-0.25 / np.sqrt(np.sqrt(variances).mean(axis=-1, keepdims=True))
        return cls(mean.astype(np.float16), (axes * gain / scale.mT).astype(np.float16))  # as they will be stored

    @property
    def features(self) -> int:
        return self.basis.shape[0] * self.basis.shape[2]

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"mean": self.mean, "basis": self.basis}

    def __call__(self, pieces: Iterable[np.ndarray]) -> np.ndarray:
        """(encoder frames, layers x components), in half precision."""
        parts = [
            np.hstack([project(layer) for project, layer in zip(self._layers, piece - self.mean, strict=True)])
            for piece in pieces
        ]
        return np.concatenate(parts, dtype=np.float16)
