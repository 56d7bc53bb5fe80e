"""`earmark compare`."""

import os
from pathlib import Path

import click

from earmark.cli.score import FILE
from earmark.io.files import PAGE, guard_outputs


@click.command()
@click.argument("learner")
@click.argument("experts", nargs=-1)
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--html", type=FILE, help="Write a self-contained page, which plays the recordings.")
@click.option(
    "--recogniser", help="A character CTC model on the Hugging Face hub, or its folder, for another language."
)
def compare(
    learner: str, experts: tuple[str, ...], text: str, as_json: bool, html: Path | None, recogniser: str | None
) -> None:
    """Compare a learner's recording of TEXT with one or more experts', character by character.

    With no expert's recording, one is synthesised.
    """
    if os.path.isfile(text):  # noqa: PTH113 - it never raises
        raise click.UsageError(f"The last argument, {text}, is a file. Give the text last, in quotes.")
    guard_outputs([(html, PAGE)], [learner, *experts])
    import msgspec

    from earmark.comparison import display as views
    from earmark.comparison.comparer import Comparer

    result, audio = (Comparer(recogniser) if recogniser else Comparer()).compare_with_audio(learner, experts, text)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(result), indent=0).decode())
    else:
        views.show(result)
    if result.message:
        click.echo(result.message, err=True)
    if html:
        views.write_page(html, result, audio)
