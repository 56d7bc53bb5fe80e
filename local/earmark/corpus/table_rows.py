"""The rows of a user's text file or workbook, from its header on. `earmark.corpus.tables` makes a frame of them."""

import csv
import io
import re
import sys
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_low
from zipfile import BadZipFile
from zlib import error as ZlibError

from earmark.console import log
from earmark.errors import InputError, NoColumnError

HEADER_WITHIN_LINES = 50
MAX_WORKBOOK_CELLS = 50_000_000
SEPARATORS = "\t,;|"
TEXT_COLUMNS = ("text", "sentence", "transcript", "prompt", "passage")

Row = tuple[int, tuple[str, ...]]  # (line number, stripped cells)


def column_name(cell: str) -> str:
    return " ".join(cell.lower().split())


def text_rows(path: Path, required: Sequence[str], free_form: bool) -> list[Row]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.") from error
    if "\0" in text:
        raise InputError(f"{path} holds zero bytes, so it is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.")
    lines = io.StringIO(text).readlines()
    candidates = [
        (number, _stripped(next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])))
        for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1)
        for separator in SEPARATORS
    ]
    if free_form and candidates and all(_missing(cells, required) for _, cells in candidates):
        split = [candidates[first :: len(SEPARATORS)] for first in range(len(SEPARATORS))]
        required = _likely_header(max(split, key=lambda rows: median_low([len(x) for _, x in rows if x] or [0])))
    best = _find_header(path, candidates, required)
    start, separator = best // len(SEPARATORS), SEPARATORS[best % len(SEPARATORS)]
    try:
        rows = list(_quoted_rows(path, lines, start, separator, len(candidates[best][1])))
    except InputError:
        if separator != "\t":
            raise
        # Scripts write TSV with no quoting at all, so there a stray quote is part of the text.
        return [(n, _stripped(map(_unquote, line.split("\t")))) for n, line in enumerate(lines[start:], start + 1)]
    if separator in ",;":
        _refuse_split_sentences(path, rows, lines, separator)
    return rows


def workbook_rows(path: Path, required: Sequence[str], free_form: bool) -> list[Row]:
    sheets = [sheet for sheet in _read_sheets(path) if sheet.cells]
    if free_form and sheets and all(_missing(cells, required) for sheet in sheets for _, cells in sheet.top()):
        required = _likely_header(max(sheets, key=lambda sheet: sum(map(len, sheet.cells.values()))).top())
    headers, complaints = [], []
    for sheet in sheets or [_Sheet("", {}, [])]:
        try:
            top = sheet.top()
            headers.append((sheet, top[_find_header(path, top, required)]))
        except InputError as complaint:
            complaints.append(complaint)
    if not headers:
        raise complaints[0]
    if len(headers) > 1:
        names = ", ".join(sheet.name for sheet, _ in headers)
        raise InputError(f"{path} has such a table on several sheets ({names}). Put all rows on one sheet.")
    chosen, (line, header) = headers[0]
    for sheet in sheets:
        if sheet is not chosen:
            _pass_over(path, sheet, chosen.name, header)
    return chosen.table(path, line)


def _stripped(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, map(str.strip, cells)))  # a million ratings repeat a few strings


def _missing(cells: Sequence[str], required: Sequence[str]) -> list[str]:
    names = set(map(column_name, cells))
    return [name for name in required if names.isdisjoint([name, *name.split(" or ")])]


