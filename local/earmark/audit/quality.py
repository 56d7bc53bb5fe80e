"""The rest of the ordinal model, given the severities: thresholds, and what is known of each item's quality.

Quality is normal, with one part shared by a speaker's items and one part the item's own. Both are integrated out on a
grid, so the few parameters are fitted by marginal likelihood. Fair scores, infit and outfit follow from the posteriors.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, sparse
from scipy.special import expit, logit, logsumexp, softmax

from earmark.audit.design import Design

GRID = np.linspace(-4.5, 4.5, 61)  # in standard deviations of quality
LOG_NORMAL = -(GRID**2) / 2 - logsumexp(-(GRID**2) / 2)
FITTING_RATINGS = 30_000  # a sample this large settles the few parameters
FITTING_ITEMS_PER_SPEAKER = 40
CHUNK_RATINGS = 50_000
TINY = 1e-12


@dataclass(frozen=True)
class Scale:
    thresholds: np.ndarray  # logits, rising
    spread: float  # the standard deviation of quality, in logits
    speaker_share: float  # of the variance of quality

    def at_least(self, severity: np.ndarray) -> np.ndarray:
        """[assessor, threshold, grid]"""
        return expit(self.spread * GRID - severity[:, None, None] - self.thresholds[:, None])

    def probabilities(self, severity: np.ndarray) -> np.ndarray:
        """[assessor, step, grid]"""
        return TINY - np.diff(self.at_least(severity), axis=1, prepend=1, append=0)


@dataclass(frozen=True)
class Quality:
    fair: np.ndarray  # [item]: the panel's mean score, with predictions for the assessors who did not rate it
    expected: np.ndarray  # [rating]: predicted from the other ratings, without this one
    variance: np.ndarray  # [rating]: of that prediction
    scale: Scale
    step_scores: np.ndarray
    distribution: np.ndarray  # [grid]: of quality, over all items

    def points(self, severity: np.ndarray) -> np.ndarray:
        """How far below an assessor of average severity these would mark all the items."""
        means = self.step_scores @ self.scale.probabilities(np.r_[0, severity]) @ self.distribution
        return means[0] - means[1:]

    def logits_per_point(self, mean_score: np.ndarray) -> np.ndarray:
        """How much more severity takes a point off marks that have this mean. It grows towards the scale's ends."""
        severity = np.linspace(1, -1, 201) * (abs(self.scale.thresholds).max() + 2 * self.scale.spread + 3)
        means = self.step_scores @ self.scale.probabilities(severity) @ self.distribution
        return np.interp(mean_score, (means[1:] + means[:-1]) / 2, -np.diff(severity) / np.diff(means).clip(min=TINY))


