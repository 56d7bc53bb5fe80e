"""A recording with the text that it should be of."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.errors import InputError
from earmark.io.audio import Source

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Request:
    audio: Source
    text: str
    phones: str | None = None  # fixes the pronunciation: "AY1 | TH IH1 NG K"
    id: str | None = None  # by default the file's name, without its extension

    @property
    def name(self) -> str:
        return self.id or ("audio" if isinstance(self.audio, np.ndarray) else Path(self.audio).stem)


def read_requests(table: Path) -> list[Request]:
    from earmark.corpus.tables import read_table  # pandas is slow to import, and one clip does not need it

    return requests_of(read_table(table, ("audio", "text")), table)


def requests_of(frame: "pd.DataFrame", table: Path) -> list[Request]:
    if frame.empty:
        raise InputError(f"{table} has a header but no rows. Add a row for each recording.")
    return [
        Request(_locate(row["audio"], table, line), row["text"], row.get("phones") or None, row.get("id") or None)
        for line, row in frame.to_dict("index").items()
    ]


def _locate(cell: str, table: Path, line: int) -> Path:
    """A relative path starts at the table's folder, or failing that at the current one."""
    path = Path(cell or f"(the empty audio cell on line {line})")
    beside = table.parent / path
    return path if os.path.isfile(path) and not os.path.isfile(beside) else beside  # noqa: PTH113 - never raises
