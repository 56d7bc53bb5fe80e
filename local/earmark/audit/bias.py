"""Bias: is an assessor's gap from the others wider on one level of a factor than on its other levels?

A cell is one assessor on one level. Its effect is a Mantel-Haenszel log odds ratio of the assessor's disagreements,
inside the cell against outside it, after allowing for everyone's severity.
"""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from earmark.audit.design import Design
from earmark.audit.severity import MAX_LEVERAGE, Disagreements, fit_severity

FALSE_DISCOVERY_RATE = 0.05
MIN_CLUSTERS = 4  # with a disagreement, inside the cell and outside it
MAX_CLUSTERS = 1000  # more are merged, which loses no validity and bounds the memory
MAX_LEVELS = 500  # the commonest; rarer ones only serve as "elsewhere"
MAX_ROUNDS = 25
COLUMNS = ["assessor", "level", "effect", "error", "freedom"]


def estimate_biases(design: Design, pairs: Disagreements, dispersion: float) -> pd.DataFrame:
    """Every testable cell, indexed by (factor, assessor, level) as codes, with effect, low, high and p_adjusted.

    One assessor's bias makes the others look biased the opposite way, and the same assessor's other levels too.
    So the strongest findings are `set_aside` from the yardstick, and the rest are tested again.
    """
    suspects = {name: np.zeros((len(design.names), len(f.categories) + 1), bool) for name, f in design.factors.items()}
    by_factor: dict[str, pd.DataFrame] = {}
    cells = _with_inference(pd.DataFrame(columns=["factor", *COLUMNS], dtype=float).set_index(["factor", *COLUMNS[:2]]))
    stale = list(design.factors)
    for _ in range(MAX_ROUNDS):
        for name in stale:
            fresh = _estimate_cells(design, pairs, dispersion, design.factors[name], suspects[name])
            if len(fresh):  # a cell that has lost its yardstick keeps its last estimate
                by_factor[name] = fresh.combine_first(by_factor[name]) if name in by_factor else fresh
        if not stale or not by_factor:
            break
        cells = _with_inference(pd.concat(by_factor, names=["factor"]))
        stale = [name for name in by_factor if _add_suspects(cells.loc[name], suspects[name])]
    return cells.assign(set_aside=[suspects[name][assessor, level] for name, assessor, level in cells.index])


def _with_inference(cells: pd.DataFrame) -> pd.DataFrame:
    margin = stats.t.ppf(0.975, cells["freedom"]) * cells["error"]
    p = 2 * stats.t.sf(cells["effect"].abs() / cells["error"], cells["freedom"])
    # Weighted Benjamini-Hochberg: factors share the error rate equally, so 39 phones do not drown two genders.
    tests = cells.groupby("factor")["effect"].transform("size")
    weight = len(cells) / (tests * cells.index.unique("factor").size)
    p_adjusted = np.maximum(p, stats.false_discovery_control((p / weight).clip(upper=1)))
    return cells.assign(low=cells["effect"] - margin, high=cells["effect"] + margin, p_adjusted=p_adjusted)


def _add_suspects(cells: pd.DataFrame, suspects: np.ndarray) -> bool:
    """Mark the findings that no stronger new one could explain, as long as the yardstick keeps a majority."""
    assessors_on, levels_of = cells.groupby("level").size(), cells.groupby("assessor").size()
    found = cells[cells["p_adjusted"] <= FALSE_DISCOVERY_RATE]
    seen_assessors, seen_levels = set(), set()
    before = suspects.sum()
    for assessor, level in (found["effect"].abs() / found["error"]).sort_values(ascending=False).index:
        outvoted = 2 * (suspects[:, level].sum() + 1) < max(assessors_on[level], min(len(suspects), 3))
        if suspects[assessor, level] or not outvoted or 2 * suspects[assessor].sum() >= levels_of[assessor]:
            continue
        suspects[assessor, level] = assessor not in seen_assessors and level not in seen_levels
        seen_assessors.add(assessor)
        seen_levels.add(level)
    return bool(suspects.sum() > before)


