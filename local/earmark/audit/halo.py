"""Halo: an assessor whose general impression colours every criterion gives marks that follow each other too closely."""

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy import stats

from earmark.audit.results import Halo

MIN_SPEAKERS = 10


def estimate_halo(criteria: dict[str, pd.DataFrame]) -> dict[str, Halo]:
    """By assessor: the mean correlation between their criteria, against the others' on the same items.

    It is an intraclass correlation of marks that are standardised for each assessor and criterion, so neither severity
    nor a narrow use of the scale counts as halo.
    """
    rows = pd.concat(own[["speaker", "item", "assessor", "score"]].assign(criterion=x) for x, own in criteria.items())
    rows = rows.reset_index(drop=True).drop_duplicates(["speaker", "item", "assessor", "criterion"])
    own = rows.groupby(["assessor", "criterion"])["score"]
    rows["score"] = (rows["score"] - own.transform("mean")) / own.transform("std")
    care = _care(rows.dropna())
    marks = rows.groupby(["speaker", "item", "assessor"])["score"].agg(["var", "mean", "count"]).dropna()
    sums = pd.DataFrame({"within": marks["var"], "total": marks["mean"] ** 2 + marks["var"] * (1 - 1 / marks["count"])})
    by_item = sums.groupby(level=["speaker", "item"])
    others = (by_item.transform("sum") - sums).div(by_item["total"].transform("size") - 1, axis="index")
    both = sums.join(others.add_prefix("others "))[by_item["total"].transform("size") > 1].reset_index()
    speaker = both["speaker"].mask(both["speaker"] == "", both["item"])

    found = {}
    for name, cells in both.groupby(["assessor", speaker]).sum(numeric_only=True).groupby(level=0):
        within, total = cells.to_numpy().T[0::2], cells.to_numpy().T[1::2]  # each [own or others, speaker]
        if len(cells) < MIN_SPEAKERS or total.sum(axis=1).min() < 1e-9:
            continue
        apart = within.sum(axis=1) / total.sum(axis=1)
        influence = (within - apart[:, None] * total) / total.sum(axis=1, keepdims=True)
        error = np.linalg.norm(influence[0] - influence[1]) * len(cells) / (len(cells) - 1) + 1e-9
        own, theirs = (1 - apart).clip(-1).tolist()
        # One-sided, but held to the standard of a two-sided test.
        p = 2 * stats.t.sf((own - theirs * care.get(name, 1) ** 2) / error, len(cells) - 1)
        found[name] = Halo(own, theirs, min(p, 1.0))
    adjusted = stats.false_discovery_control([halo.p_adjusted for halo in found.values()]).tolist()
    return {name: replace(halo, p_adjusted=p) for (name, halo), p in zip(found.items(), adjusted, strict=True)}


def _care(rows: pd.DataFrame) -> pd.Series:
    """How many times better each assessor agrees with the rest than they do among themselves, if it is better.

    Careful marks follow each other more closely than careless ones, with no halo at all.
    """
    by_mark = rows.groupby(["speaker", "item", "criterion"])["score"]
    pairs = {
        "products": rows["score"] * (by_mark.transform("sum") - rows["score"]),
        "pairs": by_mark.transform("size") - 1,
    }
    own = pd.DataFrame(pairs).groupby(rows["assessor"]).sum()
    rest = own.sum() - 2 * own
    rest = rest[(rest["pairs"] >= MIN_SPEAKERS) & (rest["products"] > 0)]
    return (own["products"] / own["pairs"] / (rest["products"] / rest["pairs"])).dropna().clip(lower=1)
