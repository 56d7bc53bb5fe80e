"""A comparison as the paper's Tables 4 to 7 show one: a column for each character, and a row for each scorer."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from earmark.comparison.contrast import FAR
from earmark.comparison.results import CharacterResult, Comparison
from earmark.io.files import write_text

ROWS = {  # the field, and its value for a perfect match
    "Expert": ("expert_probability", 1),
    "Baseline": ("probability", 1),
    "Hellinger": ("hellinger", 0),
    "JSD": ("jensen_shannon", 0),
    "Cross entropy": ("cross_entropy", 0),
}
_LABEL_WIDTH, _COLUMN_WIDTH = 14, 7
_PAGE_COLUMNS = 14


class Cell(NamedTuple):
    text: str
    far: bool


def cells(row: str, characters: list[CharacterResult]) -> list[Cell]:
    field, perfect = ROWS[row]
    values = (getattr(character, field) for character in characters)
    return [Cell(f"{value:.3f}" if value < 10 else f"{value:.2f}", abs(value - perfect) > FAR) for value in values]


def lines(result: Comparison, columns: int) -> Iterator[list[CharacterResult]]:
    """The characters, wrapped between words."""
    line: list[CharacterResult] = []
    for _, group in groupby(result.characters, lambda character: character.word):
        word = list(group)
        if line and len(line) + len(word) > columns:
            yield line
            line = []
        line += word
        while len(line) > columns:
            yield line[:columns]
            line = line[columns:]
    yield line


def remarks(result: Comparison) -> list[str]:
    flagged = dict.fromkeys(character.word for character in result.characters if character.flagged)
    return [
        f"The learner was heard as: {result.transcript or '(nothing)'}",
        f"Compared with {', '.join(e.name + ' (synthesised)' * e.synthesised for e in result.experts)}.",
        f"Flagged: {', '.join(result.words[word] for word in flagged) or 'nothing'}.",
        f"* is more than {FAR} from perfect. Where the expert's row has one, trust only the baseline.",
    ]


def show(result: Comparison) -> None:
    console = Console(highlight=False)
    for line in lines(result, max((console.width - _LABEL_WIDTH) // _COLUMN_WIDTH, 1)):
        table = Table.grid(padding=(0, 1))
        table.add_row("", *(Text(f"  {character.character}", "bold") for character in line))
        for row in ROWS:
            table.add_row(row, *(Text(text + " *"[far], "bold red" * far) for text, far in cells(row, line)))
        console.print(table, "")
    console.print(Text("\n".join(remarks(result))))


def write_page(path: Path, result: Comparison) -> None:
    from earmark.report.pages import render

    values = {"lines": lines(result, _PAGE_COLUMNS), "rows": ROWS, "cells": cells, "remarks": remarks(result)}
    write_text(path, render("comparison.html", result=result, **values))
