#!/usr/bin/env python3
"""Training the full-size ASIM3N, beside the literal method: one pass for each assessor, fp32, batches of 64.

The literal method is timed on torch as it comes, and with earmark's linear layers and its hold on freed memory. Set
EARMARK_PRECISION=fp32 to keep earmark from using bf16.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import torch
from common import FOLDER, print_table, seconds_for
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark.asim.model import AsimConfig
from earmark.asim.segments import on_device
from earmark.asim.variants import sweep
from earmark.evaluation.labelled import read_labelled
from earmark.stages.settings import Settings
from earmark.training.hardware import device, fast_dtype, keep_freed_memory
from earmark.training.loop import update

FULL_SIZE = sweep("asim3n-full", Settings())["asim3n-full"]
LITERAL_BATCH = 64


class Trainer:
    def __init__(self, work: Path) -> None:
        dev = read_labelled(work / "data/valid", work / "exp/gop", Settings().labels)["dev"]
        config = AsimConfig(settings=FULL_SIZE, phones=[""] * dev.phones.max(), references=[dev.assessors])
        self.segments = replace(config.segments(dev), errors=dev.phone_errors[:, : len(dev.assessors)])
        self.detector = config.detector(self.segments).to(device())
        self.fused = torch.optim.AdamW(self.detector.parameters(), fused=True)
        self.plain = torch.optim.Adam(self.detector.network.parameters())

    def literally(self, batch: np.ndarray) -> None:
        with patch("earmark.training.hardware._FEW_PRODUCTS", np.inf):
            self._one_by_one(batch)

    def literally_with_help(self, batch: np.ndarray) -> None:
        keep_freed_memory()
        self._one_by_one(batch)

    def as_earmark_does(self, batch: np.ndarray) -> None:
        keep_freed_memory()
        update(self.fused, partial(self.detector.losses, self.segments), self.segments.windows[batch])

    def _one_by_one(self, batch: np.ndarray) -> None:
        segments, network = self.segments, self.detector.network
        for chosen in batch.reshape(-1, LITERAL_BATCH):
            slots, _ = segments.windows[chosen].phones()
            for tag in range(network.references):
                frames, factors = segments.inputs(segments.windows[chosen])
                errors = on_device(segments.errors[slots, tag])[:, None].nan_to_num()
                logits = network(frames, torch.full((len(chosen), 1), tag, device=device()), factors).total()
                self.plain.zero_grad()
                targets = self.detector.output.targets(on_device(segments.phones[slots]), errors)
                binary_cross_entropy_with_logits(logits, targets).backward()
                self.plain.step()


trainer_for = cache(Trainer)


def timed(method: Callable[[Trainer, np.ndarray], None], work: Path, number: int) -> float:
    trainer = trainer_for(work)
    batch = np.random.default_rng(number).choice(trainer.segments.rated_windows(), FULL_SIZE.batch_size)
    return seconds_for(partial(method, trainer, batch))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option(
    "--rounds", default=5, help="The methods take turns, on the same windows, after two rounds of warming up."
)
def main(work: Path, rounds: int) -> None:
    methods = {
        "Literal": Trainer.literally,
        "Literal, with earmark's layers and memory": Trainer.literally_with_help,
        f"earmark, {fast_dtype()}": Trainer.as_earmark_does,
    }
    processes = {method: ProcessPoolExecutor(1) for method in methods.values()}  # the allocator is a process's own
    times = [
        [own.submit(timed, method, work, k).result() for method, own in processes.items()] for k in range(2 + rounds)
    ]
    speeds = FULL_SIZE.batch_size / np.median(times[2:], axis=0)
    rows = [[name, f"{speed:.0f}", f"{speed / speeds[0]:.1f}"] for name, speed in zip(methods, speeds, strict=True)]
    print_table(["Method", "Windows a second, for all assessors", "Times the literal method"], rows)


if __name__ == "__main__":
    main()
