"""Bias: on one level of a factor, does an assessor mark otherwise than the others' marks and their own habits predict?

A cell is one assessor on one level. Its shortfall is how far the marks lie below their forecasts, inside the cell
against outside it. The others' marks are a noisy guide, so a level of weak items is weaker than they make it look, and
everyone would seem harsh on it. The forecasts are therefore corrected in two ways, and a bias has to show under both.
"""

import numpy as np
import pandas as pd
from scipy import stats

from earmark.audit.cells import Cells
from earmark.audit.curves import Forecast, forecast
from earmark.audit.design import Design

FALSE_DISCOVERY_RATE = 0.05
POWER = 0.8  # at which a bias counts as one that would have been found
MAX_LEVELS = 500  # the commonest; rarer ones are left out
MAX_ROUNDS = 6
MAX_KNOTS, RATINGS_PER_KNOT = 6, 50
# No curve is exact, and with enough ratings its flaws would pass for bias. These are added to the standard error.
MISFIT_OF_SPREAD = 0.015  # a share of the standard deviation of the marks
MISFIT_OF_CORRECTION = 0.15  # a share of the distance between the two corrections
KEY = ["factor", "assessor", "level"]
FIGURES = ["ratings", "mean", "points", "weakest", "error", "freedom", "strength"]


def estimate_biases(design: Design, families: int = 1) -> pd.DataFrame:
    """Every testable cell, indexed by (factor, assessor, level) as codes. Its shortfall is `points`, `low` to `high`.

    One assessor's bias makes the others look biased the opposite way, and the same assessor's other levels too.
    So the strongest findings are set aside from the yardstick, and the rest are tested again.
    The error rate is shared with so many `families` of tests in all, such as one for each criterion.
    """
    cells = _with_inference(pd.DataFrame(columns=KEY + FIGURES, dtype=float).set_index(KEY), families)
    if not design.factors or not design.comparable.any():
        return cells
    everyone = forecast(design, design.comparable)
    aside = {name: np.zeros((len(design.names), len(f.categories) + 1), bool) for name, f in design.factors.items()}
    by_factor: dict[str, pd.DataFrame] = {}
    stale = list(design.factors)
    for _ in range(MAX_ROUNDS):
        for name in stale:
            level = design.factors[name].codes.astype(int)
            trusted = design.comparable & ~aside[name][design.assessor, level]
            expected = forecast(design, trusted) if aside[name].any() else everyone
            if len(fresh := _estimate_cells(design, expected, level, trusted)):
                by_factor[name] = fresh
        if not stale or not by_factor:
            break
        cells = _with_inference(pd.concat(by_factor, names=KEY[:1]), families)
        stale = [name for name in by_factor if _set_aside(cells.loc[name], aside[name], design.group)]
    return cells


def _with_inference(cells: pd.DataFrame, families: int) -> pd.DataFrame:
    error, freedom, weakest = cells["error"], cells["freedom"], cells["weakest"]
    p = 2 * stats.t.sf(weakest / error, freedom)
    # Weighted Benjamini-Hochberg: factors share the error rate equally, so 39 phones do not drown two genders.
    tests = cells.groupby("factor")["points"].transform("size") * cells.index.unique("factor").size * families
    p_adjusted = np.maximum(p, stats.false_discovery_control((p * tests / len(cells)).clip(upper=1)))
    doubt = cells["points"].abs() - weakest
    margin = stats.t.ppf(0.975, freedom) * error + doubt
    detectable = (stats.t.isf(FALSE_DISCOVERY_RATE / tests / 2, freedom) + stats.norm.ppf(POWER)) * error + doubt
    low, high = cells["points"] - margin, cells["points"] + margin
    return cells.assign(low=low, high=high, p_adjusted=p_adjusted, detectable=detectable)


def _set_aside(cells: pd.DataFrame, aside: np.ndarray, group: np.ndarray) -> bool:
    """Mark the findings that no stronger new one could explain, as long as the yardstick keeps a majority."""
    levels_of, before = cells.groupby("assessor").size(), aside.sum()
    found = cells[cells["p_adjusted"] <= FALSE_DISCOVERY_RATE].sort_values("strength", ascending=False)
    strongest: dict[int, float] = {}  # each assessor's, with its sign
    disputed = set()
    for (assessor, level), strength in (found["strength"] * np.sign(found["points"])).items():
        panel = group == group[assessor]
        outvoted = 2 * (aside[panel, level].sum() + 1) < panel.sum()
        if aside[assessor, level] or not outvoted or 2 * aside[assessor].sum() >= levels_of[assessor]:
            continue
        is_alike = strength / strongest.setdefault(assessor, strength) > 0.5
        aside[assessor, level] = is_alike and (group[assessor], level) not in disputed
        disputed.add((group[assessor], level))
    return bool(aside.sum() > before)


