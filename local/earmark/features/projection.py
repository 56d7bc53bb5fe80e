"""PCA of each encoder layer, which makes the features small enough to keep for a whole corpus."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn


class Projection(nn.Module):
    mean: Tensor  # (layers, 1, width)
    basis: Tensor  # (layers, width, components)

    def __init__(self, mean: Tensor, basis: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", mean.float())
        self.register_buffer("basis", basis.float())

    @classmethod
    def fit(cls, pieces: Iterable[Tensor], components: int) -> "Projection":
        frames = torch.cat(list(pieces), dim=1)  # (layers, frames, width)
        # Standardise first: a few channels are hundreds of times larger than the rest.
        mean, scale = frames.mean(dim=1, keepdim=True), frames.std(dim=1, keepdim=True) + 1e-3
        frames.sub_(mean).div_(scale)
        variances, axes = torch.linalg.eigh((frames.mT @ frames / frames.shape[1]).double())
        variances, axes = variances.flip(-1)[:, None, :components].clamp(min=1e-6), axes.flip(-1)[..., :components]
        # Half way to whitening: weak components become learnable, and strong ones still lead.
        gain = variances**-0.25 / variances.sqrt().mean(dim=-1, keepdim=True).sqrt()
        return cls(mean.half(), (axes * gain / scale.mT).half())  # as they will be stored

    @property
    def features(self) -> int:
        return self.basis.shape[0] * self.basis.shape[2]

    def forward(self, pieces: Iterable[Tensor]) -> np.ndarray:
        """(encoder frames, layers x components), in half precision."""
        return torch.cat(
            [((piece - self.mean) @ self.basis).transpose(0, 1).flatten(1).half() for piece in pieces]
        ).numpy()
