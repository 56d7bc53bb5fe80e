"""From a user's sheet to one row for each rating, with its mark in points."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark.audit.columns import Columns, by_assessor, listed
from earmark.audit.design import KEYS
from earmark.audit.factors import TIME_COLUMNS
from earmark.corpus import headers
from earmark.corpus.layouts import typical_marks
from earmark.corpus.scales import Scale, grades_of, strays, to_points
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
    notes: list[str] = []
    scales = [scale] if scale else []
    sheet = (sheet if sheet.index.is_unique else sheet.reset_index(drop=True)).rename(columns=str)
    if sheet.empty:
        raise InputError(f"{source} holds no scores. It needs a row of marks under its header.")
    frame, columns = by_assessor(sheet.astype("string").fillna("").astype(str), given, scales, source, notes)
    rows = _identified(frame, columns)
    rest = [name for name in frame if not any(name in names for names in vars(columns).values())]
    whole, parts = (None, list(columns.score)) if columns.score else _mark_columns(frame[rest], rows, scales, source)
    marks = [whole, *parts] if whole else parts
    if len(frame) * len(marks) > MAX_RATINGS:
        raise InputError(
            f"{source} has {len(frame) * len(marks):,} ratings; the limit is {MAX_RATINGS:,}. Audit it in parts."
        )

    tasks = [name for name in columns.item if name in headers.columns_for("task", frame) and len(columns.item) > 1]
    rows = rows.assign(**_factors(frame[[name for name in rest if name not in marks] + tasks], notes))
    grades = {name: grades_of(frame[name], scales) for name in marks}
    shared = grades_of(pd.concat([frame[name] for name in marks if grades[name]] or [frame[marks[0]]]), scales)
    named = {}
    for name in marks:
        scored = rows.assign(score=to_points(frame[name], grades[name] and shared, source, "--scale").to_numpy())
        for criterion, own in (
            scored.groupby(frame[columns.criterion[0]].to_numpy(), sort=False) if columns.criterion else [("", scored)]
        ):
            named[" ".join([str(criterion), name] if criterion and len(marks) > 1 else [str(criterion) or name])] = own
    if len(named) > MAX_CRITERIA:
        raise InputError(
            f"{source} has {len(named):,} criteria; the limit is {MAX_CRITERIA}. Choose some with --score."
        )
    named = _with_marks_only(named, scale, source, notes)
    if shared:
        notes.append(f"Grades count as points: {', '.join(f'{name} is {x:.3g}' for name, x in shared.grades.items())}.")
    if whole not in named and len(named) > 1:
        notes.append(f"The criteria are taken to be {listed(list(named))}. If not, name them with --score.")
        return Table(_pooled(named, notes), named, shared or scale, notes)
    return Table(named.pop(whole if whole in named else next(iter(named))), named, shared or scale, notes)


def _identified(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    def joined(names: list[str]) -> pd.Series | str:
        first, *others = (frame[name] for name in names) if names else [""]
        return first.str.cat([other.to_numpy() for other in others], sep=" / ") if others else first

    return pd.DataFrame({key: joined(getattr(columns, key)) for key in KEYS}, index=frame.index)


def _mark_columns(
    frame: pd.DataFrame, rows: pd.DataFrame, scales: list[Scale], source: str
) -> tuple[str | None, list[str]]:
    """The overall score's column, if any, and the criteria's: marks that differ between an item's assessors."""
    if "score" in frame and not rows.duplicated(["speaker", "item"]).any():
        return "score", []
    item, assessor = rows.groupby(["speaker", "item"]).ngroup().to_numpy(), rows["assessor"].to_numpy()
    scores = headers.columns_for("score", frame)
    marks = {name: own for name in frame if (own := typical_marks(frame[name], scales)) is not None}

    def is_own_mark(name: str) -> bool:
        values = pd.Series(pd.factorize(frame[name])[0])
        if headers.names_a_criterion(name) or (name in scores and not headers.names_background(name)):
            return True
        if (headers.names_background(name) and name not in scores) or (values.is_unique and len(values) > 20):
            return False
        differs = values.ne(values.groupby(item).transform("first")).any() or len(set(item)) == len(item)
        return bool(differs and values.ne(values.groupby(assessor).transform("first")).any())

    own = [name for name in marks if is_own_mark(name)]
    whole = next(
        (name for name in scores if name in own or name.casefold() == "score"),
        None if own else next(iter(scores), None),
    )
    if not whole and not own:
        raise InputError(f"{source} has no column of marks. Name it with --score; there are {listed(list(frame), 20)}.")
    if whole and whole in marks:  # beside a score, a number such as the seconds taken is on a scale of its own
        top = max(np.quantile(marks[whole], 0.95), 1)
        own = [name for name in own if headers.names_marks(name) or np.quantile(marks[name], 0.9) <= 2 * top]
    return whole, [name for name in own if name != whole and not headers.names_a_summary(name)] or own[: not whole]


def _factors(frame: pd.DataFrame, notes: list[str]) -> dict[str, np.ndarray]:
    ids = [*headers.columns_for("item", frame), *headers.columns_for("speaker", frame), "column 1"]
    unused = [name for name in frame if name in ids and frame[name].nunique() > MAX_NAMES_AS_LEVELS]
    if named := [name for name in unused if name != "column 1"]:
        notes.append(f"These columns look like names or ids, and are not tested: {listed(named)}.")
    times = {name: role for role in TIME_COLUMNS for name in headers.columns_for(role, frame)[:1]}
    names = {name: times.get(name, name.lower()) for name in frame if name not in unused}
    return {
        f"{new} column" if new in (*KEYS, "score", "criterion") else new: frame[name].array
        for name, new in names.items()
    }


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
