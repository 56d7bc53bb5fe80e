"""Tables in an xlsx workbook. Text is always written as text, whatever it looks like."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import xlsxwriter

from earmark.io.files import write_bytes

Cell = str | float | date | None

# With quote_prefix, a name such as =SUM(A1) stays text even after its cell is edited.
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"align": "left", "indent": 1, "text_wrap": True, "quote_prefix": True},
    "count": {"num_format": "0"},
    "score": {"num_format": "0.0"},
    "change": {"num_format": "+0.0;-0.0;0.0"},
    "share": {"num_format": "0%"},
    "date": {"num_format": "yyyy-mm-dd"},
}
_CELL = {"align": "center", "valign": "top"}
_HEADER = {"bold": True, "text_wrap": True, "bg_color": "#e8eef5", "bottom": 1, "valign": "bottom"}
_TITLE = {"bold": True, "font_size": 14, "font_color": "#1f5f9e"}
_LINE_POINTS, _MOST_LINES = 15, 6
_MARGIN = 2  # characters, for the indent
_PROPERTIES = "docProps/core.xml"


class Column(NamedTuple):
    heading: str | date
    style: str = "text"
    width: int = 12  # in characters


class Sheet:
    """Written from the top down."""

    def __init__(self, book: xlsxwriter.Workbook, name: str) -> None:
        self.book, self.cells, self.row = book, book.add_worksheet(name), 0
        self._styles = {name: book.add_format(_CELL | style) for name, style in _STYLES.items()}
        self._text_header = book.add_format(_STYLES["text"] | _HEADER)
        self._other_header = book.add_format(_CELL | _STYLES["date"] | _HEADER | {"quote_prefix": True})
        self.cells.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)

    def set_widths(self, columns: Sequence[Column]) -> None:
        for place, column in enumerate(columns):
            self.cells.set_column(place, place, column.width + _MARGIN)

    def lone_table(self, columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> None:
        """One that has the sheet to itself, so that it can be sorted, filtered and read by a program."""
        self.set_widths(columns)
        self.table(columns, rows)
        self.cells.autofilter(0, 0, self.row - 1, len(columns) - 1)
        self.cells.freeze_panes(1, 1)
        self.cells.repeat_rows(0)

    def table(self, columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> None:
        headers = [self._text_header if column.style == "text" else self._other_header for column in columns]
        self._add_row([column.heading for column in columns], columns, headers)
        self.rows(columns, rows)

    def rows(self, columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> None:
        for row in rows:
            self._add_row(row, columns, [self._styles[column.style] for column in columns])

    def title(self, text: str) -> None:
        """With an empty row above it, unless it is the first."""
        self.row += bool(self.row)
        self.cells.write_string(self.row, 0, text, self.book.add_format(_TITLE))
        self.row += 1

    def paragraph(self, text: str, across: Sequence[Column]) -> None:
        self.cells.merge_range(self.row, 0, self.row, len(across) - 1, "", self._styles["text"])
        self._add_row([text], [Column("", width=sum(column.width for column in across))], [self._styles["text"]])

    def _add_row(self, row: Sequence[Cell], columns: Sequence[Column], formats: Sequence[Any]) -> None:
        lines = 1
        for place, (cell, column, style) in enumerate(zip(row, columns, formats, strict=True)):
            if isinstance(cell, date):
                self.cells.write_datetime(self.row, place, cell, style)
            elif isinstance(cell, int | float):
                self.cells.write_number(self.row, place, round(cell, 3), style)
            elif cell:
                self.cells.write_string(self.row, place, cell, style)
                lines = max(lines, _lines(cell, column.width))
        self.cells.set_row(self.row, _LINE_POINTS * min(lines, _MOST_LINES))  # or a passage would fill the screen
        self.row += 1


@contextmanager
def workbook(path: Path) -> Iterator[xlsxwriter.Workbook]:
    """Its properties are stored uncompressed near its start, where `io.files.WORKBOOK` knows them.

    A spreadsheet program compresses them when it saves, so a workbook that a teacher has added to is not replaced.
    """
    with xlsxwriter.Workbook(written := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"author": "earmark"})
        yield book
    with ZipFile(written) as parts, ZipFile(marked := io.BytesIO(), "w") as archive:
        first = parts.namelist()[0]  # by which other programs know the format
        for name in dict.fromkeys([first, _PROPERTIES, *parts.namelist()]):
            archive.writestr(name, parts.read(name), ZIP_STORED if name == _PROPERTIES else ZIP_DEFLATED)
    write_bytes(path, marked.getvalue())


def _lines(text: str, width: int) -> int:
    """Roughly, once it is wrapped."""
    return len(re.findall(rf"\S.{{0,{width - 1}}}(?=\s|$)|\S{{{width}}}", text[: width * _MOST_LINES]))
