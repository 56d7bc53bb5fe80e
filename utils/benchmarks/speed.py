#!/usr/bin/env python3
"""Throughput from audio file to scores, beside the encoders that the best published systems start with.

That baseline is three wav2vec2-large-size networks in fp32, with random weights, on the same recordings.
"""

import random
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile
import torch
from common import FOLDER, cost_of, model_option, print_table, seconds_for, write_list

from earmark.corpus.supervisions import read_utterances
from earmark.io.audio import SAMPLE_RATE, read_audio
from earmark.scoring.request import Request

BASELINE_CLIPS = 10


def baseline_speed(clips: list[np.ndarray]) -> float:
    from transformers import Wav2Vec2Config, Wav2Vec2Model

    sizes = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}
    encoder = Wav2Vec2Model(Wav2Vec2Config.from_dict(sizes)).eval()
    torch.nn.utils.parametrize.remove_parametrizations(encoder.encoder.pos_conv_embed.conv, "weight")
    with torch.inference_mode():
        encoder(torch.from_numpy(clips[0])[None])  # warm up
        once = seconds_for(lambda: [encoder(torch.from_numpy(clip)[None]) for clip in clips])
    return sum(map(len, clips)) / SAMPLE_RATE / (3 * once)


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--clips", default=600, help="How many test recordings to score.")
@model_option
def main(work: Path, clips: int, model: Path | None) -> None:
    test = [utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test"]
    chosen = random.Random(0).sample(test, min(clips, len(test)))
    audio = [read_audio(Path(utterance.audio)) for utterance in chosen]
    requests = [Request(utterance.audio, " ".join(utterance.words)) for utterance in chosen]
    ends = np.cumsum(list(map(len, audio))) / SAMPLE_RATE
    joined = int(np.searchsorted(ends, 600, side="right"))

    measured: list[tuple[str, float, float, float]] = []

    def measure(label: str, batch: list[Request], audio_seconds: float, *more: str) -> None:
        table, options = write_list(Path(folder) / "list.tsv", batch), ["--model", model] if model else []
        cost = cost_of("earmark", "score", "--list", table, "--force", "--json", *options, *more)
        measured.append((label, audio_seconds, cost.seconds, cost.gigabytes))

    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(passage := Path(folder) / "passage.flac", np.concatenate(audio[:joined]), SAMPLE_RATE)
        for model_choice in ((), ("--fast",)):  # numba compiles, and an encoder is prepared, once after installing
            measure("", requests[:1], ends[0], *model_choice)
        measure(f"{len(requests)} clips", requests, ends[-1])
        measure(f"{len(requests)} clips, `--fast`", requests, ends[-1], "--fast")
        text = " ".join(word for utterance in chosen[:joined] for word in utterance.words)
        measure("One passage", [Request(passage, text)], ends[joined - 1])
    baseline = baseline_speed(audio[:BASELINE_CLIPS])
    print_table(
        ["Input", "Audio", "Time, with start-up", "Times real time", "Times the baseline", "Peak memory"],
        [
            [
                label,
                f"{heard:.0f} s",
                f"{took:.1f} s",
                f"{heard / took:.1f}",
                f"{heard / took / baseline:.1f}",
                f"{gigabytes:.2f} GB",
            ]
            for label, heard, took, gigabytes in measured[2:]
        ],
    )
    print(f"The baseline ran at {baseline:.2f} times real time.")


if __name__ == "__main__":
    main()
