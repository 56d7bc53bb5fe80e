"""One assessor's ratings by level of a factor and by speaker, and each level's contrast with the rest."""

import numpy as np

MIN_CLUSTERS = 5  # inside the cell, and outside it
MAX_CLUSTERS = 1000  # more are merged, which loses no validity and bounds the memory


class Cells:
    """Arrays are over the ratings, or over `levels`. The `usual` ratings are the yardstick."""

    def __init__(self, level: np.ndarray, cluster: np.ndarray, usual: np.ndarray) -> None:
        self.levels, self.level, self.size = np.unique(level, return_inverse=True, return_counts=True)
        self.speaker, self.usual = np.unique(cluster, return_inverse=True)[1], usual
        self._shape = min(int(self.speaker.max()) + 1, MAX_CLUSTERS), len(self.levels)
        self._place = self.speaker % MAX_CLUSTERS * len(self.levels) + self.level
        self._usual_level = np.bincount(self.level, usual) > 0
        counts = self._sums(np.ones(len(level)))
        self.testable = (counts > 0).sum(axis=1).min(axis=0) >= MIN_CLUSTERS
        self._counts = counts[..., self.testable]

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.level, values) / self.size

    def speaker_mean(self, values: np.ndarray) -> np.ndarray:
        return (np.bincount(self.speaker, values) / np.bincount(self.speaker))[self.speaker]

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values)[self.level]

    def contrast(self, values: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each testable level: the mean inside less the mean outside, its standard error, and degrees of freedom.

        The error is a sandwich over clusters, corrected for leverage. It is never less than independent ratings of this
        `variance` would give, since a cell with no surprise in it would otherwise seem certain.
        """
        sums, sizes = self._sums(values)[..., self.testable], self._counts.sum(axis=1, keepdims=True)
        means, leverage = sums.sum(axis=1, keepdims=True) / sizes, self._counts / sizes
        influence = (sums - means * self._counts) / sizes / np.sqrt(1 - leverage)
        robust = ((influence[0] - influence[1]) ** 2).sum(axis=0)
        independent = self._sums(variance + 1e-12).sum(axis=1)[:, self.testable] / sizes[:, 0] ** 2
        each = (1 / (leverage**2).sum(axis=1) - 1).clip(min=1)
        welch = independent.sum(axis=0) ** 2 / (independent**2 / each).sum(axis=0)
        return (means[0] - means[1])[0], np.sqrt(np.maximum(robust, independent.sum(axis=0))), welch

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """[inside or outside, cluster, level]"""
        inside = np.bincount(self._place, values, np.prod(self._shape)).reshape(self._shape)
        usual = inside * self._usual_level
        outside = usual.sum(axis=1, keepdims=True) - usual
        if self._usual_level.sum() == 1:  # that level has only the ones set aside to be compared with
            outside[:, self._usual_level] = (inside - usual).sum(axis=1, keepdims=True)
        return np.stack([inside, outside])
