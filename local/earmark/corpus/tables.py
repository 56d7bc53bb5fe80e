"""The one reader and writer of users' tables: CSV, TSV and xlsx, as spreadsheets and people save them."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from earmark.errors import InputError
from earmark.io.files import write_text

MAX_TEXT_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 100_000_000
HEADER_WITHIN_LINES = 50
SEPARATORS = "\t,;|"
NO_VALUE = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"})

Row = tuple[int, tuple[str, ...]]  # (line number, stripped cells)


def read_table(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """Stripped strings under lower-case column names, indexed by line number. An empty cell is "".

    The header is the first row that holds every `required` name, where "a or b" accepts either. Rows above it and
    blank rows are passed over.
    """
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    try:
        if path.stat().st_size > (limit := MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES):
            raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB. Split it into smaller tables.")
        rows = _workbook_rows(path, required) if is_workbook else _text_rows(path, required)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV, TSV or xlsx file.") from error
    return _frame(path, rows)


def to_numbers(column: pd.Series, path: Path | str) -> pd.Series:
    """A column of `read_table` as floats, NaN where empty. Reads decimal commas, and refuses an ambiguous 1,234."""
    cells = _distinct_values(column).str.replace("−", "-")
    maybe_thousands = cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    has_comma = cells.str.contains(",")
    decimal_commas = (has_comma & ~maybe_thousands).any()
    ambiguous = maybe_thousands & (has_comma != decimal_commas)
    _refuse(column, ambiguous, path, "could be thousands or a decimal. Use decimal points and no thousands separator.")
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    _refuse(column, ~numbers.abs().lt(float("inf")), path, "is not a number. Correct it, or leave the cell empty.")
    return column.map(numbers).astype(float)


def to_dates(column: pd.Series, path: Path | str) -> pd.Series:
    """A column of `read_table` as times, NaT where empty. Refuses 01/02/2024 unless another row settles the order."""
    cells = _distinct_values(column)
    parts = cells.str.extract(r"^(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?\d{2}")
    first, second = parts[0].astype(float), parts[2].astype(float)
    day_first, month_first = ((first > 12) | (parts[1] == ".")).any(), (second > 12).any()
    if day_first == month_first:
        unclear = first.notna() & (first != second)
        _refuse(column, unclear, path, "could have the day or the month first. Write dates as 2024-01-31.")
    dates = {
        cell: pd.to_datetime(cell, dayfirst=bool(day_first and year_last), utc=True, errors="coerce")
        for cell, year_last in first.notna().items()
        if year_last
    }
    parsed = pd.to_datetime(cells.where(first.isna()), format="mixed", utc=True, errors="coerce").to_dict() | dates
    times = pd.to_datetime(pd.Series(parsed, index=cells.index, dtype=object), utc=True).dt.tz_localize(None)
    _refuse(column, ~times.dt.year.gt(1000), path, "is not a date. Write dates as 2024-01-31.")
    return times.reindex(column).set_axis(column.index).rename(column.name)


def write_table(path: Path, frame: pd.DataFrame) -> None:
    """Write TSV if the name ends in .tsv, else CSV."""
    write_text(path, table_text(frame, "\t" if path.suffix.lower() == ".tsv" else ","))


def table_text(frame: pd.DataFrame, separator: str, header: bool = True) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = safe[name].map(_as_text)
    return safe.to_csv(sep=separator, index=False, header=header, lineterminator="\n")


def read_own_table(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A TSV from `write_table`. The `text` columns stay text, even where an assessor is called "1" or "NA"."""
    return pd.read_csv(
        path, sep="\t", converters=dict.fromkeys(text, lambda cell: re.sub(r"^'(?=\s*[-=+@])", "", cell))
    )


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _distinct_values(column: pd.Series) -> pd.Series:
    values = [cell for cell in column.unique() if cell.lower() not in NO_VALUE]
    return pd.Series(values, index=values, dtype=str)


def _refuse(column: pd.Series, bad_values: pd.Series, path: Path | str, complaint: str) -> None:
    if bad_values.any():
        value = bad_values.idxmax()
        raise InputError(f"{path}, line {(column == value).idxmax()}: {column.name} {value!r} {complaint}")


