"""Which phone was really said? This asks the sound alone, where the scorer also leans on how good the speaker is."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from earmark.scoring.phone_features import LAYOUT, POSITIONS, SUMMARIES, TABLES, PhoneFeatures, acoustic_size
from earmark.training.error_injection import ANOTHER, UNKNOWN
from earmark.training.hardware import device
from earmark.training.loop import History, shuffled_batches, train
from earmark.training.scorer_network import Batch
from earmark.training.settings import Schedule

_WIDTH = 192
# How clear and how quick the speech is, whatever the text. In a poor room or a strong accent, a miss means less.
_CLARITY = [LAYOUT.summaries.index(name) for name in ("best_mean_log_posterior", "entropy", "log_duration")]
_WORD_PHONES = 3  # so that the value for a recording's shortness is about 1 for a word alone


class PhoneClassifier(nn.Module):
    def __init__(self, phones: int, features: int, streams: int = 1, hears_clarity: bool = True) -> None:
        """Models of format 1 did not hear how clear the whole recording is."""
        super().__init__()
        self.phones, self.streams, self.hears_clarity = phones, streams, hears_clarity
        inputs = phones + POSITIONS + streams * (acoustic_size(phones) + 2 * SUMMARIES)
        self.layers = nn.Sequential(
            nn.Linear(inputs + hears_clarity * (1 + streams * len(_CLARITY)), _WIDTH),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(_WIDTH, _WIDTH),
            nn.GELU(),
            nn.Linear(_WIDTH, phones + 1),
        )
        self.per_rival = nn.Linear(streams * TABLES, 1)  # shared by all competitors, so a rare one needs no examples
        # A second opinion, from the whole phone at once. It starts silent, and stays quiet, or it would overfit.
        self.dropout, self.whole = nn.Dropout(0.5), nn.Linear(features, phones, bias=False)
        nn.init.zeros_(self.whole.weight)

    def inputs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The neighbours' scores are included but not their names, or it would learn to spot unlikely spellings."""
        summaries = torch.stack(batch.acoustic.split(acoustic_size(self.phones), dim=2), dim=2)[..., :SUMMARIES]
        beside = pad(summaries.flatten(2), (0, 0, 1, 1))
        values = [one_hot(batch.phone, self.phones).float(), batch.acoustic, one_hot(batch.position, POSITIONS).float()]
        values += [beside[:, :-2], beside[:, 2:]]
        if self.hears_clarity:
            ones, clarity = torch.ones_like(beside[:, 2:, :1]), summaries[..., _CLARITY].flatten(2)
            values += [ones * clarity.mean(dim=1, keepdim=True), ones * _WORD_PHONES / ones.sum(dim=1, keepdim=True)]
        return torch.cat(values, dim=-1).flatten(0, 1), batch.encoder.flatten(0, 1)

    def forward(self, values: Tensor, encoder: Tensor) -> Tensor:
        """(items, phones) log probabilities of what was said. Silence's column is ABSENT."""
        values, size = values.float(), acoustic_size(self.phones)
        expected = values[:, : self.phones]
        streams = values[:, self.phones : self.phones + self.streams * size].unflatten(1, (self.streams, size))
        tables = streams[..., SUMMARIES:].reshape(-1, self.streams * TABLES, self.phones)
        competitors, trust = self.layers(values).split(self.phones, dim=1)
        logits = competitors + trust * expected + self.per_rival(tables.transpose(1, 2))[..., 0]
        return (logits + 0.1 * self.whole(self.dropout(encoder.float()))).float().log_softmax(dim=1)

    def loss(self, values: Tensor, encoder: Tensor, said: Tensor) -> Tensor:
        unexpected, known = values[:, : self.phones] == 0, one_hot(said.clamp(min=0), self.phones).bool()
        possible = torch.where(said[:, None] == ANOTHER, unexpected, known)
        return -self(values, encoder).masked_fill(~possible, -1e4).logsumexp(dim=1).mean()


def train_classifier(
    phones: int,
    features: int,
    streams: int,
    schedule: Schedule,
    examples: Iterable[tuple[PhoneFeatures, np.ndarray]],
    dev_examples: Iterable[tuple[PhoneFeatures, np.ndarray]],
    checkpoint: Path,
) -> tuple[PhoneClassifier, History]:
    torch.manual_seed(0)
    classifier = PhoneClassifier(phones, features, streams)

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
