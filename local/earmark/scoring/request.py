"""A recording with any text that it should be of, and lists of them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.corpus.table_rows import TEXT_COLUMNS
from earmark.errors import InputError, NoColumnError
from earmark.io.audio import Source, name_of, with_rate

if TYPE_CHECKING:
    import pandas as pd

_PEOPLE = ("speaker", "pupil", "student", "learner", "candidate")
_SURNAMES = ("surname", "last name", "family name")
_HEADERS = {  # of two in one table, the earlier is used
    "audio": ("audio", "recording", "file", "filename", "file name", "file_name", "audio file", "path", "clip", "wav"),
    "text": TEXT_COLUMNS,
    "speaker": (
        *_PEOPLE,
        *(f"{person}{ending}" for ending in (" name", "_name", "'s name") for person in _PEOPLE),
        *("full name", "name", "first name", "given name", "forename", *_SURNAMES),
        *(f"{person}{ending}" for ending in (" id", "_id") for person in _PEOPLE),
    ),
    "date": ("date", "date recorded", "recording date", "recorded", "recorded on"),
    "phones": ("phones",),
    "id": ("id",),
}
REQUIRED_COLUMNS = [" or ".join(_HEADERS[field]) for field in ("audio", "text")]


@dataclass(frozen=True)
class Request:
    audio: Source
    text: str | None = None  # None has the words recognised
    phones: str | None = None  # fixes the pronunciation: "AY1 | TH IH1 NG K"
    id: str | None = None  # by default the file's name, without its extension
    _: KW_ONLY
    sample_rate: int | None = None  # of an array
    speaker: str | None = None
    date: str | None = None

    @property
    def name(self) -> str:
        return self.id or Path(name_of(self.audio)).stem

    @property
    def source(self) -> Source:
        return with_rate(self.audio, self.sample_rate)


def read_requests(table: Path, notes: list[str] | None = None, *, transcribe: bool = False) -> list[Request]:
    """A row with no text is free speech if `transcribe` says so, or if no column at all could hold a text.

    `notes` is told why the dates could not be read, if they could not.
    """
    from earmark.corpus.tables import read_table  # pandas is slow to import, and one clip does not need it

    try:
        frame = read_table(table, REQUIRED_COLUMNS)
    except NoColumnError as error:
        frame = read_table(table, REQUIRED_COLUMNS[:1])
        if not transcribe and set(frame).difference(*_HEADERS.values()):
            raise InputError(f"{error} If these recordings have no text, score them with --transcribe.") from error
        frame, transcribe = frame.assign(text=""), True
    requests = requests_of(frame, table, notes)
    return [replace(request, text=request.text or None) for request in requests] if transcribe else requests


def requests_of(frame: pd.DataFrame, table: Path, notes: list[str] | None = None) -> list[Request]:
    from earmark.corpus.tables import NO_VALUE, to_dates

    if frame.empty:
        raise InputError(f"{table} has a header but no rows. Add a row for each recording.")
    columns = {field: frame[name] for field, names in _HEADERS.items() for name in reversed(names) if name in frame}
    surname = next((name for name in _SURNAMES if name in frame), None)
    if surname and columns["speaker"].name not in ("full name", *_SURNAMES):  # or two Anns would be one pupil
        pairs = zip(columns["speaker"], frame[surname], strict=True)
        columns["speaker"] = [name if name.endswith(f" {last}") else f"{name} {last}".strip() for name, last in pairs]
    if "date" in columns:
        dates = columns["date"] = columns["date"].mask(columns["date"].str.lower().isin(NO_VALUE), "")
        try:
            columns["date"] = to_dates(dates, table).dt.strftime("%Y-%m-%d").fillna("")
        except InputError as error:  # no score depends on them, so such as "week 1" stay as they were typed
            if notes is not None:
                notes.append(f"The dates are shown as they were typed. {error}")
    paths = [_locate(cell, table, line) for line, cell in columns.pop("audio").items()]
    names, requests = _distinct_names(paths), []
    for path, text, *cells in zip(paths, columns.pop("text"), *columns.values(), strict=True):
        given: dict[str, Any] = {field: cell for field, cell in zip(columns, cells, strict=True) if cell}
        requests.append(Request(path, text, id=given.pop("id", names.get(path)), **given))
    return requests


def _locate(cell: str, table: Path, line: int) -> Path:
    """A relative path starts at the table's folder, or failing that at the current one."""
    written = cell or f"(the empty audio cell on line {line})"
    places = [folder / path for path in (written.replace("\\", "/"), written) for folder in (table.parent, Path())]
    return next(filter(os.path.isfile, places), places[0])


def _distinct_names(paths: Sequence[Path]) -> dict[Path, str]:
    """For files that share a name, as much of the path as tells them apart: ann/1 and bo/1."""
    namesakes = defaultdict(set)
    names: dict[Path, str] = {}
    for path in paths:
        namesakes[path.stem.casefold()].add(path)
    for group in (group for group in namesakes.values() if len(group) > 1):
        levels = zip(*(path.absolute().parent.parts for path in group), strict=False)
        shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
        tails = {path: "/".join(path.absolute().parts[shared:]) for path in group}
        stems = {path: tail.removesuffix(path.suffix) for path, tail in tails.items()}
        names |= stems if len(set(stems.values())) == len(group) else tails
    return names
