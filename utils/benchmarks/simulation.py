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


PANELS = ("own thresholds", "central tendency", "ceiling", "halo", "near-deterministic", "nested", "blind spots")


def unruly_panel(
    random: np.random.Generator,
    kind: str,
    speakers: int = 100,
    items_each: int = 10,
    per_item: int = 5,
    gap: float = 0.5,
    bias: tuple[str, str] | None = None,
) -> pd.DataFrame:
    """Five assessors of one of the `PANELS`, none of which follows the audit's model of severity.

    Women's items are truly better by `gap` standard deviations, and phones differ too, which no one should be blamed
    for. With a `bias`, r000 marks that (factor, level) lower by half the standard deviation of the panel's marks.
    """
    items = simulate_items(random, speakers, items_each, phones=5 if items_each > 1 else 1)
    quality = items["quality"].to_numpy() / items["quality"].std() + gap * (items["gender"].eq("f").to_numpy() - 0.5)
    speaker = np.arange(len(items)) // items_each
    liking = random.normal(0, 0.15, (speakers, 5))[speaker]
    impression = quality[:, None] + liking + random.normal(size=liking.shape) * random.uniform(0.3, 0.7, 5)
    thresholds = np.linspace(-1.8, 1.8, 6) + random.normal(0, 0.4, (5, 1))
    if kind == "own thresholds":
        thresholds = np.sort(thresholds * random.uniform(0.7, 1.4, (5, 1)) + random.normal(0, 0.3, (5, 6)))
    elif kind == "central tendency":
        thresholds[:2] *= 2
    elif kind == "ceiling":
        thresholds = thresholds[:, :4] * 0.7 - 0.6
    elif kind == "halo":  # two of them mostly mark the speaker
        impression[:, :2] += 0.7 * (np.bincount(speaker, quality)[speaker] / items_each - quality)[:, None]
    elif kind == "near-deterministic":
        impression = quality[:, None] + random.normal(0, 0.05, liking.shape)
    elif kind == "nested":  # pass or fail, and whatever one fails, all the harsher ones fail
        impression, thresholds = np.tile(quality[:, None], 5), random.permutation(np.linspace(-1.4, -0.2, 5))[:, None]
    else:  # an item is plainly right or wrong, and each notices their own share of the wrong ones
        noticed = (quality[:, None] < -0.7) & (random.random(liking.shape) < random.uniform(0.6, 1, 5))
        impression, thresholds = np.where(noticed, -1.0, 1.0), np.zeros((5, 1))
    scores = (impression[..., None] > thresholds).sum(axis=2)
    if bias:
        inside = items[bias[0]].eq(bias[1]).to_numpy()
        drop = 0.5 * scores.std() / (scores[inside, 0] > 0).mean()  # the lowest mark cannot fall
        scores[inside, 0] = (scores[inside, 0] - np.floor(drop + random.random(inside.sum()))).clip(min=0)
    chosen = random.random(scores.shape).argsort(axis=1)[:, :per_item]
    rows = items.drop(columns="quality").iloc[np.arange(len(items)).repeat(per_item)].reset_index(drop=True)
    names = np.array([f"r{j:03}" for j in range(5)])
    return rows.assign(assessor=names[chosen.ravel()], score=np.take_along_axis(scores, chosen, axis=1).ravel())


def criteria_panel(random: np.random.Generator, halo: float, candidates: int = 150) -> pd.DataFrame:
    """Five assessors mark four criteria of unequal difficulty, as columns.

    r000 lets the candidate's mean make up the share `halo` of every criterion. r001 is merely the most careful.
    """
    quality = random.normal(size=(candidates, 1, 1)) + random.normal([-0.4, 0, 0.1, 0.5], 0.7, (candidates, 1, 4))
    impression = quality + random.normal(size=(candidates, 5, 4)) * np.array([0.5, 0.2, 0.5, 0.5, 0.5])[:, None]
    impression[:, 0] += halo * (impression[:, 0].mean(axis=1, keepdims=True) - impression[:, 0])
    scores = (3 + impression + random.normal(0, 0.4, (5, 1))).round().clip(0, 6).reshape(-1, 4)
    rows = pd.MultiIndex.from_product([range(candidates), [f"r{j:03}" for j in range(5)]], names=["item", "assessor"])
    return pd.DataFrame(scores, rows, ["accuracy", "fluency", "prosody", "range"]).reset_index()
