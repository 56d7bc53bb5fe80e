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
@click.option("--scale", metavar="MARKS", help="The marks from worst to best: 1-5, or weak,fair,strong.")
@click.option("--word-scale", metavar="MARKS", help="The same, if words have a scale of their own.")
@click.option("--phone-scale", metavar="MARKS", help="The same, for phones.")
@with_options(MODEL_OPTIONS)
def add_assessor(
    name: str,
    table: Path,
    out_dir: Path,
    scale: str | None,
    word_scale: str | None,
    phone_scale: str | None,
    model: Path | None,
    encoder: Path | None,
    lexicon: Path | None,
) -> None:
    """Learn how NAME marks, from a few dozen recordings that they rated.

    TABLE has the columns audio and text, and any of: phones with phone_scores ("2 | 2 1 2"); word_accuracy,
    word_stress and word_total ("10 7"); accuracy, fluency, prosody and total. Of several assessors' marks, only NAME's
    are used.
    OUT_DIR gets a copy of the model, for `earmark score --model OUT_DIR --assessor NAME`.
    """
    if any(out_dir.glob("*")):
        raise InputError(f"{out_dir} is not empty. Name a new folder for the model.")
    require("train", "add-assessor")
    from earmark.corpus.scales import Scale
    from earmark.scoring.scorer import Scorer
    from earmark.training.new_assessor import adapt_to_assessor

    named = {"sentence": scale, "word": word_scale or scale, "phone": phone_scale}
    scales = {level: Scale.named(marks) for level, marks in named.items() if marks}
    adapt_to_assessor(Scorer.load(model, lexicon=lexicon, encoder=encoder), name, table, scales).save(out_dir)
    click.echo(f"Wrote {out_dir}. Score with --model '{out_dir}' --assessor '{name}'.", err=True)
