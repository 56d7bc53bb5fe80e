"""A comparison for people: the sentence marked, and then the paper's Tables 4 to 7, a column for each character."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from earmark.comparison.contrast import FAR
from earmark.comparison.results import CharacterResult, ComparedWord, Comparison
from earmark.io.files import write_text


class Measure(NamedTuple):
    field: str
    perfect: int
    meaning: str


ROWS = {
    "Expert": Measure("expert_probability", 1, "How clearly the expert said this letter, from 0 to 1."),
    "Baseline": Measure("probability", 1, "How clearly the learner said it, from 0 to 1."),
    "Hellinger": Measure("hellinger", 0, "How unlike the expert the learner sounded, from 0 (the same) to 1."),
    "JSD": Measure("jensen_shannon", 0, "Jensen-Shannon divergence: the same, but kinder to small differences."),
    "Cross entropy": Measure(
        "cross_entropy", 0, "How much of the expert's sound the learner lacks, in bits: 0 or more."
    ),
}
KEY = (
    f"* is more than {FAR} from perfect. A letter is flagged if its Baseline and Hellinger both are. "
    "Where the expert's row has one, trust only the baseline."
)
_LABEL_WIDTH, _COLUMN_WIDTH = 14, 7
_PAGE_COLUMNS = 14


class Cell(NamedTuple):
    text: str
    far: bool


def cells(row: str, characters: list[CharacterResult]) -> list[Cell]:
    field, perfect, _ = ROWS[row]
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


class Shown(NamedTuple):
    word: ComparedWord
    number: int | None  # which of its kind it is, if the text has it more than once
    letters: list[tuple[str, bool]]  # the word in runs, and whether each is flagged
    name: str  # for a list: “the” (2 of 3, after “about”)
    fault: str


def shown_words(result: Comparison) -> Iterator[Shown]:
    totals, seen, before = Counter(w.word.casefold() for w in result.reading if not w.extra), Counter[str](), ""
    for word in result.reading:
        place, own = f"after “{before}”" if before else "at the start", result.characters[slice(*word.characters)]
        if word.extra:
            yield Shown(word, None, [(word.word, False)], f"“{word.word}” ({place})", "not in the text")
            continue
        seen[key := word.word.casefold()] += 1
        number, before = seen[key] if totals[key] > 1 else None, word.word
        name = f"“{word.word}”" + (f" ({number} of {totals[key]}, {place})" if number else "")
        yield Shown(word, number, _letters(word, own), name, _fault(word, own, result.words))


def _letters(word: ComparedWord, characters: Sequence[CharacterResult]) -> list[tuple[str, bool]]:
    """A word that is not spelt as it is written, such as a figure, is marked whole."""
    if word.word.lower() != "".join(character.character for character in characters):
        return [(word.word, word.flagged)]
    runs = groupby(zip(word.word, characters, strict=False), lambda pair: pair[1].flagged)
    return [("".join(letter for letter, _ in run), flagged) for flagged, run in runs]


def _fault(word: ComparedWord, characters: Sequence[CharacterResult], spelt: Sequence[str]) -> str:
    places = []
    for (flagged, part), run in groupby(characters, lambda character: (character.flagged, character.word)):
        if flagged:
            within = "" if spelt[part] == word.word.lower() else f" in “{spelt[part]}”"
            places.append(f"“{''.join(character.character for character in run)}”{within}")
    return f"unlike the expert at {', '.join(places)}" if places else ""


def remarks(result: Comparison) -> list[str]:
    return [
        f"The learner was heard as: {result.transcript or '(nothing)'}",
        f"Compared with {', '.join(e.name + ' (synthesised)' * e.synthesised for e in result.experts)}.",
    ]


def show(result: Comparison) -> None:
    console, words = Console(highlight=False), list(shown_words(result))
    console.print(Text(" ").join(map(_marked, words)))
    faults = [f"• {each.name}: {each.fault}" for each in words if each.fault] or ["No letter is flagged."]
    console.print(Text("\n".join(["", *faults, *remarks(result), ""])))
    for line in lines(result, max((console.width - _LABEL_WIDTH) // _COLUMN_WIDTH, 1)):
        table = Table.grid(padding=(0, 1))
        table.add_row("", *(Text(f"  {character.character}", "bold") for character in line))
        for row in ROWS:
            table.add_row(row, *(Text(text + " *"[far], "bold red" * far) for text, far in cells(row, line)))
        console.print(table, "")
    console.print(Text("\n".join([*(f"{row}: {measure.meaning}" for row, measure in ROWS.items()), KEY]), "dim"))


def _marked(shown: Shown) -> Text:
    if shown.word.extra:
        return Text(f"[+{shown.word.word}]", "cyan")
    return Text.assemble(*((run, "bold red underline" * flagged) for run, flagged in shown.letters))


def write_page(path: Path, result: Comparison, audio: Sequence[np.ndarray]) -> None:
    """`audio` is the learner's samples, and then each expert's."""
    from earmark.report.pages import audio_uri, render

    words = list(shown_words(result))
    owners = {character.word: each for each in words for character in result.characters[slice(*each.word.characters)]}
    tables = [
        (line, [(owners[word], len(list(run))) for word, run in groupby(character.word for character in line)])
        for line in lines(result, _PAGE_COLUMNS)
    ]
    values = {"words": words, "tables": tables, "rows": ROWS, "cells": cells, "key": KEY, "remarks": remarks(result)}
    write_text(path, render("comparison.html", result=result, audio=list(map(audio_uri, audio)), **values))
