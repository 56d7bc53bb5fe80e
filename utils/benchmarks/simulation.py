"""Simulated assessors. Real ratings have no known truth, so the audit is measured on planted ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

THRESHOLDS = (-2.0, -0.5)  # scores 0 to 2, mostly 2


def simulate_items(random: np.random.Generator, speakers: int, items_each: int, phones: int = 10) -> pd.DataFrame:
    """Items with a speaker, a phone, a gender, and a true `quality` in logits to which speaker and phone contribute."""
    speaker = np.repeat(np.arange(speakers), items_each)
    phone = random.integers(phones, size=len(speaker))
    quality = random.normal(0, 1, speakers)[speaker] + random.normal(0, 0.5, phones)[phone]
    return pd.DataFrame(
        {
            "item": [f"i{k:07}" for k in range(len(speaker))],
            "speaker": [f"s{k:05}" for k in speaker],
            "phone": [f"P{k}" for k in phone],
            "gender": np.where(speaker % 2, "f", "m"),
            "quality": quality + random.normal(0, 1.2, len(speaker)),
        }
    )


def assign_assessors(
    random: np.random.Generator,
    items: pd.DataFrame,
    severity: np.ndarray,
    per_item: int = 3,
    taste: float = 0.0,
    matching: float = 0.0,
) -> pd.DataFrame:
    """One row per rating, with the `impression` that the item makes on its assessor, in logits.

    `taste` is the standard deviation of an assessor's liking for a speaker, which is what clusters the ratings.
    With `matching` above 0, each speaker has fixed assessors, and the harsher ones get the better speakers.
    """
    speaker, speakers = pd.factorize(items["speaker"])
    if matching:
        standing = items["quality"].groupby(speaker).mean().rank(pct=True).to_numpy()
        distance = abs(standing[:, None] - pd.Series(severity).rank(pct=True).to_numpy())
        chosen = np.argsort(matching * distance - random.gumbel(size=distance.shape))[:, :per_item][speaker]
    else:
        chosen = random.random((len(items), len(severity)), np.float32).argpartition(per_item - 1)[:, :per_item]
    assessor = chosen.ravel()
    liking = random.normal(0, taste, (len(speakers), len(severity)))[speaker.repeat(per_item), assessor]
    rows = items.iloc[np.arange(len(items)).repeat(per_item)].reset_index(drop=True)
    names = np.array([f"r{j:03}" for j in range(len(severity))], dtype=object)
    return rows.assign(assessor=names[assessor], impression=rows.pop("quality") - severity[assessor] + liking)


def mark(random: np.random.Generator, rows: pd.DataFrame, thresholds: Sequence[float] = THRESHOLDS) -> pd.DataFrame:
    """Turn impressions into scores: a table to audit."""
    score = np.searchsorted(thresholds, rows["impression"] + random.logistic(size=len(rows)))
    return rows.drop(columns=["impression", "quality"], errors="ignore").assign(score=score)


def true_scores(items: pd.DataFrame, severity: np.ndarray, thresholds: Sequence[float] = THRESHOLDS) -> pd.Series:
    """The score that each item can expect from the whole panel."""
    return sum(expit(items["quality"] - b - cut) for b in severity for cut in thresholds) / len(severity)