def _likely_header(rows: Sequence[Row]) -> list[str]:
    """The names in the first row that is as full as any, but perhaps for its corner."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    most = max(filled)
    full = (cells for (_, cells), n in zip(rows, filled, strict=True) if n >= most - (most > 3 or cells[:1] == ("",)))
    return [column_name(cell) for cell in next(full) if cell]


def _find_header(path: Path, candidates: Sequence[Row], required: Sequence[str]) -> int:
    """The position of the header among `candidates`."""
    needs = f"It needs a header row with the columns {', '.join(name.split(' or ')[0] for name in required)}."
    if not any(any(cells) for _, cells in candidates):
        raise InputError(f"{path} is empty. {needs}")
    ranks = [(len(_missing(cells, required)), not any(cells), line, -len(cells)) for line, cells in candidates]
    best = ranks.index(min(ranks))
    line, cells = candidates[best]
    if missing := _missing(cells, required):
        raise NoColumnError(
            f"{path} has no column named {', '.join(missing)}: line {line} has {str(list(cells))[:200]}. {needs}"
        )
    return best


def _unquote(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _quoted_rows(path: Path, lines: list[str], start: int, separator: str, width: int) -> Iterator[Row]:
    """Two stray quotes make one cell of the rows between them. Those differ from prose by their bare separators."""
    bare = re.compile(re.escape(separator) + ("" if f"{separator} " in lines[start] else r"(?! |(?<=\d,)\d{3}\b)"))
    reader = csv.reader(islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            end = start + reader.line_num
            if end > line and all(len(bare.findall(own)) >= width - 1 for own in lines[line - 1 : end] if own.strip()):
                raise csv.Error(f"it runs on over what look like rows, to line {end}")
            yield line, _stripped(cells)
            line = end + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is unbalanced or out of place ({error}). "
            'Put the whole cell in quotes, and double any quote inside it: "say ""hello"" again".'
        ) from error


def _refuse_split_sentences(path: Path, rows: list[Row], lines: list[str], separator: str) -> None:
    """A sentence's own comma has a space after it, which gives it away in a row whose other commas have none.

    The space is only padding if the next cell has one after it too, or if other rows have the same value there.
    """
    names = list(map(column_name, rows[0][1]))
    for position in (position for position, name in enumerate(names[:-1]) if name in TEXT_COLUMNS):
        pairs = [(line, cells[position : position + 2]) for line, cells in rows[1:] if any(cells[position + 1 :])]
        unspaced = {after for line, (_, after) in pairs if f"{separator}{after}" in lines[line - 1]}
        for line, (text, after) in pairs:
            sentence, written = f"{text}{separator} {after}", lines[line - 1].strip("\n" + separator)
            is_split = (
                text and after and after not in unspaced and sentence in written and f"{sentence} " not in written
            )
            if is_split and written.count(f"{separator} ") < written.count(separator):
                raise InputError(
                    f"{path}, line {line}: {sentence!r} is split between the columns {names[position]} and "
                    f"{names[position + 1]}. Put quotes around the text or, if they are two cells, remove the space."
                )


@dataclass
class _Sheet:
    """Only the cells that hold something, so that one typed a million rows down costs nothing."""

    name: str
    cells: dict[int, dict[int, str]]  # by row, then column, both from 1
    merges: list[tuple[int, int, int, int]]  # left, top, right, bottom

    def top(self) -> list[Row]:
        return [(line, tuple(cells.values())) for line, cells in islice(self.cells.items(), HEADER_WITHIN_LINES)]

    def table(self, path: Path, header_line: int) -> list[Row]:
        rows = {line: cells for line, cells in self.cells.items() if line >= header_line}
        last = max(rows[header_line])
        columns = sorted({column for cells in rows.values() for column in cells if column <= last})
        if len(rows) * len(columns) > MAX_WORKBOOK_CELLS:
            raise InputError(f"{path} has over {MAX_WORKBOOK_CELLS:,} cells. Split it into smaller tables.")
        if outside := [line for line, cells in rows.items() if max(cells) > last]:
            log(f"{path}: cells to the right of the last named column are not read, the first on line {outside[0]}.")
        lines = list(rows)
        for left, top, right, bottom in self.merges:
            if top > header_line and (value := rows.get(top, {}).get(left)):
                spanned = dict.fromkeys(_between(columns, left, right), value)
                for line in _between(lines, top, bottom):
                    if rows[line].keys() - spanned.keys():  # or else it is a caption across the table
                        rows[line] |= spanned
        return [(line, tuple(cells.get(column, "") for column in columns)) for line, cells in rows.items()]


def _between(ordered: list[int], first: int, last: int) -> list[int]:
    return ordered[bisect_left(ordered, first) : bisect_right(ordered, last)]


def _pass_over(path: Path, sheet: _Sheet, chosen: str, header: Sequence[str]) -> None:
    """Say that a sheet is not read; or refuse, if it is more of the same table under a misspelt header."""
    names = set(map(column_name, header))
    for line, cells in sheet.top():
        if len(cells) >= len(names) and len(missing := names - set(map(column_name, cells))) < len(names) / 2:
            raise InputError(
                f"{path}: the sheet {sheet.name!r} looks like the sheet {chosen!r}, but its line {line} has no column "
                f"named {', '.join(sorted(missing))}. Put all rows on one sheet, or move that sheet to another file."
            )
    log(f"{path}: the sheet {sheet.name!r} is not read, as the table is on the sheet {chosen!r}.")


def _read_sheets(path: Path) -> list[_Sheet]:
    from openpyxl import load_workbook
    from openpyxl.worksheet._reader import WorkSheetParser  # the public readers fill in every empty cell

    sheets = []
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles and the like
            book = load_workbook(file, read_only=True)
            for sheet in book.worksheets:
                formats = book.epoch, book._date_formats, book._timedelta_formats
                parser = WorkSheetParser(sheet._get_source(), sheet._shared_strings, True, *formats)
                cells = {
                    line: filled
                    for line, row in parser.parse()
                    if (filled := {cell["column"]: text for cell in row if (text := _cell_text(cell))})
                }
                merged = parser.merged_cells.mergeCell if parser.merged_cells else []
                sheets.append(_Sheet(sheet.title, cells, [merge.bounds for merge in merged]))
    except (BadZipFile, ZlibError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(f"{path} is not a readable xlsx workbook. Save it again as xlsx or as CSV.") from error
    return sheets


def _cell_text(cell: dict) -> str:
    value = cell["value"]
    if value is None or cell["data_type"] == "e":  # such as #DIV/0!
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    return sys.intern(text.removesuffix(" 00:00:00") if cell["data_type"] == "d" else text)
