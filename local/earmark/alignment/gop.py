"""Goodness of pronunciation (thesis 2.4.1), and the posterior features that it is made from."""

from dataclasses import dataclass

import numpy as np

from earmark.alignment.aligner import Alignment

LEAST_SUPPORT = 0.3  # the mean posterior at which a phone that nobody vouches for may be learnt from


def pooled(operation: np.ufunc, frames: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Reduce the frames of each span."""
    return np.stack([operation.reduce(frames[a:b], dtype=np.float32) for a, b in zip(starts, ends, strict=True)])


def span_means(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return pooled(np.add, frames, starts, ends) / (ends - starts)[:, None].astype(np.float32)


def phone_means(frames: np.ndarray, alignment: Alignment) -> np.ndarray:
    return span_means(frames, alignment.starts, alignment.ends)


def support(phone_posteriors: np.ndarray, alignment: Alignment, expected: np.ndarray) -> np.ndarray:
    """Each aligned phone's own mean posterior."""
    return phone_means(phone_posteriors, alignment)[np.arange(len(expected)), expected]


def log_ratios(mean_log_posteriors: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """(spoken phones, phones): how much likelier the expected phone is than each competitor, per frame."""
    return np.take_along_axis(mean_log_posteriors, expected[:, None], axis=1) - mean_log_posteriors


def gop(mean_log_posteriors: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Eq. 2.29 with Kaldi's sign: 0 where the expected phone is the likeliest, and lower is worse."""
    return log_ratios(mean_log_posteriors, expected).min(axis=1)


@dataclass(frozen=True)
class GopThresholds:
    """Eq. 2.30: a phone is wrong if its distance, -GOP, is over T = mean + α variance + β."""

    means: np.ndarray  # of the distance, for each phone
    variances: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, expected: np.ndarray, phones: int) -> GopThresholds:
        scores, expected = scores[~np.isnan(scores)], expected[~np.isnan(scores)]
        if not len(scores):
            return cls(np.zeros(phones), np.zeros(phones))
        groups = [-scores[expected == phone] for phone in range(phones)]
        groups = [group if len(group) > 1 else -scores for group in groups]
        return cls(np.array([group.mean() for group in groups]), np.array([group.var() for group in groups]))

    def excess(self, scores: np.ndarray, expected: np.ndarray, alpha: float) -> np.ndarray:
        """What β is compared with."""
        return -scores - self.means[expected] - alpha * self.variances[expected]
