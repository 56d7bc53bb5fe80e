"""From a user's sheet to one row for each rating, with its mark in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from earmark.audit.columns import UNNAMED, Columns, Layout, listed
from earmark.audit.design import KEYS
from earmark.audit.factors import MAX_SLIPS, TIME_COLUMNS
from earmark.corpus import headers
from earmark.corpus.layouts import typical_marks
from earmark.corpus.scales import Scale, grades_of, is_mark, strays, to_points
from earmark.errors import InputError

MAX_RATINGS = 5_000_000
MAX_CRITERIA = 100
MAX_NAMES_AS_LEVELS = 20


@dataclass(frozen=True)
class Table:
    """Frames of item, speaker, assessor, score and factors. `overall` has a criterion too, if it pools several."""

    overall: pd.DataFrame
    criteria: dict[str, pd.DataFrame]
    scale: Scale | None  # if it was given, or is of grades
    notes: list[str]


def read_ratings(sheet: pd.DataFrame, source: str, given: Columns, scale: Scale | None) -> Table:
    if sheet.empty:
        raise InputError(f"{source} holds no scores. It needs a row of marks under its header.")
    sheet = (sheet if sheet.index.is_unique else sheet.reset_index(drop=True)).rename(columns=str)
    scales = [scale] if scale else []
    layout = Layout(sheet.astype("string").fillna("").astype(str), given, scales, source)
    (frame, columns), notes = layout.by_assessor(), layout.notes
    rows = pd.DataFrame({key: _joined(frame, getattr(columns, key)) for key in KEYS}, index=frame.index)
    rest = columns.others(frame)
    whole, parts = (None, list(columns.score)) if columns.score else _mark_columns(frame[rest], rows, scales, source)
    marks = [whole] if whole and columns.criterion else [whole, *parts] if whole else parts
    if (count := len(frame) * len(marks)) > MAX_RATINGS:
        raise InputError(f"{source} has {count:,} ratings; the limit is {MAX_RATINGS:,}. Audit it in parts.")
    rows = rows.assign(**_factors(frame[[*(name for name in rest if name not in marks), *columns.item[1:]]], notes))

    graded = [name for name in marks if grades_of(frame[name], scales)]
    if grades := grades_of(pd.concat(frame[name] for name in graded), scales) if graded else None:
        notes.append(f"Grades count as points: {', '.join(f'{name} is {x:.3g}' for name, x in grades.grades.items())}.")
    named = {}
    for name in marks:
        scored = rows.assign(score=to_points(frame[name], grades if name in graded else None, source, "--scale").array)
        if not columns.criterion:
            named[name] = scored
            continue
        for criterion, own in scored.groupby(_joined(frame, columns.criterion), sort=False):
            named[f"{criterion} {name}".strip() if len(marks) > 1 else str(criterion) or name] = own
    if len(named) > MAX_CRITERIA:
        raise InputError(f"{source} has {len(named):,} criteria; the limit is {MAX_CRITERIA}. Audit it in parts.")
    named = _with_marks_only(named, scale, source, notes)
    if whole in named or len(named) == 1:
        return Table(named.pop(whole if whole in named else next(iter(named))), named, grades or scale, notes)
    notes.append(f"The criteria are taken to be {listed(list(named))}. If not, name them with --score.")
    return Table(_pooled(named, notes), named, grades or scale, notes)


def _joined(frame: pd.DataFrame, names: Sequence[str]) -> ExtensionArray | str:
    return reduce(lambda first, second: first + " / " + second, (frame[name].array for name in names)) if names else ""


def _mark_columns(
    frame: pd.DataFrame, rows: pd.DataFrame, scales: list[Scale], source: str
) -> tuple[str | None, list[str]]:
    """The overall score's column, if any, and the criteria's."""
    scores = headers.columns_for("score", frame)
    # A `grade` or a `level` may be the pupil's.
    sure = [name for name in scores if not headers.names_background(name)]
    marks = {
        name: found for name in frame if name not in sure and (found := typical_marks(frame[name], scales)) is not None
    }
    own = [name for name in marks if headers.names_a_criterion(name) or _is_judgement(frame[name], rows)]
    whole = next((name for name in scores if name in sure or name in own), None if own else next(iter(scores), None))
    if not whole and not own:
        raise InputError(f"{source} has no column of marks. Name it with --score; there are {listed(list(frame), 20)}.")
    if whole and own and (overall := typical_marks(frame[whole], scales)) is not None:
        top = 2 * max(np.quantile(overall, 0.95), 1)  # a number such as the words spoken is on a scale of its own
        own = [name for name in own if headers.names_marks(name) or np.quantile(marks[name], 0.9) <= top]
    parts = [name for name in own if name != whole and not headers.names_a_summary(name)]
    return whole, parts if whole or parts else own[:1]


def _is_judgement(cells: pd.Series, rows: pd.DataFrame) -> bool:
    """Does it differ between an item's assessors, and from item to item for an assessor?"""
    if headers.names_an_occasion(cells.name) or (cells.is_unique and len(cells) > MAX_NAMES_AS_LEVELS):
        return False
    given = rows.assign(value=cells.array)[is_mark(cells).to_numpy()]
    repeats = given.duplicated(["speaker", "item"]).sum()
    differing = repeats - given.duplicated(["speaker", "item", "value"]).sum()
    is_personal = differing > MAX_SLIPS * repeats if repeats else not headers.names_background(cells.name)
    return bool(is_personal and given.groupby("assessor")["value"].nunique().max() > 1)