def _estimate_cells(
    design: Design, pairs: Disagreements, dispersion: float, factor: pd.Categorical, suspects: np.ndarray
) -> pd.DataFrame:
    level = factor.codes.astype(int)
    trusted = ~suspects[design.assessor, level]
    severity = fit_severity(design, pairs.where(trusted[pairs.lower] & trusted[pairs.higher]))

    # Each disagreement twice, as either assessor sees it.
    own, other = np.r_[pairs.lower, pairs.higher], np.r_[pairs.higher, pairs.lower]
    is_lower = np.arange(len(own)) < len(pairs.lower)
    chance = expit(severity[design.assessor[own]] - severity[design.assessor[other]])  # of being the lower one
    terms = np.tile(pairs.weight, 2) * np.stack(
        [is_lower * (1 - chance), ~is_lower * chance, chance * (1 - chance), chance, np.ones_like(chance)]
    )
    usable = np.flatnonzero(trusted[other] & (level[own] >= 0))

    rows = []
    for assessor, positions in pd.Series(usable).groupby(design.assessor[own[usable]]).indices.items():
        seen = usable[positions]
        cluster = np.unique(design.cluster[own[seen]], return_inverse=True)[1] % MAX_CLUSTERS
        levels, column, counts = np.unique(level[own[seen]], return_inverse=True, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")
        levels, column = levels[commonest[:MAX_LEVELS]], commonest.argsort()[column].clip(max=MAX_LEVELS)
        shape = cluster.max() + 1, len(levels) + 1  # the last column is for rarer levels
        sums = np.stack(
            [np.bincount(cluster * shape[1] + column, term, np.prod(shape)).reshape(shape) for term in terms[:, seen]]
        )
        yardstick = sums * np.r_[~suspects[assessor, levels], True]
        inside, outside = sums[..., :-1], (yardstick.sum(axis=2, keepdims=True) - yardstick)[..., :-1]
        enough = np.minimum(*((side[-1] > 1e-9).sum(axis=0) for side in (inside, outside))) >= MIN_CLUSTERS
        contrasts = _contrast(inside[..., enough], outside[..., enough], dispersion)
        rows += [(assessor, *cell) for cell in zip(levels[enough], *contrasts, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS).set_index(COLUMNS[:2])


def _contrast(inside: np.ndarray, outside: np.ndarray, dispersion: float) -> tuple[np.ndarray, ...]:
    """Effect, standard error and degrees of freedom, each [level], from sums of shape [term, cluster, level]."""
    shift, influence, variance, freedom = zip(_shift(inside, dispersion), _shift(outside, dispersion), strict=True)
    robust = ((influence[0] - influence[1]) ** 2).sum(axis=0)
    independent = variance[0] + variance[1]
    welch = independent**2 / (variance[0] ** 2 / freedom[0] + variance[1] ** 2 / freedom[1])
    return shift[0] - shift[1], np.sqrt(np.maximum(robust, independent)), welch


def _shift(sums: np.ndarray, dispersion: float) -> tuple[np.ndarray, ...]:
    """Extra severity, each cluster's influence on it, its variance were items independent, and degrees of freedom."""
    harsher, milder, information, expected_lower, weight = sums
    chance = expected_lower.sum(axis=0) / weight.sum(axis=0)
    prior = dispersion * chance * (1 - chance)  # one disagreement that goes as expected
    all_harsher, all_milder = harsher.sum(axis=0) + prior, milder.sum(axis=0) + prior
    leverage = information / information.sum(axis=0)
    influence = (harsher / all_harsher - milder / all_milder) / np.sqrt(1 - leverage.clip(max=MAX_LEVERAGE))
    variance = dispersion * ((1 - chance) / all_harsher + chance / all_milder)
    return np.log(all_harsher / all_milder), influence, variance, np.maximum(1 / (leverage**2).sum(axis=0) - 1, 1)