def _stripped(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, map(str.strip, cells)))  # a million ratings repeat a few strings


def _missing(cells: Sequence[str], required: Sequence[str]) -> list[str]:
    names = {cell.lower() for cell in cells}
    return [name for name in required if names.isdisjoint(name.split(" or "))]


def _find_header(path: Path, candidates: Sequence[Row], required: Sequence[str]) -> int:
    """The position of the header among `candidates`."""
    if not any(any(cells) for _, cells in candidates):
        raise InputError(f"{path} is empty. It needs a header row with the columns {', '.join(required)}.")
    ranks = [(len(_missing(cells, required)), not any(cells), line, -len(cells)) for line, cells in candidates]
    best = ranks.index(min(ranks))
    line, cells = candidates[best]
    if missing := _missing(cells, required):
        raise InputError(
            f"{path} has no column named {', '.join(missing)}: line {line} has {str(list(cells))[:200]}. "
            f"It needs a header row with the columns {', '.join(required)}."
        )
    return best


def _text_rows(path: Path, required: Sequence[str]) -> list[Row]:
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
    start, which = divmod(_find_header(path, candidates, required), len(SEPARATORS))
    try:
        return list(_quoted_rows(path, lines, start, SEPARATORS[which], len(required)))
    except InputError:
        if SEPARATORS[which] != "\t":
            raise
        # Scripts write TSV with no quoting at all, so there a stray quote is part of the text.
        return [(n, _stripped(map(_unquote, line.split("\t")))) for n, line in enumerate(lines[start:], start + 1)]


def _unquote(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _quoted_rows(path: Path, lines: list[str], start: int, separator: str, least_cells: int) -> Iterator[Row]:
    reader = csv.reader(islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            end = start + reader.line_num
            if end > line and any(later.count(separator) >= least_cells - 1 for later in _later_lines(cells)):
                raise csv.Error(f"it runs on over what look like rows, to line {end}")
            yield line, _stripped(cells)
            line = end + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is unbalanced or out of place ({error}). "
            'Put the whole cell in quotes, on one line, and double any quote inside it: "say ""hello"" again".'
        ) from error


def _later_lines(cells: Sequence[str]) -> list[str]:
    return [line for cell in cells for line in cell.split("\n")[1:]]


def _workbook_rows(path: Path, required: Sequence[str]) -> list[Row]:
    try:
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except (BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is not a readable xlsx workbook. Save it again as xlsx or as CSV.") from error
    tables, complaints = {}, []
    for name, sheet in sheets.items():
        rows = [(line, _stripped(cells)) for line, cells in enumerate(sheet.fillna("").to_numpy(), 1)]
        try:
            tables[name] = rows[_find_header(path, rows[:HEADER_WITHIN_LINES], required) :]
        except InputError as complaint:
            complaints.append(complaint)
    if len(tables) > 1:
        raise InputError(f"{path} has such a table on several sheets ({', '.join(tables)}). Put all rows on one sheet.")
    if not tables:
        raise complaints[0]
    return tables.popitem()[1]


def _frame(path: Path, rows: list[Row]) -> pd.DataFrame:
    header_line, header = rows[0]
    width = max(position for position, name in enumerate(header, 1) if name)
    names = [name.lower() for name in header[:width]]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path}, line {header_line}: two columns are named {repeated[0]!r}. Rename or remove one.")
    body = [(line, cells) for line, cells in rows[1:] if any(cells)]
    for line, cells in body:
        if any(cells[width:]):
            raise InputError(
                f"{path}, line {line} has more cells than the header's {width}. "
                "Put quotes around a cell that holds the separator, or give the extra column a name."
            )
    frame = pd.DataFrame(
        [cells[:width] + ("",) * (width - len(cells)) for _, cells in body],
        index=pd.Index([line for line, _ in body], name="line", dtype=int),
        columns=[name or f"column {position}" for position, name in enumerate(names, 1)],
        dtype=str,
    )
    return frame.loc[:, [bool(name) or frame.iloc[:, position].ne("").any() for position, name in enumerate(names)]]
