"""Which syllable of a word was stressed. Each is scored beside its neighbours, and a word's scores then compete."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from earmark.scoring.stress_features import CUES, PLACE, StressFeatures
from earmark.training.export import export
from earmark.training.hardware import device
from earmark.training.loop import shuffled_batches, train
from earmark.training.scorer_network import padded
from earmark.training.stress_settings import StressSettings

_EDGES = [PLACE.index("is_first"), PLACE.index("is_last")]
_LABEL_DOUBT = 0.03  # a voice does not always move the stress when told to, and a reader may have


class StressedWord(NamedTuple):
    features: StressFeatures
    stressed: int


class StressNetwork(nn.Module):
    def __init__(self, settings: StressSettings, features: int) -> None:
        super().__init__()
        width, self.encoder_dropout = settings.width, nn.Dropout(settings.encoder_dropout)
        self.cues, self.encoder = nn.Linear(CUES, width), nn.Linear(features, width, bias=False)
        self.score = nn.Sequential(
            nn.GELU(), nn.Dropout(settings.dropout), nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, 1)
        )

    def forward(self, cues: Tensor, encoder: Tensor) -> Tensor:
        """(syllables, CUES) and (syllables, features), of one word after another, to (syllables,) logits."""
        own = self.cues(cues) + self.encoder(self.encoder_dropout(encoder))
        before, after = (
            torch.cat([own[cut:], own[:cut]]) * (1 - cues[:, edge, None])
            for cut, edge in zip((-1, 1), _EDGES, strict=True)
        )
        return self.score(torch.cat([own, before, after], dim=1))[:, 0]

    def graph(self) -> bytes:
        example = {"cues": torch.zeros(3, CUES), "encoder": torch.zeros(3, self.encoder.in_features)}
        return export(self, nn.Module.__call__, example, dict.fromkeys(example, (0,)))


def train_stress_network(
    settings: StressSettings, words: Sequence[StressedWord], dev: Sequence[StressedWord], checkpoint: Path
) -> StressNetwork:
    torch.manual_seed(0)
    network, every = StressNetwork(settings, words[0].features.encoder.shape[1]), [*words, *dev]
    fields = zip(*(word.features for word in every), strict=True)
    cues, encoder = (torch.tensor(np.concatenate(field), device=device()) for field in fields)
    bounds = np.cumsum([len(word.features.cues) for word in every])
    rows = padded(np.split(np.arange(bounds[-1]), bounds[:-1]), -1)  # (words, most syllables)
    stressed = torch.tensor([word.stressed for word in every], device=device())

    def loss(numbers: np.ndarray) -> Tensor:
        own = rows[numbers]
        is_real = own >= 0
        scores = network(cues[own[is_real]], encoder[own[is_real]].float()).float()
        logits = torch.full(own.shape, -1e4, device=scores.device).masked_scatter(is_real, scores)
        evenly = is_real / is_real.sum(dim=1, keepdim=True)
        return torch.lerp(cross_entropy(logits, stressed[numbers]), cross_entropy(logits, evenly), _LABEL_DOUBT)

    train(
        "stress",
        network,
        settings,
        lambda generator: shuffled_batches(np.arange(len(words)), settings.batch_size, generator),
        loss,
        lambda: loss(np.arange(len(words), len(every))).item(),
        checkpoint,
    )
    return network