def _estimate_cells(design: Design, expected: Forecast, level: np.ndarray, trusted: np.ndarray) -> pd.DataFrame:
    usable = np.flatnonzero(np.isfinite(expected.mark) & (level >= 0))
    gap, misfit = design.others_mean(design.score, trusted) - design.score, MISFIT_OF_SPREAD * design.score.std()
    ends, rows = (design.score.min(), design.score.max()), []
    for assessor, positions in pd.Series(usable).groupby(design.assessor[usable]).indices.items():
        own = usable[positions]
        own = own[np.isin(level[own], np.argsort(-np.bincount(level[own]), kind="stable")[:MAX_LEVELS])]
        cells = Cells(level[own], design.cluster[own], trusted[own])
        if not cells.testable.any():
            continue
        score = design.score[own]
        points, weakest, error, freedom = _shortfall(score, expected.of(own), gap[own], cells, misfit)
        ratings, mean = cells.size[cells.testable], cells.mean(score)[cells.testable]
        points = (mean + points).clip(*ends) - mean  # no one is expected to mark off the scale
        strength = abs(points) * np.sqrt(ratings) / max(score.std(), misfit)
        figures = ratings, mean, points, np.minimum(weakest, abs(points)), error, freedom, strength
        rows += [(assessor, *cell) for cell in zip(cells.levels[cells.testable], *figures, strict=True)]
    return pd.DataFrame(rows, columns=KEY[1:] + FIGURES).set_index(KEY[1:])


def _shortfall(
    score: np.ndarray, expected: Forecast, gap: np.ndarray, cells: Cells, misfit: float
) -> tuple[np.ndarray, ...]:
    """For each testable level: the two corrections' mean, the weaker one's size, its error and degrees of freedom."""
    shortfalls = _by_own_curve(score, expected.mark, cells), _by_standing(score, expected, cells)
    variance = expected.variance.clip(min=misfit**2)
    variance *= (cells.centred(shortfalls[0])[cells.usual] ** 2).sum() / variance[cells.usual].sum()
    (first, second), errors, (freedom, _) = zip(*(cells.contrast(x, variance) for x in shortfalls), strict=True)
    # Anyone can work out the plain gap from the others. A finding that it contradicts is not reported.
    is_agreed = (first * second > 0) & (first * cells.contrast(gap, variance)[0] > 0)
    # As in any analysis of covariance, levels whose speakers stand far apart are harder to compare.
    apart, its_error, _ = cells.contrast(cells.speaker_mean(expected.mark), variance / 100)
    inflation = 1 + (apart / its_error) ** 2 / cells.speaker.max()
    sampling = np.where(abs(first) < abs(second), errors[0], errors[1]) ** 2 * inflation
    error = np.sqrt(sampling + misfit**2 + (MISFIT_OF_CORRECTION * (first - second)) ** 2)
    return (first + second) / 2, np.minimum(abs(first), abs(second)) * is_agreed, error, freedom


def _by_own_curve(score: np.ndarray, mark: np.ndarray, cells: Cells) -> np.ndarray:
    """Shortfalls from a free curve through the forecasts and their speaker's mean, fitted within levels.

    It assumes nothing of how quality is distributed, and allows for an assessor who marks the speaker, not the item.
    """
    knots = np.linspace(mark.min(), mark.max(), min(1 + len(mark) // RATINGS_PER_KNOT, MAX_KNOTS), endpoint=False)
    basis = np.stack([*np.maximum(mark - knots[:, None], 0), cells.speaker_mean(mark)])
    within = np.stack([cells.centred(x) for x in basis])[:, cells.usual]
    moments = within @ within.T
    # The ridge draws the curve towards the forecast itself, where the ratings leave it open.
    ridge = 1e-4 * np.eye(len(basis)) * (np.trace(moments) + 1e-9)
    return mark + np.linalg.solve(moments + ridge, within @ (score - mark)[cells.usual]) @ basis - score


def _by_standing(score: np.ndarray, expected: Forecast, cells: Cells) -> np.ndarray:
    """Shortfalls from forecasts that allow for the level's mean quality, as the others' marks show it."""
    pull = cells.mean(expected.leaning) / cells.mean(expected.information).clip(min=0.05)
    mark = expected.mark + pull[cells.level] * expected.quality
    # One who follows the speaker more than the curve says must follow the item less. A speaker's other items show it.
    centred, items = cells.centred(mark), np.bincount(cells.speaker)[cells.speaker]
    other_items = (cells.speaker_mean(centred) * items - centred) / (items - 1).clip(min=1)
    by_speaker = np.bincount(cells.speaker, centred * other_items)
    between, total = max(by_speaker.sum(), 0), abs(centred @ cells.centred(score)) + 1e-9
    # The slope is drawn to 0 where speakers hardly differ, since their other items then say little.
    halo = (score - mark) @ cells.centred(other_items) * between / (between**2 + 4 * by_speaker @ by_speaker + 1e-18)
    ratio = between / max(total - between, total / 3)
    return mark + halo * ((1 + ratio) * cells.speaker_mean(mark) - ratio * mark) - score
