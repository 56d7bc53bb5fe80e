"""`earmark add-assessor`."""

from pathlib import Path

import click

from earmark.cli.score import FILE, FOLDER, MODEL_OPTIONS, with_options
from earmark.errors import InputError
from earmark.extras import require


@click.command("add-assessor")
@click.argument("name")
@click.argument("table", type=FILE)
@click.argument("out_dir", type=FOLDER)
@with_options(MODEL_OPTIONS)
def add_assessor(
    name: str, table: Path, out_dir: Path, model: Path | None, encoder: Path | None, lexicon: Path | None
) -> None:
    """Learn how NAME marks, from a few dozen recordings that they rated.

    TABLE has the columns audio and text, and any of: phones with phone_scores ("2 | 2 1 2", 0 to 2); word_accuracy,
    word_stress and word_total ("10 7", 0 to 10); accuracy, fluency, prosody and total (0 to 10).
    OUT_DIR gets a copy of the model, for `earmark score --model OUT_DIR --assessor NAME`.
    """
    if any(out_dir.glob("*")):
        raise InputError(f"{out_dir} is not empty. Name a new folder for the model.")
    require("train", "add-assessor")
    from earmark.scoring.scorer import Scorer
    from earmark.training.new_assessor import adapt_to_assessor

    adapt_to_assessor(Scorer.load(model, lexicon=lexicon, encoder=encoder), name, table).save(out_dir)
    click.echo(f"Wrote {out_dir}. Score with --model '{out_dir}' --assessor '{name}'.", err=True)
