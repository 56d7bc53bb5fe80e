"""Which phone was really said? This asks the sound alone, where the scorer also leans on how good the speaker is.

Real corpora have few clean substitutions, so it learns from planted ones. The recording stays as it is and the text
is changed: a well-said phone gets another label, or a phone is added that nobody said.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from earmark.acoustic.graph import Pronunciation
from earmark.acoustic.rivals import ABSENT
from earmark.corpus.phones import PhoneSet
from earmark.hardware import device
from earmark.models.evidence import POSITIONS, SUMMARIES, TABLES, Evidence, acoustic_size
from earmark.settings import Schedule
from earmark.training import shuffled_batches, train

UNKNOWN, ANOTHER = -1, -2  # what was said, where it is no phone's number: anyone's guess, or surely not the expected

_SWAP_RATE = 0.2  # of well-said phones
_ADDITION_RATE = 0.1  # of words
_ADDED_AT_END = 0.6  # dropped endings are the commonest omission


class Matcher(nn.Module):
    def __init__(self, phones: int, width: int = 192) -> None:
        super().__init__()
        self.phones = phones
        inputs = acoustic_size(phones) + 2 * SUMMARIES + phones + POSITIONS
        self.layers = nn.Sequential(
            nn.Linear(inputs, width),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, phones + 1),
        )
        self.per_rival = nn.Linear(TABLES, 1)  # shared by all rivals, so that a rare one needs no examples of its own

    def inputs(self, evidence: Evidence) -> Tensor:
        """The neighbours' scores are included but not their names, or it would learn to spot unlikely spellings."""
        summaries = np.pad(evidence.acoustic[:, :SUMMARIES], ((1, 1), (0, 0)))
        names = [np.eye(self.phones)[evidence.phone], evidence.acoustic, np.eye(POSITIONS)[evidence.position]]
        return torch.from_numpy(np.hstack([*names, summaries[:-2], summaries[2:]], dtype=np.float32)).to(device())

    def forward(self, inputs: Tensor) -> Tensor:
        """(items, inputs) to (items, phones) log probabilities of what was said; silence's column is ABSENT."""
        expected = inputs[:, : self.phones]
        tables = inputs[:, self.phones + SUMMARIES : self.phones + acoustic_size(self.phones)]
        rivals, trust = self.layers(inputs).split(self.phones, dim=1)
        logits = rivals + trust * expected + self.per_rival(tables.unflatten(1, (TABLES, -1)).mT)[..., 0]
        return logits.float().log_softmax(dim=1)

    def loss(self, inputs: Tensor, said: Tensor) -> Tensor:
        allowed = torch.where(
            said[:, None] == ANOTHER, 1 - inputs[:, : self.phones], one_hot(said.clamp(min=0), self.phones)
        )
        return -self(inputs).masked_fill(allowed == 0, -1e4).logsumexp(dim=1).mean()


def train_matcher(
    phones: int,
    schedule: Schedule,
    examples: Iterable[tuple[Evidence, np.ndarray]],
    dev_examples: Iterable[tuple[Evidence, np.ndarray]],
    checkpoint: Path,
) -> tuple[Matcher, list[tuple[float, float]]]:
    torch.manual_seed(0)
    matcher = Matcher(phones)

    def known(pairs: Iterable[tuple[Evidence, np.ndarray]]) -> list[Tensor]:
        rows = [
            (matcher.inputs(evidence)[said != UNKNOWN], torch.from_numpy(said[said != UNKNOWN]))
            for evidence, said in pairs
        ]
        return [torch.cat(column).to(device()) for column in zip(*rows, strict=True)]

    (inputs, said), dev = known(examples), known(dev_examples)
    history = train(
        "matcher",
        matcher,
        schedule,
        lambda generator: shuffled_batches(np.arange(len(said)), schedule.batch_size, generator),
        lambda batch: matcher.loss(inputs[batch], said[batch]),
        lambda: matcher.loss(*dev).item(),
        checkpoint,
    )
    return matcher, history


class Planted(NamedTuple):
    pronunciations: list[Pronunciation]
    said: np.ndarray  # (phones,) numbers, ABSENT, UNKNOWN or ANOTHER


class Planter:
    def __init__(self, phones: PhoneSet, sentences: Sequence[Evidence]) -> None:
        """Learn which phones sound alike, and which end words, so that planted errors are as hard as real ones."""
        self._phones = phones
        expected = np.concatenate([evidence.phone for evidence in sentences])
        is_last = np.concatenate([evidence.position for evidence in sentences]) >= 2
        confusion = np.zeros((len(phones), len(phones)))
        np.add.at(confusion, expected, np.concatenate([evidence.posteriors() for evidence in sentences]))
        confusion /= confusion.sum(axis=1, keepdims=True) + 1
        self._likeness = (confusion + confusion.T + 1e-4) ** 0.7 * (1 - np.eye(len(phones)))
        self._likeness[:, ABSENT] = 0
        self._endings = np.bincount(expected[is_last], minlength=len(phones)).astype(float)

    def plant(self, words: Sequence[Pronunciation], said: np.ndarray, generator: np.random.Generator) -> Planted:
        """`said` is what is known of the phones as they stand."""

        def draw(weights: np.ndarray) -> str:
            return self._phones.names[generator.choice(len(weights), p=weights / weights.sum())]

        pronunciations: list[Pronunciation] = []
        truths: list[int] = []
        known, just_swapped = iter(said.tolist()), False
        for word in words:
            entries = []
            for symbol, truth in zip(word, known, strict=False):
                just_swapped = truth > ABSENT and not just_swapped and generator.random() < _SWAP_RATE
                entries.append((draw(self._likeness[truth]) if just_swapped else symbol, truth))
            if generator.random() < _ADDITION_RATE and all(truth > ABSENT for _, truth in entries):
                place = len(entries) if generator.random() < _ADDED_AT_END else generator.integers(len(entries))
                weights = self._endings + 1e-9
                weights[[ABSENT, *(truth for _, truth in entries[max(place - 1, 0) : place + 1])]] = 0
                entries.insert(place, (draw(weights), ABSENT))
            pronunciations.append([symbol for symbol, _ in entries])
            truths += [truth for _, truth in entries]
        return Planted(pronunciations, np.array(truths))