class _Ratings:
    """Some whole items, laid out for sums over the grid."""

    def __init__(self, design: Design, ratings: np.ndarray) -> None:
        self.items, first, self.item = np.unique(design.item[ratings], return_index=True, return_inverse=True)
        self.speaker = np.unique(design.cluster[ratings[first]], return_inverse=True)[1]
        self.of_speaker = sparse.csr_array((np.ones(len(first)), (self.speaker, np.arange(len(first)))))
        steps = design.step.max() + 1
        self.mark = design.assessor[ratings] * steps + design.step[ratings]
        shape = len(first), len(design.names) * steps
        self.marks = sparse.csr_array((np.ones(len(ratings)), (self.item, self.mark)), shape=shape)

    def posterior(self, probabilities: np.ndarray, given_speaker: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log likelihood, the [item, grid] posterior, and the former's gradient with respect to `given_speaker`."""
        log_likelihood = self.marks @ np.log(probabilities).reshape(-1, len(GRID))
        peak = log_likelihood.max(axis=1, keepdims=True)
        likelihood = np.exp((log_likelihood - peak).clip(min=-200))
        item_given_speaker = likelihood @ given_speaker
        joint = self.of_speaker @ np.log(item_given_speaker) + LOG_NORMAL
        evidence = logsumexp(joint, axis=1, keepdims=True)
        from_other_items = np.exp((joint - evidence).clip(min=-200))[self.speaker] / item_given_speaker
        posterior = likelihood * (from_other_items @ given_speaker.T)
        return evidence.sum() + peak.sum(), posterior, likelihood.T @ from_other_items


def estimate_quality(design: Design, severity: np.ndarray) -> Quality:
    """Values are NaN for the ratings of assessors who cannot be compared, and for items that only they rated."""
    severity = np.nan_to_num(severity)
    usable = np.flatnonzero(design.comparable)
    scale = fit_scale(design, severity, _fitting_sample(design, usable))
    probabilities, given_speaker = scale.probabilities(severity), _given_speaker(scale.speaker_share)
    step_scores = design.step_scores
    means, squares = step_scores @ probabilities, step_scores**2 @ probabilities  # [assessor, grid]
    members = design.group == np.arange(design.group.max() + 1)[:, None]  # [group, assessor]
    panel_totals, panel_sizes = members @ means, members.sum(axis=1)

    fair = np.full(len(design.items), np.nan)
    expected, variance = np.full((2, len(design.score)), np.nan)
    distribution = np.zeros(len(GRID))
    cluster = design.cluster[usable]
    for chunk in np.split(usable, np.unique(np.searchsorted(cluster, cluster[::CHUNK_RATINGS]))[1:]):
        ratings, assessor = _Ratings(design, chunk), design.assessor[chunk]
        posterior = ratings.posterior(probabilities, given_speaker)[1]
        distribution += posterior.sum(axis=0)
        posterior, group = posterior[ratings.item], design.group[assessor]

        unforeseen = np.bincount(ratings.item, design.score[chunk] - np.vecdot(posterior, means[assessor]))
        panel_total = np.vecdot(posterior, panel_totals[group]) + unforeseen[ratings.item]
        fair[design.item[chunk]] = panel_total / panel_sizes[group]

        without_own = posterior / probabilities.reshape(-1, len(GRID))[ratings.mark]
        without_own /= without_own.sum(axis=1, keepdims=True)
        expected[chunk] = np.vecdot(without_own, means[assessor])
        variance[chunk] = np.vecdot(without_own, squares[assessor]) - expected[chunk] ** 2
    return Quality(fair, expected, variance.clip(min=TINY), scale, step_scores, distribution / distribution.sum())


def fit_scale(design: Design, severity: np.ndarray, sample: np.ndarray) -> Scale:
    ratings = _Ratings(design, sample)

    def unpack(values: np.ndarray) -> Scale:
        # Thresholds are in units of the marginal spread of ratings, where they hardly depend on `spread`.
        spread = np.exp(values[0])
        return Scale(values[2:].cumsum() * np.hypot(spread, 1.7), spread, values[1])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scale = unpack(values)
        probabilities, at_least = scale.probabilities(severity), scale.at_least(severity)
        given_speaker = _given_speaker(scale.speaker_share)
        log_likelihood, posterior, by_given_speaker = ratings.posterior(probabilities, given_speaker)
        by_probability = (ratings.marks.T @ posterior).reshape(probabilities.shape) / probabilities
        by_logit = (np.diff(by_probability, axis=1) * at_least * (1 - at_least)).sum(axis=0)  # [threshold, grid]
        by_threshold, unit = -by_logit.sum(axis=1), np.hypot(scale.spread, 1.7)
        gradient = np.r_[
            scale.spread * (by_logit @ GRID).sum() + (scale.spread / unit) ** 2 * by_threshold @ scale.thresholds,
            (by_given_speaker * (_given_speaker(scale.speaker_share + 1e-6) - given_speaker)).sum() / 1e-6,
            unit * by_threshold[::-1].cumsum()[::-1],
        ]
        return -log_likelihood / len(sample), -gradient / len(sample)

    below = np.bincount(design.step).cumsum()[:-1] / len(design.step)
    start = np.r_[0.5, 0.3, np.diff(logit(below) / 1.7, prepend=0)]
    bounds = [(-3, 3), (1e-3, 0.97), (None, None), *[(1e-4, None)] * (len(below) - 1)]
    return unpack(optimize.minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 60, "ftol": 1e-7}).x)


def _given_speaker(speaker_share: float) -> np.ndarray:
    """[grid, grid]: the probability of an item's quality, given its speaker's."""
    distance = GRID[:, None] - np.sqrt(speaker_share) * GRID
    return softmax(-(distance**2) / (2 * (1 - speaker_share)), axis=0) + TINY**2


def _fitting_sample(design: Design, usable: np.ndarray) -> np.ndarray:
    """Whole items: a limited number from each of many speakers."""
    if len(usable) <= FITTING_RATINGS:
        return usable
    random = np.random.default_rng(0)
    speaker = pd.Series(design.cluster).groupby(design.item).first().sample(frac=1, random_state=random)
    batch = (speaker.groupby(speaker).cumcount() // FITTING_ITEMS_PER_SPEAKER).sort_index().to_numpy()
    turn = random.permutation(design.cluster.max() + 1)[design.cluster[usable]]
    order = usable[np.lexsort((turn, batch[design.item[usable]]))]
    return usable[np.isin(design.item[usable], design.item[order[:FITTING_RATINGS]])]
