#!/usr/bin/env python3
"""A sample of WORK's corpus, and ten copies of it under new ids, through the stages: time and peak memory.

It uses the aligner's small models, so that the work for each utterance hides as little as it can of any other cost.
"""

import random
import tempfile
from pathlib import Path

import click
import msgspec
from common import FOLDER, ROOT, Cost, cost_of, print_table

from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Utterance

STAGES = {1: "manifests", 2: "validation", 3: "features", 4: "alignment", 5: "DNN-HMM training", 6: "GOP"}
STAGES |= {7: "scorer training", 8: "results", 11: "scoring every recording"}
READER = """
import msgspec
from earmark.corpus.utterance import Utterance

def read(corpus):
    decoder = msgspec.json.Decoder(Utterance)
    return map(decoder.decode, (corpus / "utterances.jsonl").open())
"""


def costs(utterances: list[Utterance], copies: int) -> list[Cost]:
    renamed = (
        msgspec.structs.replace(u, id=f"{copy}-{u.id}", speaker=f"{copy}-{u.speaker}")
        for copy in range(copies)
        for u in utterances
    )
    with tempfile.TemporaryDirectory() as name:
        cost_of("earmark", "new-recipe", folder := Path(name))
        (folder / "prepare.py").write_text(READER)
        (folder / "utterances.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(renamed))
        options = "--corpus", folder, "--config", ROOT / "egs/speechocean762/conf/aligner.conf"
        return [cost_of(folder / "run.sh", *options, "--stage", stage, "--stop-stage", stage) for stage in STAGES]


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--utterances", default=200)
def main(work: Path, utterances: int) -> None:
    sample = random.Random(0).sample(read_utterances(work / "data/valid"), utterances)
    rows = [
        [
            f"{stage}: {name}",
            *(f"{one.seconds:.0f} s", f"{ten.seconds:.0f} s", f"{ten.seconds / one.seconds:.1f}"),
            *(f"{one.gigabytes:.2f} GB", f"{ten.gigabytes:.2f} GB", f"{ten.gigabytes / one.gigabytes:.2f}"),
        ]
        for (stage, name), one, ten in zip(STAGES.items(), costs(sample, 1), costs(sample, 10), strict=True)
    ]
    print_table(
        ["Stage", f"{utterances:,} utterances", "Ten times", "Ratio", "Peak memory", "Ten times", "Ratio"], rows
    )


if __name__ == "__main__":
    main()
