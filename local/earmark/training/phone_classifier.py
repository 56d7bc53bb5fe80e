"""Which phone was really said? This asks the sound alone, where the scorer also leans on how good the speaker is."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from earmark.scoring.phone_features import POSITIONS, SUMMARIES, TABLES, PhoneFeatures, acoustic_size
from earmark.training.error_injection import ANOTHER, UNKNOWN
from earmark.training.hardware import device
from earmark.training.loop import History, shuffled_batches, train
from earmark.training.scorer_network import Batch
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
        self.per_rival = nn.Linear(TABLES, 1)  # shared by all competitors, so that a rare one needs no examples
        # A second opinion, from the whole phone at once. It starts silent, and stays quiet, or it would overfit.
        self.dropout, self.whole = nn.Dropout(0.5), nn.Linear(features, phones, bias=False)
        nn.init.zeros_(self.whole.weight)

    def inputs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The neighbours' scores are included but not their names, or it would learn to spot unlikely spellings."""
        summaries = pad(batch.acoustic[..., :SUMMARIES], (0, 0, 1, 1))
        own = one_hot(batch.phone, self.phones).float(), batch.acoustic, one_hot(batch.position, POSITIONS).float()
        return torch.cat([*own, summaries[:, :-2], summaries[:, 2:]], dim=-1).flatten(0, 1), batch.encoder.flatten(0, 1)

    def forward(self, values: Tensor, encoder: Tensor) -> Tensor:
        """(items, phones) log probabilities of what was said. Silence's column is ABSENT."""
        values = values.float()
        expected = values[:, : self.phones]
        tables = values[:, self.phones + SUMMARIES : self.phones + acoustic_size(self.phones)]
        competitors, trust = self.layers(values).split(self.phones, dim=1)
        shared = self.per_rival(tables.unflatten(1, (TABLES, self.phones)).transpose(1, 2))[..., 0]
        logits = competitors + trust * expected + shared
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
    classifier = PhoneClassifier(phones, features)

    def stacked(pairs: Iterable[tuple[PhoneFeatures, np.ndarray]]) -> list[Tensor]:
        rows = []
        for phone_features, said in pairs:
            values, encoder = classifier.inputs(Batch.of([phone_features]))
            rows.append([column[said != UNKNOWN] for column in (values.half(), encoder, torch.from_numpy(said))])
        return [torch.cat(column).to(device()) for column in zip(*rows, strict=True)]

    columns, dev = stacked(examples), stacked(dev_examples)
    history = train(
        "phone classifier",
        classifier,
        schedule,
        lambda generator: shuffled_batches(np.arange(len(columns[0])), schedule.batch_size, generator),
        lambda batch: classifier.loss(*(column[batch] for column in columns)),
        lambda: classifier.loss(*dev).item(),
        checkpoint,
    )
    return classifier, history