def _factors(frame: pd.DataFrame, notes: list[str]) -> dict[str, ExtensionArray]:
    ids = [*headers.columns_for("item", frame), *headers.columns_for("speaker", frame)]
    if unused := [name for name in ids if frame[name].nunique() > MAX_NAMES_AS_LEVELS]:
        notes.append(f"These columns look like names or ids, and are not tested: {listed(unused)}.")
    # Items sorted by their own result would make any assessor who had a say in it look biased.
    if results := [name for name in frame if _is_result(frame[name])]:
        notes.append(f"These columns look like results, and are not tested: {listed(results)}.")
    times = {name: role for role in TIME_COLUMNS for name in headers.columns_for(role, frame)[:1]}
    names = {name: times.get(name, name.lower()) for name in frame if name not in (*unused, *results, UNNAMED)}
    reserved = *KEYS, "score", "criterion"
    return {f"{new} column" if new in reserved else new: frame[name].array for name, new in names.items()}


def _is_result(cells: pd.Series) -> bool:
    name = cells.name.removesuffix(" (all)")
    is_score = bool(headers.columns_for("score", [name])) and not headers.names_background(name)
    return is_score or headers.names_a_summary(name) or (name.lower() == "grade" and grades_of(cells) is not None)


def _with_marks_only(
    named: dict[str, pd.DataFrame], scale: Scale | None, source: str, notes: list[str]
) -> dict[str, pd.DataFrame]:
    """Without rows that have no mark, or one that is off the scale. The best mark becomes the highest."""
    kept, empty, off = {}, [], []
    for name, rows in named.items():
        score = rows["score"].to_numpy()
        is_off = np.isfinite(score) & ~scale.holds(score) if scale and not scale.grades else strays(score)
        empty += list(rows.index[np.isnan(score)])
        off += [f"{mark:g} on line {line}" for line, mark in rows["score"][is_off].items()]
        if len(rows := rows[~np.isnan(score) & ~is_off]):
            kept[name] = rows.assign(score=scale.upright(rows["score"])) if scale else rows
        for key in ("item", "assessor"):
            if (blank := rows[key] == "").any():
                raise InputError(
                    f"{source}, line {blank.idxmax()}: a score has no {key}. Fill it in, or remove the row."
                )
    if not kept:
        raise InputError(
            f"{source} holds no scores{f' from {scale}' if scale else ''}. Name their column with --score."
        )
    if empty:
        notes.append(f"Ratings with no score are left out: {len(empty):,}, the first on line {min(empty)}.")
    if off:
        notes.append(
            f"Marks off the scale are left out: {listed(off, 30)}. Correct them or, if they are right, give --scale."
        )
    if scale and scale.best < scale.worst:
        notes.append(f"The scale is turned round, so that higher is better: {scale.best:g} counts as {scale.worst:g}.")
    return kept


def _pooled(named: dict[str, pd.DataFrame], notes: list[str]) -> pd.DataFrame:
    """All the criteria together. One on a much longer or shorter scale than most is brought to theirs."""
    tops = pd.Series({name: rows["score"].abs().max() for name, rows in named.items()})
    stretch = (tops.quantile(0.5, interpolation="higher") / tops[tops > 0]).reindex(tops.index)
    stretch = stretch.where((stretch > 2) | (stretch < 0.5), 1)
    if len(stretched := stretch.index[stretch != 1]):
        notes.append(
            f"Where criteria are taken together, these are brought to the others' scale: {listed(list(stretched))}."
        )
    parts = [rows.assign(criterion=name, score=rows["score"] * stretch[name]) for name, rows in named.items()]
    return pd.concat(parts)
