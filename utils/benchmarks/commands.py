#!/usr/bin/env python3
"""Each command from a cold start, on a small input and a large one.

WORK is a finished run of egs/speechocean762/run.sh, with the settings in --config.
"""

import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile
from common import FOLDER, ROOT, cost_of, print_table

from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Utterance
from earmark.cuts.manifests import read_recordings
from earmark.io.audio import SAMPLE_RATE, read_audio


def cold_starts(clips: list[Utterance], work: Path, config: str, folder: Path) -> None:
    clip, text = clips[0].audio, " ".join(clips[0].words)
    soundfile.write(
        long := folder / "long.wav", np.concatenate([read_audio(Path(u.audio)) for u in clips[:15]]), SAMPLE_RATE
    )
    passage = " ".join(word for utterance in clips[:15] for word in utterance.words)
    (table := folder / "ratings.csv").write_text(
        "item,assessor,score\n" + "".join(f"{k // 3},a{k % 3},{k * k % 7 % 5}\n" for k in range(600))
    )
    commands: dict[str, list[object]] = {
        '`python -c "import torch"`': [sys.executable, "-c", "import torch"],
        "`--help`": ["earmark", "--help"],
        "`score`, 4 s": ["earmark", "score", clip, text],
        "`align`, 4 s": ["earmark", "align", clip, text],
        "`align`, 1 min": ["earmark", "align", long, passage],
        "`compare`, 4 s": ["earmark", "compare", clip, clip, text],
        "`compare`, 1 min": ["earmark", "compare", long, long, passage],
        "`audit`, 600 ratings": ["earmark", "audit", table],
        "A rerun of the recipe": [ROOT / "egs/speechocean762/run.sh", "--work-dir", work, "--config", config],
    }
    best = {
        name: min(cost_of(*command) for _ in range(1 if "min" in name else 3)) for name, command in commands.items()
    }
    torch = next(iter(best.values())).seconds
    print_table(
        ["Command", "Time", "Times importing torch", "Peak memory"],
        [[name, f"{c.seconds:.2f} s", f"{c.seconds / torch:.1f}", f"{c.gigabytes:.2f} GB"] for name, c in best.items()],
    )


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--config", default="conf/default.conf")
def main(work: Path, config: str) -> None:
    recordings = read_recordings(work / "data/valid")
    test = (utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test")
    clips = sorted(test, key=lambda utterance: abs(recordings[utterance.id].duration - 4))
    with tempfile.TemporaryDirectory() as folder:
        cold_starts(clips, work, config, Path(folder))


if __name__ == "__main__":
    main()
