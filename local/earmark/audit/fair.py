"""What each item and speaker would have got from the whole panel, and whose result that would change."""

import numpy as np
import pandas as pd

from earmark.audit.design import Design
from earmark.audit.quality import Quality
from earmark.audit.results import Audit, GradeChange
from earmark.corpus.scales import Scale
from earmark.errors import InputError


def fair_scores(design: Design, quality: Quality | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For items, and for speakers. With several criteria, an item's is the mean over them."""
    group = pd.Series(design.group[design.assessor] + 1, dtype="Int64").groupby(design.item).max()
    items = design.items.assign(
        ratings=np.bincount(design.item),
        raw_mean=np.bincount(design.item, design.score) / np.bincount(design.item),
        fair_score=quality.fair if quality else np.nan,
        group=group.mask(group == 0),
    )
    if "criterion" in items:
        items = _means(items, ["item", "speaker"]).drop(columns="items")
    return items, _means(items[items["speaker"] != ""], ["speaker"])


def add_grade_changes(audit: Audit, pass_mark: str | float, scale: Scale | None = None) -> None:
    """A candidate is a speaker or, where none is named, an item."""
    audit.pass_mark = _in_points(str(pass_mark), scale)
    unnamed = audit.items[audit.items["speaker"] == ""]
    candidates = pd.concat([audit.speakers, unnamed.assign(speaker=unnamed["item"])]).dropna(subset="fair_score")
    raw, fair = (candidates[name].round(6) >= audit.pass_mark for name in ("raw_mean", "fair_score"))
    changed = candidates.assign(passes=fair)[(raw != fair).to_numpy()].sort_values(["passes", "speaker"])
    audit.grade_changes = [
        GradeChange(*row) for row in changed[["speaker", "raw_mean", "fair_score", "passes"]].itertuples(False)
    ]


def _in_points(mark: str, scale: Scale | None) -> float:
    """A mean reaches a grade when that is the nearest one."""
    if scale and not np.isnan(points := scale.points_of(mark)):
        return (points + max((x for x in scale.grades.values() if x < points), default=points)) / 2
    if not np.isfinite(points := pd.to_numeric(mark.replace(",", "."), errors="coerce")):
        raise InputError(
            f"The pass mark {mark!r} is not a mark{f' from {scale}' if scale else ''}. Correct --pass-mark."
        )
    return scale.upright(float(points)) if scale else float(points)


def _means(items: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Groups have no common scale, so what was rated in two of them gets a row for each."""
    means = items.groupby([*keys, "group"], dropna=False, as_index=False).agg(
        items=("ratings", "size"),
        ratings=("ratings", "sum"),
        raw_mean=("raw_mean", "mean"),
        fair_score=("fair_score", "mean"),
    )
    return means[[*keys, "items", "ratings", "raw_mean", "fair_score", "group"]]
