#!/usr/bin/env python3
"""Each command from a cold start, on a small input and a large one; and requests to a warm server.

WORK is a finished run of egs/speechocean762/run.sh, with the settings in --config.
"""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import httpx
import numpy as np
import soundfile
from common import FOLDER, ROOT, cost_of, print_table, seconds_for

from earmark.corpus.supervisions import read_utterances
from earmark.corpus.utterance import Utterance
from earmark.cuts.manifests import read_recordings
from earmark.io.audio import SAMPLE_RATE, read_audio

CLIENTS = 16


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


def requests(clips: list[Utterance]) -> None:
    def post(clip: Utterance) -> str:
        form = {"text": " ".join(clip.words)}
        return (
            client.post("/v1/score", files={"audio": Path(clip.audio).read_bytes()}, data=form).raise_for_status().text
        )

    with subprocess.Popen(["earmark", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+", line)))
            client, alone, together = httpx.Client(base_url=url, timeout=120, trust_env=False), [], list[str]()
            times = [1000 * seconds_for(lambda: alone.append(post(clip))) for clip in clips]  # noqa: B023
            with ThreadPoolExecutor(CLIENTS) as pool:
                seconds = seconds_for(lambda: together.extend(pool.map(post, clips)))
        finally:
            server.terminate()
    print(
        f"A warm request for a 4 s clip takes {np.median(times):.0f} ms (the median of {len(clips)}; the slowest took "
        f"{max(times):.0f}). {CLIENTS} clients at once get {len(clips) / seconds:.1f} answers a second, of which "
        f"{sum(map(str.__eq__, alone, together))} of {len(clips)} equal the lone client's.\n"
    )


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--config", default="conf/default.conf")
def main(work: Path, config: str) -> None:
    recordings = read_recordings(work / "data/valid")
    test = (utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test")
    clips = sorted(test, key=lambda utterance: abs(recordings[utterance.id].duration - 4))[: 2 * CLIENTS]
    with tempfile.TemporaryDirectory() as folder:
        cold_starts(clips, work, config, Path(folder))
    requests(clips)


if __name__ == "__main__":
    main()
