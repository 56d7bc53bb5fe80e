"""Training the scorer's networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from earmark.corpus.ratings import Scores
from earmark.scoring.phone_features import PhoneFeatures
from earmark.training.hardware import device
from earmark.training.loop import History, train
from earmark.training.scorer_network import Batch, Head, ScorerNetwork, assessor_losses, panel_losses
from earmark.training.settings import Schedule, ScorerSettings

_SORTED_BATCHES = 6  # this many batches' sentences are sorted by length together, which halves the padding


class ScorerExample(NamedTuple):
    phone_features: PhoneFeatures
    each: Scores  # by assessor
    panel: Scores


def new_member(seed: int, settings: ScorerSettings, phones: int, example: ScorerExample) -> ScorerNetwork:
    torch.manual_seed(seed)
    assessors = example.each.phone.shape[-1]
    features, streams = example.phone_features.encoder.shape[1], example.phone_features.streams(phones)
    return ScorerNetwork(settings, phones, features, assessors, assessors, streams)


def refitted_member(trained: ScorerNetwork, settings: ScorerSettings, assessors: int) -> ScorerNetwork:
    """A copy with a new panel, in which only the last layers learn. A few marks then cannot spoil the rest."""
    network = ScorerNetwork(
        settings, trained.phones, trained.encoder.in_features, assessors, assessors, trained.streams
    )
    heads = {name: head for name, head in network.named_children() if isinstance(head, Head)}
    of_the_panel = {f"{name}.{part}" for name in heads for part in ("bias", "added")}
    kept = {name: weights for name, weights in trained.state_dict().items() if name not in of_the_panel}
    network.load_state_dict(kept, strict=False)
    network.requires_grad_(False)
    for head in heads.values():
        head.average.requires_grad_(True)
        head.bias.requires_grad_(True)
    return network


def train_member(
    seed: int,
    network: ScorerNetwork,
    settings: ScorerSettings,
    schedule: Schedule,
    sentences: Sequence[ScorerExample],
    dev: Sequence[ScorerExample],
    checkpoint: Path,
) -> History:
    weights = torch.tensor(settings.level_weights, device=device())

    def loss(batch: Sequence[ScorerExample]) -> Tensor:
        phone_features, each, panel = zip(*batch, strict=True)
        with torch.autocast(device().type, enabled=False):  # too small to gain from bf16, and it scores in fp32
            output = network(Batch.of(phone_features))
        return (settings.assessor_weight * assessor_losses(output, each) + weights * panel_losses(output, panel)).sum()

    def dev_loss() -> float:
        return float(np.mean([loss(batch).item() for batch in by_length(dev, 64, np.random.default_rng(0))]))

    def batches(generator: np.random.Generator) -> list[list[ScorerExample]]:
        return by_length(sentences, schedule.batch_size, generator)

    return train(f"scorer {seed + 1}", network, schedule, batches, loss, dev_loss, checkpoint, seed)


def by_length(
    sentences: Sequence[ScorerExample], size: int, generator: np.random.Generator
) -> list[list[ScorerExample]]:
    shuffled, batches = [sentences[index] for index in generator.permutation(len(sentences))], []
    for start in range(0, len(shuffled), size * _SORTED_BATCHES):
        run = sorted(
            shuffled[start : start + size * _SORTED_BATCHES], key=lambda rated: len(rated.phone_features.phone)
        )
        batches += [run[first : first + size] for first in range(0, len(run), size)]
    return [batches[index] for index in generator.permutation(len(batches))]
