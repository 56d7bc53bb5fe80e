"""Training the scorer's networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from earmark.corpus.ratings import Scores
from earmark.hardware import device
from earmark.models.evidence import Evidence
from earmark.models.scorer import Batch, ScorerNetwork, assessor_losses, panel_losses
from earmark.settings import ScorerSettings
from earmark.training import History, train

_SORTED_BATCHES = 6  # this many batches' sentences are sorted by length together, which halves the padding


class Rated(NamedTuple):
    evidence: Evidence
    each: Scores  # by assessor
    panel: Scores


def train_member(
    seed: int, settings: ScorerSettings, phones: int, sentences: Sequence[Rated], dev: Sequence[Rated], checkpoint: Path
) -> tuple[ScorerNetwork, History]:
    torch.manual_seed(seed)
    assessors = sentences[0].each.phone.shape[-1]
    network = ScorerNetwork(settings, phones, sentences[0].evidence.encoder.shape[1], assessors, assessors)
    weights = torch.tensor(settings.level_weights, device=device())

    def loss(batch: Sequence[Rated]) -> Tensor:
        evidence, each, panel = zip(*batch, strict=True)
        with torch.autocast(device().type, enabled=False):  # too small to gain from bf16, and it scores in fp32
            output = network(Batch.of(evidence))
        return (settings.assessor_weight * assessor_losses(output, each) + weights * panel_losses(output, panel)).sum()

    def dev_loss() -> float:
        return float(np.mean([loss(batch).item() for batch in by_length(dev, 64, np.random.default_rng(0))]))

    def batches(generator: np.random.Generator) -> list[list[Rated]]:
        return by_length(sentences, settings.batch_size, generator)

    return network, train(f"scorer {seed + 1}", network, settings, batches, loss, dev_loss, checkpoint, seed)


def by_length(sentences: Sequence[Rated], size: int, generator: np.random.Generator) -> list[list[Rated]]:
    shuffled, batches = [sentences[index] for index in generator.permutation(len(sentences))], []
    for start in range(0, len(shuffled), size * _SORTED_BATCHES):
        run = sorted(shuffled[start : start + size * _SORTED_BATCHES], key=lambda rated: len(rated.evidence.phone))
        batches += [run[first : first + size] for first in range(0, len(run), size)]
    return [batches[index] for index in generator.permutation(len(batches))]
