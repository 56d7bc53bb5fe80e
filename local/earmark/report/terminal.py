"""An assessment in the terminal. Colour only repeats what the words say."""

from msgspec.structs import asdict
from rich.console import Console
from rich.table import Table
from rich.text import Text

from earmark.report.assessment import remarks
from earmark.scoring.results import Assessment, WordResult

_STYLES = {
    "correct": "green",
    "accented": "yellow",
    "mispronounced": "bold red",
    "omitted": "dim red",
    "inserted": "cyan",
}


def show(result: Assessment, times_only: bool) -> None:
    console = Console(highlight=False)
    console.print(Text.assemble((result.id, "bold"), f"  {result.duration:.2f} s"))
    if result.message:
        console.print(Text(result.message if result.status == "ok" else f"{result.status}: {result.message}", "yellow"))
    if result.words:
        columns = ("word", "seconds", "sounds") if times_only else ("word", "seconds", "score", "sounds", "verdict")
        table = Table(*columns, box=None, header_style="dim", pad_edge=False)
        for word in result.words:
            table.add_row(*(_timing_row(word) if times_only else _scoring_row(word)))
        console.print(table)
    if result.scores:
        scores = {name: value for name, value in asdict(result.scores).items() if value is not None}
        shown = (
            f"{name} {value:.0%}" if name == "completeness" else f"{name} {value:.1f}" for name, value in scores.items()
        )
        console.print(Text("   ".join(shown), "bold"))
    console.print()


def _timing_row(word: WordResult) -> list[Text]:
    sounds = (
        "not read" if word.start is None else "  ".join(f"{phone.phone} {phone.start:.2f}" for phone in word.phones)
    )
    return [Text(word.word or "+"), _seconds(word), Text(sounds)]


def _scoring_row(word: WordResult) -> list[Text]:
    style, note = _STYLES[word.verdict or "correct"], remarks(word)
    return [
        Text(word.word or "+", style),
        _seconds(word),
        Text("" if word.total is None else f"{word.total:4.1f}"),
        Text(" ").join(Text(phone.phone, _STYLES[phone.verdict or "correct"]) for phone in word.phones),
        Text.assemble((word.verdict or "", style), f": {note}" if note else ""),
    ]


def _seconds(word: WordResult) -> Text:
    return Text("" if word.start is None else f"{word.start:.2f}-{word.end:.2f}", "dim")
