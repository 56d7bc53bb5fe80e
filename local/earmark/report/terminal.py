"""An assessment in the terminal. Colour only repeats what the words say."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from earmark.feedback.delivery import delivery
from earmark.feedback.marks import mark_of, marked_letters, usual_sounds
from earmark.feedback.meanings import GUESSED, MARKS, SCALE, WORD_SCORES, explained
from earmark.report.class_words import heading
from earmark.scoring.results import Assessment, SentenceScores, WordResult

_STYLES = {
    "correct": "green",
    "accented": "yellow",
    "mispronounced": "bold red",
    "misplaced": "bold magenta",
    "omitted": "dim red",
    "inserted": "cyan",
}
_SCORE = WORD_SCORES["total"]


def show(result: Assessment, times_only: bool) -> None:
    console = Console(highlight=False)
    console.print(Text.assemble((heading(result), "bold"), f"  {result.duration:.2f} s"))
    if result.message:
        console.print(Text(result.message if result.status == "ok" else f"{result.status}: {result.message}", "yellow"))
    if result.transcribed and result.text:
        console.print(Text.assemble(("No text was given. Recognised: ", "dim"), result.text))
    if result.words:
        columns = (
            ("word", "seconds", "sounds") if times_only else ("word", "seconds", _SCORE.out_of, "sounds", "verdict")
        )
        table = Table(*columns, box=None, header_style="dim", pad_edge=False)
        for word in result.words:
            table.add_row(*(_timing_row(word) if times_only else _scoring_row(word)))
        console.print(table)
    if result.scores:
        console.print(_advice(result), _scores(result.scores), Text(SCALE, "dim"))
    console.print()


def _advice(result: Assessment) -> Padding:
    lines = Table.grid(padding=(0, 1))
    for word in (word for word in result.words if word.advice):
        lines.add_row(Text("•", _STYLES[mark_of(word)]), Text(word.advice or ""))
    for remark in delivery(result):
        lines.add_row("•", Text(remark, "dim"))
    return Padding(lines, (1, 0, 1 if lines.rows else 0, 0), expand=False)


def _scores(scores: SentenceScores) -> Table:
    table = Table.grid(padding=(0, 2))
    for meaning, value in explained(scores):
        table.add_row(meaning.label, Text(meaning.shown(value), "bold"), Text(meaning.explanation, "dim"))
    return table


def _timing_row(word: WordResult) -> list[Text]:
    sounds = (
        "not read" if word.start is None else "  ".join(f"{phone.phone} {phone.start:.2f}" for phone in word.phones)
    )
    return [Text(word.word or "+"), _seconds(word), Text(sounds)]


def _scoring_row(word: WordResult) -> list[Text]:
    letters = [(run, "" if verdict == "correct" else _STYLES[verdict]) for run, verdict in marked_letters(word)]
    sounds = [Text(phone.phone, _STYLES[phone.verdict or "correct"]) for phone in usual_sounds(word)]
    notes = [MARKS["misplaced"]] * (word.stress_verdict == "misplaced") + [GUESSED] * word.guessed
    return [
        Text.assemble(*letters or "+"),
        _seconds(word),
        Text("" if word.total is None else f"{_SCORE.number(word.total):>4}"),
        Text(" ").join([Text(f"/{word.ipa}/"), *sounds] if word.ipa else sounds),
        Text("; ".join([word.verdict or "", *notes]), _STYLES[mark_of(word)]),
    ]


def _seconds(word: WordResult) -> Text:
    return Text("" if word.start is None else f"{word.start:.2f}-{word.end:.2f}", "dim")
