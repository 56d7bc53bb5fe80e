"""The one reader and writer of users' tables: CSV, TSV and xlsx, as spreadsheets and people save them."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from earmark.corpus.table_rows import Row, column_name, text_rows, workbook_rows
from earmark.errors import InputError
from earmark.io.files import write_text

MAX_TEXT_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 100_000_000
NO_VALUE = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"})
_NOT_A_DATE = "is not a date. Write dates as 2024-01-31."


def read_table(path: Path, required: Sequence[str], free_form: bool = False) -> pd.DataFrame:
    """Stripped strings under lower-case column names, indexed by line number. An empty cell is "".

    The header is the first row that holds every `required` name, where "a or b" accepts either. Rows above it,
    blank rows and repeats of it are passed over. A `free_form` table may have people's names for columns, so they
    keep their spelling; and if no row holds the `required` names, its header is the first full row.
    """
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    try:
        if path.stat().st_size > (limit := MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES):
            raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB. Split it into smaller tables.")
        rows = (workbook_rows if is_workbook else text_rows)(path, required, free_form)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV, TSV or xlsx file.") from error
    return _frame(path, rows, free_form)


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
    cells.update(_with_year_first(column, cells, path))
    times = pd.to_datetime(cells, format="mixed", utc=True, errors="coerce").dt.tz_localize(None)
    _refuse(column, ~times.dt.year.gt(1000), path, _NOT_A_DATE)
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


def _with_year_first(column: pd.Series, cells: pd.Series, path: Path | str) -> pd.Series:
    """Those of `cells` that are like 31/01/24, rewritten in the one order that suits them all."""
    parts = cells.str.extract(r"^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d?)(?!\d)\.?(.*)").dropna()
    first, mark, second, third, time = (parts[index] for index in parts)
    orders = [(third, second, first), (first, second, third)] + [(third, first, second)] * (not mark.eq(".").any())
    readings = []
    for year, month, day in orders:
        year = year.mask(year.str.len() == 2, year.lt("69").map({True: "20", False: "19"}).astype(str) + year)
        dates = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
        readings.append(pd.to_datetime(dates, format="%Y-%m-%d", errors="coerce"))
    is_date = pd.concat(readings, axis="columns").notna().any(axis="columns")
    _refuse(column, ~is_date, path, _NOT_A_DATE)
    possible = [dates for dates in readings if dates.notna().all()]
    # Days taken for years scatter a term's dates over decades.
    spans = [dates.dt.year.max() - dates.dt.year.min() for dates in possible]
    likely = [dates for dates, span in zip(possible, spans, strict=True) if not span > min(spans) + 1]
    unclear = pd.concat(likely, axis="columns").nunique(axis="columns") > 1 if likely else is_date
    _refuse(column, unclear, path, "is ambiguous: the day, month or year could be first. Write dates as 2024-01-31.")
    return likely[0].dt.strftime("%Y-%m-%d").astype(str) + time


def _frame(path: Path, rows: list[Row], keep_spelling: bool) -> pd.DataFrame:
    header_line, header = rows[0]
    width = max(position for position, name in enumerate(header, 1) if name)
    names = [column_name(name) for name in header[:width]]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path}, line {header_line}: two columns are named {repeated[0]!r}. Rename or remove one.")
    if keep_spelling:
        names = [" ".join(name.split()) for name in header[:width]]
    body = [(line, cells) for line, cells in rows[1:] if any(cells) and cells != header]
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
