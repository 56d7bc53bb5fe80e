"""A class in the terminal: a line for each recording as it is scored, and then one for each pupil."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from earmark.feedback.gradebook import Gradebook
from earmark.feedback.meanings import SENTENCE_SCORES
from earmark.report import class_words as words
from earmark.scoring.results import Assessment

_TOTAL = SENTENCE_SCORES["total"]


def one_line(result: Assessment) -> str:
    total = result.scores.total if result.scores else None
    return f"{words.heading(result)}: {words.status_of(result.status) if total is None else _TOTAL.shown(total)}"


def show_class(book: Gradebook) -> None:
    table = Table("Pupil", "Scored", _TOTAL.heading, "Sounds to practise", box=None, header_style="dim", pad_edge=False)
    for pupil in book.pupils:
        own = pupil.averages
        table.add_row(
            Text(pupil.name),
            f"{own.scored} of {len(pupil.results)}",
            "" if own.total is None else _TOTAL.number(own.total),
            Text("  ".join(tally.symbols for tally in pupil.to_practise)) or Text(pupil.why_no_sound, "dim"),
        )
    console = Console(highlight=False)
    console.print(Text("\n".join(["", words.headline(book), *words.marking(book), ""])), table)
    if book.common_sounds:
        console.print(Text(f"\nCommon problems: {'  '.join(tally.symbols for tally, _ in book.common_sounds)}"))
