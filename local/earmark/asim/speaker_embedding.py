"""An unsupervised embedding of the speaker (thesis 7.2.3), from one whole recording.

It is the mean and spread of each feature, reduced to their leading principal components: a plain form of i-vector.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from lhotse import MonoCut
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from earmark.cuts import store


class SpeakerEmbedding(msgspec.Struct):
    mean: list[float]
    axes: list[list[float]]  # scaled so that each value has unit variance over the training recordings

    @classmethod
    def fit(cls, cuts: Sequence[MonoCut], stream: str, size: int) -> SpeakerEmbedding:
        """A corpus with too few recordings for `size` gets a smaller one."""
        statistics = _statistics(cuts, stream)
        scaler = StandardScaler().fit(statistics)
        pca = PCA(min(size, statistics.shape[1], len(cuts) // 2), random_state=0).fit(scaler.transform(statistics))
        axes = pca.components_ / scaler.scale_ / np.sqrt(pca.explained_variance_)[:, None]
        return cls(scaler.mean_.tolist(), axes.tolist())

    def __call__(self, cuts: Sequence[MonoCut], stream: str) -> np.ndarray:
        """(cuts, size)."""
        return ((_statistics(cuts, stream) - self.mean) @ np.transpose(self.axes)).astype(np.float32)


def _statistics(cuts: Sequence[MonoCut], stream: str) -> np.ndarray:
    recordings = (store.load(cut, stream).astype(np.float32) for cut in cuts)
    return np.array([np.append(frames.mean(axis=0), frames.std(axis=0)) for frames in recordings], float)
