"""How far the panel agrees, from the scores alone."""

import numpy as np
import pandas as pd
from scipy import stats

from earmark.audit.design import Design
from earmark.audit.results import Alpha, PairAgreement

PERMUTATIONS = 999
PERMUTED_CELLS = 10_000  # larger tables are tested on a sample of speakers


def krippendorff_alpha(design: Design) -> Alpha | None:
    """None unless some items have two ratings, and those ratings vary."""
    shared = np.bincount(design.item)[design.item] > 1
    item, score = pd.factorize(design.item[shared])[0], design.score[shared]
    if len(np.unique(score)) < 2:
        return None
    size, total = np.bincount(item), len(score)

    def interval(values: np.ndarray) -> float:
        within = np.bincount(item, (values - (np.bincount(item, values) / size)[item]) ** 2)
        return float(1 - (total - 1) / total * (within * size / (size - 1)).sum() / (total * values.var()))

    differing = ((size[item] - 1 - _equal_others(item, score)) / (size[item] - 1)).sum()
    by_chance = (total**2 - (np.unique_counts(score).counts ** 2).sum()) / (total - 1)
    return Alpha(float(1 - differing / by_chance), ordinal=interval(stats.rankdata(score)), interval=interval(score))


def exact_agreement(design: Design) -> np.ndarray:
    """For each rating, the share of the item's other ratings that equal it; NaN if there are none."""
    others = np.bincount(design.item)[design.item] - 1
    return _equal_others(design.item, design.score) / np.where(others, others, np.nan)


def pairwise_kappas(design: Design) -> list[PairAgreement]:
    """Cohen's kappa, plain and with quadratic weights, for every two assessors on the items that they share."""
    rated = design.by_item_and_assessor(np.ones(len(design.score)))
    shared = (rated.T @ rated).toarray()
    agreeing, by_chance = np.zeros((2, *shared.shape))
    for step in range(design.step.max() + 1):
        gave = design.by_item_and_assessor(design.step == step)
        gave.eliminate_zeros()
        times = (gave.T @ rated).toarray()
        agreeing += (gave.T @ gave).toarray()
        by_chance += times * times.T

    score = design.by_item_and_assessor(design.score - design.score.min())
    sums, squares, products = ((a.T @ b).toarray() for a, b in [(score, rated), (score**2, rated), (score, score)])
    with np.errstate(invalid="ignore", divide="ignore"):
        kappa = (shared * agreeing - by_chance) / (shared**2 - by_chance)
        weighted = 2 * (shared * products - sums * sums.T) / (shared * (squares + squares.T) - 2 * sums * sums.T)
    return [
        PairAgreement(design.names[j], design.names[k], int(shared[j, k]), float(kappa[j, k]), float(weighted[j, k]))
        for j, k in np.argwhere(np.triu(np.isfinite(kappa) & (shared > 1), 1))
    ]


def identity_p_value(design: Design) -> float | None:
    """Do the labels stand for the same people from speaker to speaker?

    Labels are shuffled among the assessors of each speaker, all of a speaker's ratings moving together. The statistic
    grows if a label keeps lying to one side of the item's mean, or keeps lying further from it than the others do.
    """
    ratings = pd.DataFrame({"cluster": design.cluster, "assessor": design.assessor})
    ratings["side"] = design.score - design.others_mean(design.score)
    ratings["distance"] = ratings["side"].abs() - design.others_mean(ratings["side"].abs().to_numpy())
    cells = ratings.dropna().groupby(["cluster", "assessor"]).sum().round(9).reset_index()
    clusters = cells.loc[cells["side"] != 0, "cluster"].unique()
    if len(clusters) < 2:
        return None
    random = np.random.default_rng(0)
    cells = cells[cells["cluster"].isin(clusters)]
    sample = random.permutation(clusters)[: max(20, len(clusters) * PERMUTED_CELLS // len(cells))]
    cluster, assessor, *traits = (column.to_numpy() for _, column in cells[cells["cluster"].isin(sample)].items())

    def statistic(labels: np.ndarray) -> float:
        return sum((np.bincount(labels, x) ** 2 / np.bincount(labels, x**2).clip(min=1e-12)).sum() for x in traits)

    shuffled = [statistic(assessor[np.argsort(cluster + random.random(len(cluster)))]) for _ in range(PERMUTATIONS)]
    return float(1 + (np.array(shuffled) >= statistic(assessor) - 1e-9).sum()) / (1 + PERMUTATIONS)


def _equal_others(item: np.ndarray, score: np.ndarray) -> np.ndarray:
    return pd.Series(score).groupby([item, score]).transform("size").to_numpy() - 1
