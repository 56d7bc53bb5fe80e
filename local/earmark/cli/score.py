"""`earmark score` and `earmark align`."""

import sys
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earmark.io.files import TEXTGRID, guard_outputs

if TYPE_CHECKING:
    from earmark.corpus.accents import Accent
    from earmark.scoring.request import Request
    from earmark.scoring.results import Assessment
    from earmark.scoring.verdicts import Strictness

Command = Callable[..., None]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

MODEL_OPTIONS = (
    click.option("--model", type=FOLDER, help="A trained scorer's folder, in place of the default model."),
    click.option("--encoder", type=FOLDER, help="A folder with the model's speech encoder, in place of the hub."),
    click.option("--lexicon", type=FILE, help="Pronunciations that override the built-in ones."),
)
fast_option = click.option("--fast", is_flag=True, help="Use the small model: quicker, and less accurate.")
recogniser_option = click.option(
    "--recogniser", metavar="NAME", help="The Whisper model for speech with no text: a name on the hub, or a folder."
)
_SHARED = (
    click.argument("audio", required=False),
    click.argument("text", required=False),
    click.option("--list", "table", type=FILE, help="A table of audio and text, and any of id, speaker, date, phones."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, one line for each recording."),
    click.option(
        "--textgrid", type=click.Path(path_type=Path), help="Write a Praat TextGrid; with --list, a folder of them."
    ),
    *MODEL_OPTIONS,
    click.option(
        "--accent",
        type=click.Choice(["any", "us", "uk"], case_sensitive=False),
        default="any",
        show_default=True,
        help="Accept any standard accent of English, or only the North American or the British.",
    ),
    click.option("--force", is_flag=True, help="Go on with a recording that has no speech or is not of the text."),
)


def with_options(options: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


@click.command()
@with_options(_SHARED)
@click.option("--html", type=FILE, help="Write a self-contained page, with the audio to replay.")
@click.option("--report", type=FILE, help="With --list, write a gradebook: an xlsx workbook of pupils and sounds.")
@click.option("--assessor", help="Mark as this assessor would, not as the panel.")
@click.option(
    "--strictness",
    type=click.Choice(["lenient", "normal", "strict"], case_sensitive=False),
    default="normal",
    show_default=True,
    help="Flag fewer words and miss more errors, or the reverse.",
)
@click.option("--transcribe", is_flag=True, help="With --list, recognise the words of rows that have no text.")
@recogniser_option
@fast_option
def score(**options: Any) -> None:
    """Score a recording of TEXT: every sound, every word, and the whole. With no TEXT, recognise the words."""
    _run(times_only=False, **options)


@click.command()
@with_options(_SHARED)
@click.option("--careful", is_flag=True, help="Use the model that `score` does: slower, but surer of a poor reading.")
def align(**options: Any) -> None:
    """Find when each word and sound of TEXT was said."""
    _run(times_only=True, **options)


def _run(
    *,
    times_only: bool,
    audio: str | None,
    text: str | None,
    table: Path | None,
    as_json: bool,
    textgrid: Path | None,
    model: Path | None,
    encoder: Path | None,
    lexicon: Path | None,
    accent: Accent,
    force: bool,
    html: Path | None = None,
    report: Path | None = None,
    assessor: str | None = None,
    strictness: Strictness = "normal",
    transcribe: bool = False,
    recogniser: str | None = None,
    fast: bool = False,
    careful: bool = False,
) -> None:
    if report and not table:
        raise click.UsageError("--report sums up a list. Give --list TABLE too.")
    notes: list[str] = []
    requests = _requests(audio, text, table, notes, transcribe)
    if times_only and requests[0].text is None:
        raise click.UsageError("Aligning needs a TEXT, or a list with a column named text.")
    from earmark.cli.reports import Reports
    from earmark.report import assessment as views
    from earmark.report.class_terminal import show_class
    from earmark.scoring.scorer import Scorer

    grids = views.textgrid_paths(textgrid, requests, is_folder=table is not None) if textgrid else []
    reports = Reports(html, report, requests, strictness, assessor, notes)
    reports.check(table)
    guard_outputs(
        [*reports.outputs, *((grid, TEXTGRID) for grid in grids)], [table, lexicon, *(each.audio for each in requests)]
    )
    for note in notes if reports.outputs else ():
        click.echo(f"earmark: {note}", err=True)
    fast = fast or (times_only and not (careful or encoder))
    scorer = Scorer.load(model, lexicon=lexicon, encoder=encoder, recogniser=recogniser, fast=fast)
    results = (
        scorer.align_many(requests, accent=accent, force=force)
        if times_only
        else scorer.score_many(
            requests, assessor=assessor, strictness=strictness, accent=accent, force=force, on_audio=reports.keep_audio
        )
    )

    failed = False
    try:
        for index, result in enumerate(results):
            reports.add(result)
            failed |= result.status == "error"
            _print(result, table, times_only, as_json, in_brief=report is not None)
            if grids and result.status == "ok":
                views.write_grid(grids[index], result)
            elif grids:
                click.echo(f"{grids[index]} was not written, because the status is {result.status}.", err=True)
    except BaseException:
        reports.rescue()
        raise
    if reports.outputs:
        failed |= not reports.save(book := reports.gradebook())
        if report and not as_json:
            show_class(book)
    if failed:
        raise SystemExit(1)


def _print(result: Assessment, table: Path | None, times_only: bool, as_json: bool, in_brief: bool) -> None:
    from earmark.report import assessment as views
    from earmark.report.class_terminal import one_line
    from earmark.report.terminal import show

    if as_json:
        click.echo(views.as_json(result, times_only))
    if result.status == "error":
        click.echo(f"earmark: {f'{table}, {result.id}: ' if table else ''}{result.message}", err=True)
    elif in_brief and not as_json:
        click.echo(one_line(result))
    elif not as_json:
        show(result, times_only)


def _requests(
    audio: str | None, text: str | None, table: Path | None, notes: list[str], transcribe: bool
) -> list[Request]:
    from earmark.io.audio import encoded_bytes
    from earmark.scoring.request import Request, read_requests

    if table and audio is None:
        return read_requests(table, notes, transcribe=transcribe)
    if table or audio is None:
        raise click.UsageError("Give either AUDIO and any TEXT, with the text in quotes, or --list TABLE.")
    text = text and text.encode(errors="replace").decode()  # a shell can pass bytes that are not text
    if audio in ("-", "/dev/stdin"):
        return [Request(encoded_bytes(sys.stdin.buffer), text, id="stdin")]
    return [Request(audio, text)]
