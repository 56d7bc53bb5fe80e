#!/usr/bin/env python3
"""Training the full-size ASIM3N, beside the literal method: one pass for each assessor, fp32, batches of 64.

The literal method is timed with torch's own linear layers, and with earmark's. Set EARMARK_PRECISION=fp32 to keep
earmark from using bf16.
"""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import torch
from common import FOLDER, ROOT, print_table, seconds_for
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark.asim.model import AsimConfig
from earmark.asim.segments import on_device
from earmark.asim.variants import sweep
from earmark.evaluation.labelled import read_labelled
from earmark.stages.settings import read_settings
from earmark.training.hardware import device, fast_dtype
from earmark.training.loop import update

LITERAL_BATCH = 64


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--rounds", default=5, help="The methods take turns, on the same windows.")
def main(work: Path, rounds: int) -> None:
    settings = read_settings(ROOT / "egs/speechocean762/conf/thesis.conf")
    dev, own = read_labelled(work / "data/valid", work / "exp/gop", settings.labels)["dev"], sweep("asim3n", settings)
    config = AsimConfig(settings=own["asim3n"], phones=[""] * dev.phones.max(), references=[dev.assessors])
    segments = replace(config.segments(dev), errors=dev.phone_errors[:, : len(dev.assessors)])
    ours, literal = (config.detector(segments).to(device()) for _ in range(2))
    fused, plain = torch.optim.AdamW(ours.parameters(), fused=True), torch.optim.Adam(literal.network.parameters())

    def shared(batch: np.ndarray) -> None:
        update(fused, lambda chosen: ours.losses(segments, segments.windows[chosen]), batch)

    def one_by_one(batch: np.ndarray) -> None:
        for chosen in batch.reshape(-1, LITERAL_BATCH):
            slots, _ = segments.windows[chosen].phones()
            for tag in range(len(dev.assessors)):
                frames, factors = segments.inputs(segments.windows[chosen])
                errors = on_device(segments.errors[slots, tag])[:, None].nan_to_num()
                logits = literal.network(frames, torch.full((len(chosen), 1), tag, device=device()), factors).total()
                plain.zero_grad()
                targets = literal.output.targets(on_device(segments.phones[slots]), errors)
                binary_cross_entropy_with_logits(logits, targets).backward()
                plain.step()

    def on_torchs_layers(batch: np.ndarray) -> None:
        with patch("earmark.training.hardware._FEW_PRODUCTS", np.inf):
            one_by_one(batch)

    methods = {
        "Literal": on_torchs_layers,
        "Literal, on earmark's layers": one_by_one,
        f"earmark, {fast_dtype()}": shared,
    }
    size = config.settings.batch_size
    batches = np.random.default_rng(0).choice(segments.rated_windows(), (rounds + 1, size))
    times = [[seconds_for(lambda: method(batch)) for method in methods.values()] for batch in batches]  # noqa: B023
    speeds = size / np.median(times[1:], axis=0)
    rows = [[name, f"{speed:.0f}", f"{speed / speeds[0]:.1f}"] for name, speed in zip(methods, speeds, strict=True)]
    print_table(["Method", "Windows a second, for all assessors", "Times the literal method"], rows)


if __name__ == "__main__":
    main()
