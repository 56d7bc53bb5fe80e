#!/usr/bin/env python3
"""Training an aligner from nothing on WORK's train and dev speakers, and aligning them. It works in OUT."""

import shutil
from pathlib import Path

import click
import pandas as pd
from common import BOUNDARY_COLUMNS, FOLDER, ROOT, boundary_cells, cost_of, print_table, timit_halves, word_times

from earmark.corpus.supervisions import read_utterances
from earmark.io.audio import read_audio, write_audio

_HELD_OUT = "\n[validation]\ndev_share = 0.02\ntest_share = 0.02\n"  # a recipe needs some, but none is reported


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("timit", type=FOLDER)
@click.argument("out", type=click.Path(resolve_path=True, path_type=Path))
def main(work: Path, timit: Path, out: Path) -> None:
    corpus, recipe, rows = out / "train", out / "earmark", []
    for number, utterance in enumerate(u for u in read_utterances(work / "data/valid") if u.split != "test"):
        write_audio(corpus / f"{number}.wav", read_audio(Path(utterance.audio)))
        rows.append((f"{number}.wav", utterance.speaker, " ".join(utterance.words)))
    pd.DataFrame(rows, columns=["audio", "speaker", "text"]).to_csv(corpus / "texts.csv", index=False)

    shutil.rmtree(recipe, ignore_errors=True)
    cost_of("earmark", "new-recipe", recipe)
    (recipe / "conf/default.conf").write_text((ROOT / "egs/speechocean762/conf/aligner.conf").read_text() + _HELD_OUT)
    cost = cost_of(recipe / "run.sh", "--corpus", corpus, "--stop-stage", 6)
    cost_of(recipe / "run.sh", "--stage", 7, "--stop-stage", 7)  # packs a model for `earmark align --model`

    recordings = [path for half in timit_halves(timit).values() for path in half]
    boundaries = boundary_cells(recordings, word_times(recordings, recipe / "exp/models/scorer"))
    minutes = [f"{seconds / 60:.1f}" for seconds in (cost.seconds, cost.cpu_seconds)]
    print_table(["Stages", "Minutes", "CPU minutes", *BOUNDARY_COLUMNS], [["1 to 6", *minutes, *boundaries]])


if __name__ == "__main__":
    main()
