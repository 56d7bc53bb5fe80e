"""The list of utterances that were left out, and why."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from earmark.corpus.tables import read_own_table, write_table
from earmark.corpus.utterance import Rejection

REJECTED = "rejected.tsv"


def write_rejections(folder: Path, rejections: Iterable[Rejection]) -> None:
    rows = sorted((rejection.id, rejection.reason) for rejection in rejections)
    write_table(folder / REJECTED, pd.DataFrame(rows, columns=["id", "reason"]))


def read_rejections(folder: Path) -> list[Rejection]:
    return [Rejection(*row) for row in read_own_table(folder / REJECTED, text=["id", "reason"]).values]
