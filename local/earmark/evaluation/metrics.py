"""Agreement with a reference, with intervals from a bootstrap over speakers.

Windows overlap, and a speaker's phones resemble each other, so speakers are the only independent units. An estimate is
an array: the value itself, and then its value in each resample. Every estimate on the same speakers uses the same
resamples, so estimates can be averaged or subtracted before the interval is taken.
"""

from functools import cache

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

RESAMPLES = 1000
SEVERE_BELOW = 0.5


def interval(estimate: np.ndarray) -> tuple[float, float]:
    """95%, or NaN where there is nothing to resample."""
    resampled = estimate[1:][np.isfinite(estimate[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
    return float(low), float(high)


def detection(truth: np.ndarray, flagged: np.ndarray, speakers: np.ndarray) -> dict[str, np.ndarray]:
    """Errors are the positive class. Items whose truth is NaN are left out. F1 and κ are NaN where undefined."""
    wrong, right = truth == 1, truth == 0
    hits, misses, alarms, passes = _totals(
        [wrong & flagged, wrong & ~flagged, right & flagged, right & ~flagged], speakers
    )
    metrics = {
        "precision": _ratio(hits, hits + alarms),
        "recall": _ratio(hits, hits + misses),
        "f1": _ratio(2 * hits, 2 * hits + misses + alarms, otherwise=np.nan),
        "kappa": _kappa(hits, misses, alarms, passes, otherwise=np.nan),
        "accuracy": _ratio(hits + passes, hits + misses + alarms + passes),
    }
    return {name: np.where(hits + misses + alarms + passes > 0, values, np.nan) for name, values in metrics.items()}


def regression(truth: np.ndarray, predicted: np.ndarray, speakers: np.ndarray) -> dict[str, np.ndarray]:
    rated = ~np.isnan(truth)
    x, y = np.where(rated, truth, 0).astype(float), np.where(rated, predicted, 0).astype(float)
    n, sum_x, sum_y, sum_xx, sum_yy, sum_xy = _totals([rated, x, y, x * x, y * y, x * y], speakers)
    spread = np.sqrt(np.maximum((n * sum_xx - sum_x**2) * (n * sum_yy - sum_y**2), 0))
    return {
        "pcc": _ratio(n * sum_xy - sum_x * sum_y, spread, otherwise=np.nan),
        "mse": _ratio(sum_xx - 2 * sum_xy + sum_yy, n, otherwise=np.nan),
    }


def mean(values: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """Of those that are not NaN."""
    return rate(np.nan_to_num(values), ~np.isnan(values), speakers)


def rate(events: np.ndarray, chances: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    above, below = _totals([events, chances], speakers)
    return _ratio(above, below, otherwise=np.nan)


def mcnemar(truth: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The exact p-value that two sets of decisions are right equally often."""
    disputed = ~np.isnan(truth) & (first != second)
    first_right = int((first == truth)[disputed].sum())
    return np.array([binomtest(first_right, int(disputed.sum())).pvalue if disputed.any() else 1.0])


def severe_errors(mean_scores: np.ndarray) -> np.ndarray:
    """The phones that the literature counts as mispronounced."""
    return np.where(np.isnan(mean_scores), np.nan, mean_scores < SEVERE_BELOW)


def auc(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Without resamples, each of which would need its own ranking."""
    rated = ~np.isnan(truth)
    return np.array([roc_auc_score(truth[rated], scores[rated]) if len(np.unique(truth[rated])) == 2 else np.nan])


def best_threshold(truth: np.ndarray, scores: np.ndarray, criterion: str) -> tuple[float, float]:
    """The threshold above which to flag, and its merit, by "kappa", "f1" or "eer" (the equal error rate)."""
    rated = ~np.isnan(truth)
    if not rated.any():
        return np.inf, np.nan
    values, group = np.unique(-scores[rated], return_inverse=True)
    hits, alarms = (np.append(0, np.bincount(group, truth[rated] == label).cumsum()) for label in (1, 0))
    misses, passes = hits[-1] - hits, alarms[-1] - alarms
    merit = {
        "kappa": lambda: _kappa(hits, misses, alarms, passes),
        "f1": lambda: _ratio(2 * hits, 2 * hits + misses + alarms),
        "eer": lambda: -np.maximum(_ratio(misses, hits + misses), _ratio(alarms, alarms + passes)),
    }[criterion]()
    between = np.concatenate([[np.inf], -(values[:-1] + values[1:]) / 2, [-np.inf]])
    return float(between[merit.argmax()]), float(merit.max())


def _kappa(
    hits: np.ndarray, misses: np.ndarray, alarms: np.ndarray, passes: np.ndarray, otherwise: float = 0.0
) -> np.ndarray:
    chance = (hits + alarms) * (alarms + passes) + (hits + misses) * (misses + passes)
    return _ratio(2 * (hits * passes - misses * alarms), chance, otherwise)


def _ratio(above: np.ndarray, below: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), otherwise), where=below > 0)


def _totals(columns: list[np.ndarray], speakers: np.ndarray) -> np.ndarray:
    by_speaker = np.stack([np.bincount(speakers, column) for column in columns])
    return by_speaker @ _speaker_weights(by_speaker.shape[1]).T


@cache
def _speaker_weights(speakers: int) -> np.ndarray:
    resamples = RESAMPLES if speakers > 1 else 0
    draws = np.random.default_rng(0).multinomial(speakers, np.full(speakers, 1 / speakers), resamples)
    return np.vstack([np.ones(speakers), draws])
