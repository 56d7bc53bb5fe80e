"""What mark to expect of an assessor, given the others' marks on the same item.

Every assessor has thresholds and a precision of their own (a graded response model), so a harsh, a careless and a
middle-loving assessor each get a curve that suits them. Items' quality is standard normal, and is summed out on a grid.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from earmark.audit.design import Design

GRID = np.linspace(-3.75, 3.75, 31, dtype=np.float32)
PRIOR_RATINGS = 3  # of the panel's typical kind, added to each assessor's
MAX_CORRELATION = 0.98  # of an assessor's impression with quality; the grid cannot follow a sharper curve
SLIP = 1e-4  # the chance of any mark on any item, so that one slip cannot outvote the panel
FITTING_RATINGS_EACH = 2_000  # this many settle an assessor's curve
ITERATIONS = 15
CHUNK_RATINGS = 20_000


@dataclass(frozen=True)
class Forecast:
    """Arrays over ratings, from the item's other trusted marks; NaN where it has none."""

    mark: np.ndarray
    variance: np.ndarray
    quality: np.ndarray  # the posterior mean
    information: np.ndarray  # the share of quality's variance that those marks remove
    leaning: np.ndarray  # how far `mark` would move, were quality's prior mean one higher

    def of(self, ratings: np.ndarray) -> Forecast:
        return Forecast(*(values[ratings] for values in vars(self).values()))


def forecast(design: Design, trusted: np.ndarray) -> Forecast:
    """Only `trusted` ratings shape the curves and speak for their items, but every rating gets a forecast."""
    steps = design.step.max() + 1
    row = design.assessor * steps + design.step
    shape = len(design.items), len(design.names) * steps
    marks = sparse.csr_array((np.ones(trusted.sum(), np.float32), (design.item[trusted], row[trusted])), shape)
    voices = np.diff(marks.indptr)
    curves = _fit_curves(marks[_fitting_items(design, voices > 1)], steps)
    chances, posterior = curves.reshape(-1, len(GRID)), _posterior(marks, curves)
    means, squares = (np.float32(design.step_scores**power) @ curves for power in (1, 2))

    values = np.full((5, len(row)), np.nan)
    rated = np.flatnonzero(design.comparable & (voices[design.item] > trusted))
    for chunk in np.split(rated, range(CHUNK_RATINGS, len(rated), CHUNK_RATINGS)):
        weights = posterior[design.item[chunk]] / np.where(trusted[chunk, None], chances[row[chunk]], 1)
        total, *moments = (weights @ np.vander(GRID, 3, increasing=True)).T
        quality, quality_squared = np.array(moments) / total
        weighted_means = weights * means[design.assessor[chunk]]
        mark, product = (weighted_means @ np.vander(GRID, 2, increasing=True)).T / total
        variance = np.vecdot(weights, squares[design.assessor[chunk]]) / total - mark**2
        values[:, chunk] = mark, variance, quality, 1 - quality_squared + quality**2, product - mark * quality
    return Forecast(*values)


def _fitting_items(design: Design, shared: np.ndarray) -> np.ndarray:
    """A sample of the `shared` items that keeps all those of an assessor who has few."""
    ratings = np.bincount(design.assessor, shared[design.item]).clip(min=1)
    chance = np.bincount(design.item, FITTING_RATINGS_EACH / ratings[design.assessor]) / np.bincount(design.item)
    return np.flatnonzero(shared & (np.random.default_rng(0).random(len(shared)) < chance))


def _fit_curves(marks: sparse.csr_array, steps: int) -> np.ndarray:
    """[assessor, step, grid] chances, by expectation-maximisation from curves that the whole panel shares."""
    used = marks.sum(axis=0).reshape(-1, steps) + SLIP
    below = np.broadcast_to(used.sum(axis=0).cumsum()[:-1] / used.sum(), (len(used), steps - 1))
    curves = _curves(ndtri(below), np.full(len(used), 0.85), GRID[None])
    for _ in range(ITERATIONS):
        counts = (marks.T @ _posterior(marks, curves)).reshape(curves.shape).astype(float) + SLIP**2
        counts += PRIOR_RATINGS * counts.sum(axis=0) / counts.sum()
        shares = counts / counts.sum(axis=(1, 2), keepdims=True)
        seen = shares.sum(axis=1)  # [assessor, grid]: each has items of their own
        centred = GRID - (seen @ GRID)[:, None]
        standard = centred / np.sqrt(np.vecdot(seen, centred**2))[:, None]
        thresholds = ndtri(shares.sum(axis=2).cumsum(axis=1)[:, :-1])
        # The polyserial correlation, which has a closed form.
        covariance = np.vecdot(np.arange(steps) @ shares, standard)
        correlation = covariance * np.sqrt(2 * np.pi) / np.exp(-(thresholds**2) / 2).sum(axis=1)
        curves = _curves(thresholds, correlation.clip(0.05, MAX_CORRELATION), standard)
    return curves


def _curves(thresholds: np.ndarray, correlation: np.ndarray, quality: np.ndarray) -> np.ndarray:
    correlation = correlation[:, None, None]
    at_most = ndtr((thresholds[..., None] - correlation * quality[:, None]) / np.sqrt(1 - correlation**2))
    chances = np.diff(at_most, axis=1, prepend=0, append=1) + SLIP
    return (chances / chances.sum(axis=1, keepdims=True)).astype(np.float32)


def _posterior(marks: sparse.csr_array, curves: np.ndarray) -> np.ndarray:
    """[item, grid]"""
    log_joint = marks @ np.log(curves).reshape(-1, len(GRID)) - GRID**2 / 2
    joint = np.exp((log_joint - log_joint.max(axis=1, keepdims=True)).clip(min=-40))
    return joint / joint.sum(axis=1, keepdims=True)
