"""Severity by pairwise conditional likelihood.

The model is ordinal:  logit P(assessor j gives item i step k or more) = quality_i - severity_j - threshold_k.

If two assessors fall on opposite sides of a threshold on the same item, the log odds that j is the lower one are
severity_j - severity_l. Quality and threshold cancel. So severity is a Bradley-Terry fit to the disagreements, and it
stays consistent with two ratings an item, whoever got the better speakers.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.sparse.csgraph import laplacian
from scipy.special import expit

from earmark.audit.design import Design

MAX_REACH = 4  # an item's ratings form a ring, and each meets this many on either side: all pairs, up to 9 ratings
MAX_LEVERAGE = 0.99


@dataclass(frozen=True)
class Disagreements:
    """Pairs of ratings of one item on different steps."""

    lower: np.ndarray  # indices of ratings
    higher: np.ndarray
    weight: np.ndarray  # thresholds between the two, scaled so that a rating's pairs together count once
    prior: np.ndarray  # [assessor, assessor]: half a disagreement each way in all, which keeps estimates finite

    def where(self, keep: np.ndarray) -> Disagreements:
        return Disagreements(self.lower[keep], self.higher[keep], self.weight[keep], self.prior)


@dataclass(frozen=True)
class Severities:
    """Arrays over assessors, in logits from the mean of each one's group; NaN for one who cannot be compared."""

    value: np.ndarray
    margin: np.ndarray  # half the width of the 95% interval
    one_sided: np.ndarray  # disagreements all go one way, so the data bound the severity on one side only


def find_disagreements(design: Design) -> Disagreements:
    ratings = np.random.default_rng(0).permutation(np.flatnonzero(design.comparable))
    ratings = ratings[np.argsort(design.item[ratings], kind="stable")]
    item = design.item[ratings]
    size, start = np.bincount(item)[item], np.searchsorted(item, item)
    position = np.arange(len(item)) - start
    pair_weight = 2 / size * np.maximum(1, (size - 1) / (2 * MAX_REACH))
    found = []
    for reach in range(1, MAX_REACH + 1):
        one, other = ratings, ratings[start + (position + reach) % size]
        gap = design.step[other] - design.step[one]
        is_new = (2 * reach < size) | ((2 * reach == size) & (position < reach))
        keep = is_new & (gap != 0)
        one, other, gap = one[keep], other[keep], gap[keep]
        found.append((np.where(gap > 0, one, other), np.where(gap > 0, other, one), abs(gap) * pair_weight[keep]))

    rated = design.by_item_and_assessor(design.comparable)
    linked = ((rated.T @ rated).toarray() > 0) & ~np.eye(len(design.names), dtype=bool)
    share = linked / np.maximum(linked.sum(axis=1), 1)
    lower, higher, weight = map(np.concatenate, zip(*found, strict=True))
    return Disagreements(lower, higher, weight, prior=(share + share.T) / 4)


def fit_severity(design: Design, pairs: Disagreements) -> np.ndarray:
    """Newton's method. Severities sum to zero within each group."""
    times_lower = _times_lower(design, pairs) + pairs.prior
    severity = np.zeros(len(design.names))
    for _ in range(100):
        gradient = (times_lower - (times_lower + times_lower.T) * expit(severity[:, None] - severity)).sum(axis=1)
        step = _covariance(design, times_lower, severity) @ gradient
        severity += step / max(1, abs(step).max())
        if abs(step).max() < 1e-8:
            break
    return severity


def estimate_severities(design: Design, pairs: Disagreements) -> Severities:
    """Intervals use a sandwich variance over clusters, corrected for leverage, with Satterthwaite's t."""
    severity = fit_severity(design, pairs)
    times_lower = _times_lower(design, pairs)
    covariance = _covariance(design, times_lower + pairs.prior, severity)
    lower, higher, cluster = design.assessor[pairs.lower], design.assessor[pairs.higher], design.cluster[pairs.lower]
    chance = expit(severity[lower] - severity[higher])
    residual, information = pairs.weight * (1 - chance), pairs.weight * chance * (1 - chance)
    by_rating = np.bincount(np.r_[pairs.lower, pairs.higher], np.r_[residual, -residual])
    # How far the variance exceeds that of yes-or-no ratings: one pair may span many thresholds.
    dispersion = max(1.0, (by_rating**2).sum() / (2 * information.sum())) if len(chance) else 1.0

    margin = np.full(len(severity), np.nan)
    for assessor in np.flatnonzero(design.group >= 0):
        pull = covariance[assessor, lower] - covariance[assessor, higher]
        leverage = np.bincount(cluster, pull**2 * information) / covariance[assessor, assessor]
        robust = (np.bincount(cluster, pull * residual) ** 2 / (1 - leverage.clip(max=MAX_LEVERAGE))).sum()
        freedom = leverage.sum() ** 2 / (leverage**2).sum() - 1 if leverage.any() else np.inf
        variance = max(robust, dispersion * covariance[assessor, assessor])
        margin[assessor] = stats.t.ppf(0.975, max(freedom, 1)) * np.sqrt(variance)

    one_sided = times_lower.any(axis=0) != times_lower.any(axis=1)
    return Severities(np.where(design.group >= 0, severity, np.nan), margin, one_sided)


def _times_lower(design: Design, pairs: Disagreements) -> np.ndarray:
    """[j, l]: the weight of the disagreements in which j is below l."""
    count = len(design.names)
    cell = design.assessor[pairs.lower] * count + design.assessor[pairs.higher]
    return np.bincount(cell, pairs.weight, count**2).reshape(count, count)


def _covariance(design: Design, times_lower: np.ndarray, severity: np.ndarray) -> np.ndarray:
    """The pseudo-inverse of the information, whose null space is a shift of any one group."""
    chance = expit(severity[:, None] - severity)
    information = laplacian((times_lower + times_lower.T) * chance * chance.T)
    together = (design.group[:, None] == design.group) & (design.group >= 0) | np.eye(len(severity), dtype=bool)
    shifts = together / together.sum(axis=1)
    return np.linalg.inv(information + shifts) - shifts
