"""Fitting one more assessor's bias on a trained scorer, which otherwise stays as it is."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from earmark.training.ensemble import ScorerExample
from earmark.training.scorer_network import CLASS_GAIN, TRAITS, Batch, Head, Output, ScorerNetwork, assessor_losses

# How far assessors are expected to differ, as standard deviations: overall, with each trait, and on each phone.
# Phones are in logits, and words and sentences in fifths of their scale.
_PHONE_PRIOR = (1.5, 0.15, 0.7)
_SCORE_PRIOR = (0.3, 0.05, 0.0)
_SCORE_NOISE = 0.3  # of one word or sentence mark


def with_new_assessor(network: ScorerNetwork, sentences: Sequence[ScorerExample]) -> ScorerNetwork:
    """`sentences` hold the new assessor's marks alone. The fit is convex, so it needs no dev set and no seed."""
    network = copy.deepcopy(network).eval().requires_grad_(False)
    heads: dict[Head, tuple[float, float, float]] = {
        network.phone: _PHONE_PRIOR,
        network.word: _SCORE_PRIOR,
        network.sentence: _SCORE_PRIOR,
    }
    for head in heads:
        head.added = nn.Parameter(nn.functional.pad(head.added, (0, 1)))
    phone_features, marks, _ = zip(*sentences, strict=True)
    described = network.describe(Batch.of(phone_features))
    phones, words, whole = (sum((~np.isnan(level)).sum() for level in levels) for levels in zip(*marks, strict=True))
    counts = torch.tensor([phones, words / (2 * _SCORE_NOISE**2), whole / (2 * _SCORE_NOISE**2)], dtype=torch.float32)
    optimiser = torch.optim.LBFGS([head.added for head in heads], max_iter=60, line_search_fn="strong_wolfe")

    def negative_log_posterior() -> Tensor:
        optimiser.zero_grad()
        output = Output(*(part[..., -1:] for part in network.rate(*described)))
        loss = assessor_losses(output, marks).cpu() @ counts
        for head, (overall, trait, phone) in heads.items():
            spread = torch.tensor([overall, *[trait] * TRAITS, *[phone / CLASS_GAIN] * network.phones])
            loss = loss + (head.added[..., -1].cpu() / spread[: len(head.added), None]).square().sum() / 2
        loss.backward()
        return loss

    optimiser.step(negative_log_posterior)
    return network
