"""Which phone was really said? This asks the sound alone, where the scorer also leans on how good the speaker is."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from earmark.scoring.phone_features import POSITIONS, SUMMARIES, TABLES, PhoneFeatures, acoustic_size
from earmark.training.error_injection import ANOTHER, UNKNOWN
from earmark.training.hardware import device
from earmark.training.loop import History, shuffled_batches, train
from earmark.training.settings import Schedule

_WIDTH = 192


class PhoneClassifier(nn.Module):
    def __init__(self, phones: int, features: int) -> None:
        super().__init__()
        self.phones = phones
        self.layers = nn.Sequential(
            nn.Linear(phones + acoustic_size(phones) + POSITIONS + 2 * SUMMARIES, _WIDTH),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(_WIDTH, _WIDTH),
            nn.GELU(),
            nn.Linear(_WIDTH, phones + 1),
        )
        self.per_rival = nn.Linear(TABLES, 1)  # shared by all rivals, so that a rare one needs no examples of its own
        # A second opinion, from the whole phone at once. It starts silent, and stays quiet, or it would overfit.
        self.dropout, self.whole = nn.Dropout(0.5), nn.Linear(features, phones, bias=False)
        nn.init.zeros_(self.whole.weight)

    def inputs(self, phone_features: PhoneFeatures) -> tuple[Tensor, Tensor]:
        """The neighbours' scores are included but not their names, or it would learn to spot unlikely spellings."""
        summaries = np.pad(phone_features.acoustic[:, :SUMMARIES], ((1, 1), (0, 0)))
        own = [
            np.eye(self.phones)[phone_features.phone],
            phone_features.acoustic,
            np.eye(POSITIONS)[phone_features.position],
        ]
        values = np.hstack([*own, summaries[:-2], summaries[2:]], dtype=np.float16)
        return torch.from_numpy(values).to(device()), torch.from_numpy(phone_features.encoder).to(device())

    def forward(self, values: Tensor, encoder: Tensor) -> Tensor:
        """(items, phones) log probabilities of what was said. Silence's column is ABSENT."""
        values = values.float()
        expected = values[:, : self.phones]
        tables = values[:, self.phones + SUMMARIES : self.phones + acoustic_size(self.phones)]
        rivals, trust = self.layers(values).split(self.phones, dim=1)
        logits = rivals + trust * expected + self.per_rival(tables.unflatten(1, (TABLES, -1)).mT)[..., 0]
        return (logits + 0.1 * self.whole(self.dropout(encoder.float()))).float().log_softmax(dim=1)

    def loss(self, values: Tensor, encoder: Tensor, said: Tensor) -> Tensor:
        unexpected, known = values[:, : self.phones] == 0, one_hot(said.clamp(min=0), self.phones).bool()
        possible = torch.where(said[:, None] == ANOTHER, unexpected, known)
        return -self(values, encoder).masked_fill(~possible, -1e4).logsumexp(dim=1).mean()


def train_classifier(
    phones: int,
    features: int,
    schedule: Schedule,
    examples: Iterable[tuple[PhoneFeatures, np.ndarray]],
    dev_examples: Iterable[tuple[PhoneFeatures, np.ndarray]],
    checkpoint: Path,
) -> tuple[PhoneClassifier, History]:
    torch.manual_seed(0)
    matcher = PhoneClassifier(phones, features)

    def stacked(pairs: Iterable[tuple[PhoneFeatures, np.ndarray]]) -> list[Tensor]:
        rows = [
            [column[said != UNKNOWN] for column in (*matcher.inputs(phone_features), torch.from_numpy(said))]
            for phone_features, said in pairs
        ]
        return [torch.cat(column).to(device()) for column in zip(*rows, strict=True)]

    columns, dev = stacked(examples), stacked(dev_examples)
    history = train(
        "matcher",
        matcher,
        schedule,
        lambda generator: shuffled_batches(np.arange(len(columns[0])), schedule.batch_size, generator),
        lambda batch: matcher.loss(*(column[batch] for column in columns)),
        lambda: matcher.loss(*dev).item(),
        checkpoint,
    )
    return matcher, history
