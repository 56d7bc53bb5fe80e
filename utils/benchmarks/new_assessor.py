#!/usr/bin/env python3
"""How well a new assessor is learnt from 50 recordings, on a finished recipe.

Each assessor in turn is left out of training, and then fitted from dev recordings. The log loss of their phone marks
on test is compared with the assessor-blind model's, and with that of a model trained on all their marks.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch
from common import FOLDER, print_table

from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import SPLITS
from earmark.scoring.phone_features import LAYOUT
from earmark.stages.scorer_dataset import ScorerDataset
from earmark.stages.settings import Settings
from earmark.training.assessor_adaptation import with_new_assessor
from earmark.training.ensemble import ScorerExample, new_member, train_member
from earmark.training.scorer_network import Batch, Output, ScorerNetwork, assessor_losses

RECORDINGS, DRAWS = 50, 3


def marked_by(sentences: Sequence[ScorerExample], columns: list[int]) -> list[ScorerExample]:
    """The panel's scores become the mean of these assessors, so that nothing of the others leaks in."""
    kept = ((rated.phone_features, Scores(*(level[..., columns] for level in rated.each))) for rated in sentences)
    return [
        ScorerExample(features, each, Scores(*(x.mean(-1, keepdims=True) for x in each))) for features, each in kept
    ]


@torch.no_grad()
def log_loss(network: ScorerNetwork, sentences: Sequence[ScorerExample], column: int | None) -> float:
    """Nats a phone, for the bias in that column, or for the mean of the panel's probabilities."""
    losses, sizes = [], []
    for start in range(0, len(sentences), 100):
        features, marks, _ = zip(*sentences[start : start + 100], strict=True)
        output = network(Batch.of(features))
        blind = (output.phone + output.phone_bias).sigmoid().mean(dim=-1, keepdim=True).logit() - output.phone
        output = Output(*(part[..., :1] for part in output))._replace(
            phone_bias=blind if column is None else output.phone_bias[..., [column]]
        )
        losses.append(assessor_losses(output, marks)[0].item())
        sizes.append(sum(len(sentence.phone) for sentence in features))
    return float(np.average(losses, weights=sizes))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
def main(work: Path) -> None:
    dataset = ScorerDataset(Settings(), work / "data/valid", work / "data/features", work / "exp/posteriors")
    train = [rated for _, recording in dataset.recordings("train", LAYOUT) for rated in recording.rated()]
    dev, test = ([recording.rated()[0] for _, recording in dataset.recordings(split, LAYOUT)] for split in SPLITS[1:])
    everyone = list(range(len(dataset.assessors)))

    def trained_on(columns: list[int]) -> ScorerNetwork:
        with tempfile.TemporaryDirectory() as folder:
            data = marked_by(train, columns), marked_by(dev, columns)
            network = new_member(0, settings := dataset.settings.scorer, len(dataset.language.phones), data[0][0])
            train_member(0, network, settings, settings, *data, Path(folder) / "a")
            return network

    full, rows = trained_on(everyone), []
    for column, name in enumerate(dataset.assessors):
        without, theirs = trained_on([other for other in everyone if other != column]), marked_by(test, [column])
        samples = [random.Random(draw).sample(marked_by(dev, [column]), RECORDINGS) for draw in range(DRAWS)]
        started = time.perf_counter()
        extended = [with_new_assessor(without, sample) for sample in samples]
        seconds = (time.perf_counter() - started) / DRAWS
        fitted = np.mean([log_loss(network, theirs, -1) for network in extended])
        blind, best = log_loss(without, theirs, None), log_loss(full, theirs, column)
        recovered = (blind - fitted) / (blind - best)
        rows.append([name, *(f"{loss:.4f}" for loss in (blind, fitted, best)), f"{recovered:.0%}", f"{seconds:.1f} s"])
    print_table(["Assessor", "Blind", f"Fitted from {RECORDINGS}", "Trained with", "Gap recovered", "Fit"], rows)


if __name__ == "__main__":
    main()
