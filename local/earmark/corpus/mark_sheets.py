"""A user's table of recordings and marks, under earmark's names for its columns and with a row for each assessor."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from earmark.console import log
from earmark.corpus import headers, layouts
from earmark.corpus.marks import COLUMNS, PLACES
from earmark.corpus.scales import Scale, is_mark
from earmark.corpus.table_rows import TEXT_COLUMNS
from earmark.corpus.tables import read_table
from earmark.errors import InputError

FIELDS = ("id", "audio", "text", "speaker", "split", "phones")
_OTHER_NAMES = {
    "audio": ("recording", "file", "filename", "file_name", "audio_file", "path", "clip", "wav"),
    "text": TEXT_COLUMNS,
    "id": ("item",),
    "prosody": ("prosodic",),
}
KNOWN = (*FIELDS, *COLUMNS, *PLACES, "assessor")
_KEYS = " or ".join(["audio", "id", "speaker", "item", *_OTHER_NAMES["audio"]])


def read_sheet(table: Path, scales: Sequence[Scale] = ()) -> pd.DataFrame:
    """Any layout that the audit reads. Rows are indexed by their line, which several may share."""
    frame = read_table(table, [_KEYS], free_form=True)
    if (markings := layouts.stack_markings(frame, table)) is not None:
        frame = markings
    frame = _renamed(frame)
    unknown = [name for name in frame if name not in KNOWN]
    if "id" not in frame and "audio" not in frame:
        if "assessor" in frame and "speaker" not in frame:
            frame = _with_lists_named(layouts.stack_rows(frame, "assessor", unknown).rename(columns={"item": "id"}))
        elif "speaker" not in frame:
            raise InputError(f"{table} has no column named audio, id or speaker. Add one, or move the file away.")
    elif "assessor" not in frame and (columns := _assessors_columns(frame, unknown, scales)):
        log(f"{table}: these columns are taken to be assessors' marks, and no others are used: {', '.join(columns)}.")
        frame = layouts.stack_columns(frame.drop(columns=list(frame.filter(COLUMNS))), columns, table)
        frame = _with_lists_named(_renamed(frame))
    frame = _by_criterion(frame.rename(columns=_plain), table)
    if "audio" in frame:
        frame["audio"] = frame["audio"].str.replace("\\", "/")  # as Windows writes paths
    if "assessor" in frame and not any(column in frame for column in COLUMNS):
        raise InputError(f"{table} names assessors, but has no column of marks. Name one of {', '.join(COLUMNS)}.")
    return frame


def _plain(header: str) -> str:
    return header.lower().replace(" ", "_")


def _renamed(frame: pd.DataFrame) -> pd.DataFrame:
    """Other columns keep their spelling, for they may be assessors' names."""
    names = {column: _plain(column) for column in frame if _plain(column) in KNOWN}

    def take(name: str, candidates: Sequence[str]) -> None:
        if name not in names.values() and (free := [column for column in candidates if column not in names]):
            names[free[0]] = name

    for name, others in _OTHER_NAMES.items():
        take(name, [column for other in others for column in frame if _plain(column) == other])
    take("speaker", headers.columns_for("speaker", frame))
    scores = headers.columns_for("score", frame)
    if "total" not in names.values():
        take("score", [column for column in scores if not headers.names_background(column)])
    # Where there are no other marks, a teacher and a grade may only be the pupil's.
    is_rated = not set(COLUMNS).isdisjoint(names.values())
    take("assessor", [x for x in headers.columns_for("assessor", frame) if is_rated or x.lower() != "teacher"])
    if not is_rated and "assessor" in names.values():
        take("score", scores)
    return frame.rename(columns=names)


def _assessors_columns(frame: pd.DataFrame, unknown: list[str], scales: Sequence[Scale]) -> list[str]:
    """Unless their headers say that they are assessors', numbers may describe the speaker or the recording."""
    found = layouts.assessors_columns(frame, unknown, scales)
    if named := list(filter(headers.names_an_assessor, found)):
        return found if len(found) > len(named) > 1 else named
    if found and any(
        column in frame for column in COLUMNS
    ):  # beside marks, they are assessors' only if the marks are their mean
        numbers = frame.apply(pd.to_numeric, errors="coerce")
        distance = numbers.filter(COLUMNS).sub(numbers[found].mean(axis="columns"), axis="index").abs()
        found = found if distance.max().max() <= 0.5 else []
    if "speaker" in frame and frame["speaker"].duplicated().any():
        varies = frame.groupby("speaker")[found].nunique().gt(1).any().any()
        found = found if varies else []
    are_lists = any(frame[name].str.contains(r"[\s|]").any() for name in found)
    return found if len(found) > 1 or are_lists else []


def _with_lists_named(frame: pd.DataFrame) -> pd.DataFrame:
    """An assessor's cell may hold a mark for each word or, parted by bars, for each phone."""
    cells = frame.get("score", pd.Series(dtype=str))
    name = "phone_scores" if cells.str.contains("|", regex=False).any() else "word_scores"
    return frame.rename(columns={"score": name}) if cells.str.contains(r"\d[\s|]+[-\d]").any() else frame


def _by_criterion(frame: pd.DataFrame, table: Path) -> pd.DataFrame:
    """A `criterion` column says which of earmark's aspects each `score` is for."""
    if "score" not in frame or not (columns := [name for name in ("criterion", "aspect") if name in frame]):
        return frame
    aspects = frame[columns[0]].map(_plain).replace({"prosodic": "prosody", "overall": "total", "": "total"})
    if len(unknown := aspects[~aspects.isin(COLUMNS) & is_mark(frame["score"])]):
        raise InputError(
            f"{table}, line {unknown.index[0]}: earmark does not score {unknown.iloc[0]!r}. "
            f"Remove those rows, or name one of {', '.join(COLUMNS)}."
        )
    marks = {name: frame["score"].where(aspects == name, "") for name in aspects.unique() if name in COLUMNS}
    return frame.drop(columns=["score", columns[0]]).assign(**marks)
