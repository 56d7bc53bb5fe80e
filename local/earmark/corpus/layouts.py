"""However a sheet of ratings is laid out, one row for each assessor of each item.

a column each         a row each             a column for each criterion too     first and second marking
pupil  Ann  Ben       rater  p1  p2          pupil  Ann fluency  Ann range       pupil  marker 1  mark 1  marker 2 ...
p1     3    4         Ann    3   5           p1     3            4               p1     Ann       3       Ben
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.corpus import headers
from earmark.corpus.scales import NUMBER, Scale, grades_of, is_mark
from earmark.errors import InputError

MAX_CELLS = 50_000_000
SAME_SCALE_WITHIN = 3  # times: a column whose marks reach further than this holds some other number
_SAMPLE = 2_000  # cells, by which a column is judged

Stacking = dict[str, dict[str, str]]  # for each assessor, from a column of the sheet to its name in their rows


def typical_marks(cells: pd.Series, scales: Sequence[Scale] = ()) -> np.ndarray | None:
    """Some of the column's marks, as numbers; None if it does not hold marks. A cell may hold one for each word."""
    sample = cells[is_mark(cells).to_numpy()].head(_SAMPLE)
    if grades := grades_of(sample, scales):
        points = sample.map({cell: grades.points_of(cell) for cell in sample.unique()}).astype(float)
    else:
        parts = sample.str.replace("|", " ").str.split().explode().dropna().astype(str)
        parts = parts[is_mark(parts).to_numpy()].str.rstrip("%")
        points = pd.to_numeric(parts.where(parts.str.fullmatch(NUMBER)).str.replace(",", ".").str.replace("−", "-"))
    return points.dropna().to_numpy(float) if len(points) and points.notna().mean() >= 0.8 else None


def assessors_columns(frame: pd.DataFrame, candidates: Sequence[str], scales: Sequence[Scale] = ()) -> list[str]:
    """Those of `candidates` that hold marks on one scale, and are not named as something else."""
    splits = [part for part in map(_split, candidates) if part]
    # Of "Ann total" and "Mean fluency", only the second is a summary.
    owners = {name: ((len(splits) > 1 and _split(name)) or (name,))[0] for name in candidates}
    names = [name for name, own in owners.items() if not headers.names_a_summary(own) and not _is_other(own)]
    if {"min", "max"} <= set(map(str.lower, names)):  # either alone may be someone's name
        names = [name for name in names if name.lower() not in ("min", "max")]
    numbered = [name for name in names if headers.names_an_assessor(name) and headers.slot_of(name)[0]]
    marks = {name: found for name in names if (found := typical_marks(frame[name], scales)) is not None}
    if sum(map(headers.names_an_assessor, marks)) > max(1, len(marks) / 2):
        return [name for name in marks if headers.names_an_assessor(name)]
    if not marks:  # perhaps grades that are not known, which --scale can name
        return numbered
    is_graded = {name: grades_of(frame[name], scales) is not None for name in marks}
    graded = sum(is_graded.values()) > len(marks) / 2
    tops = {name: 1 + np.quantile(abs(own), 0.75) for name, own in marks.items() if is_graded[name] == graded}
    usual = np.quantile(list(tops.values()), 0.5, method="lower")
    return [name for name, top in tops.items() if usual / SAME_SCALE_WITHIN <= top <= usual * SAME_SCALE_WITHIN]


def stack_columns(frame: pd.DataFrame, columns: Sequence[str], source: Path | str) -> pd.DataFrame:
    """Each of `columns` is an assessor's `score`, or their mark on a criterion. Rows keep their line numbers."""
    parts = {name: _split(name) for name in columns}
    shared = Counter(part[1] for part in parts.values() if part)
    stacking: Stacking = {}
    for name, part in parts.items():
        assessor, aspect = part if part and all(parts.values()) and max(shared.values()) > 1 else (name, "score")
        stacking.setdefault(assessor, {})[name] = aspect
    return _stacked(frame, stacking, source)


def stack_markings(frame: pd.DataFrame, source: Path | str) -> pd.DataFrame | None:
    """None unless the sheet has pairs of columns such as `Examiner 1` and `Mark 1`."""
    slots: Stacking = {}
    for name in frame:
        slot, rest = headers.slot_of(name)
        if slot and (rest or headers.names_an_assessor(name)):
            slots.setdefault(slot, {})[name] = rest or "assessor"
    slots = {
        slot: own
        for slot, own in slots.items()
        if "assessor" in own.values() and len(set(own.values())) == len(own) > 1
    }
    return _stacked(frame, slots, source) if len(slots) > 1 else None


def describes_items(row_name: str) -> bool:
    """As a row named `gender` does, among those named for assessors."""
    return len(headers.words_of(row_name)) == 1 and headers.names_background(row_name)


def stack_rows(frame: pd.DataFrame, assessor: str, items: Sequence[str]) -> pd.DataFrame:
    """Each of `items` is a column."""
    describes = frame[assessor].map(describes_items).astype(bool)
    rows = frame[~describes].rename(columns={assessor: "assessor"})
    stacked = rows.melt(rows.columns.difference(items), items, "item", "score", ignore_index=False)
    described = {row[assessor]: stacked["item"].map(row) for _, row in frame[describes].iterrows()}
    return stacked.assign(**described)[is_mark(stacked["score"]).to_numpy()]


def _is_other(header: str) -> bool:
    is_score = bool(headers.columns_for("score", [header])) and header != "Mark"  # who may be an assessor
    return is_score or headers.names_a_criterion(header) or headers.names_background(header)


def _split(header: str) -> tuple[str, str] | None:
    """`Ann Lee fluency`, `fluency_Ann` and `rater1_k2` into the assessor and the criterion."""
    parts = re.split(r"([\s_.:/()-]+)", header.rstrip(")"))
    cuts = [("".join(parts[:cut]), "".join(parts[cut + 1 :])) for cut in range(1, len(parts), 2)]
    pairs = [pair for first, second in cuts for pair in ((first, second), (second, first)) if all(pair)]
    numbered = [(who, what) for who, what in pairs if headers.names_an_assessor(who) and headers.slot_of(who)[0]]
    named = [(who, what) for who, what in pairs if headers.names_marks(what) and not headers.names_marks(who)]
    return min(numbered, key=lambda pair: len(pair[0]), default=min(named, key=lambda pair: len(pair[1]), default=None))


def _stacked(frame: pd.DataFrame, stacking: Stacking, source: Path | str) -> pd.DataFrame:
    if frame.size > MAX_CELLS:
        raise InputError(f"{source} has over {MAX_CELLS:,} cells. Split it into smaller tables.")
    taken = [name for own in stacking.values() for name in own]
    new = {name.casefold() for own in stacking.values() for name in own.values()} | {"assessor"}
    beside = frame.drop(columns=taken).rename(columns=lambda name: f"{name} (all)" if name.casefold() in new else name)
    parts = []
    for assessor, own in stacking.items():
        marks = frame[list(own)].rename(columns=own)
        has_any = pd.concat([is_mark(marks[name]) for name in marks if name != "assessor"], axis=1).any(axis=1)
        parts.append(beside[has_any].assign(**{"assessor": assessor} | dict(marks[has_any].items())))
    unmarked = beside.drop(np.concatenate([part.index for part in parts]))  # a recording may be listed, but not rated
    return pd.concat([*parts, unmarked]).fillna("").sort_index(kind="stable")
