"""The thesis's assessor model, L_A + b, on the features of each phone of a sentence.

L_A is two ordinal logits: that a phone scores at least 1, and that it scores 2. Each assessor's b is added to both.
b sums to zero over the panel, which makes L_A the average assessor and b a real deviation from it. Word and
sentence scores are split in the same way.

Shapes use B for sentences, N for phones, W for words and A for assessors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot, softplus

from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import BEST_PHONE_SCORE, BEST_SCORE, SENTENCE_ASPECTS, WORD_ASPECTS
from earmark.scoring.phone_features import POSITIONS, STRESSES, PhoneFeatures, acoustic_size
from earmark.training.hardware import device
from earmark.training.settings import ScorerSettings

CLASS_GAIN = 8.0  # a bias on one phone can be several logits, and that phone comes round too seldom to learn it
TRAITS = 16  # what a bias may depend on, beside the phone; few enough to fit from a few dozen sentences
_POINTS = BEST_SCORE / BEST_PHONE_SCORE  # word and sentence scores are learnt on the phones' scale


class Batch(NamedTuple):
    """Phone features, padded to (B, N, ...). `word` is -1 in the padding."""

    phone: Tensor
    stress: Tensor
    position: Tensor
    word: Tensor
    acoustic: Tensor
    encoder: Tensor

    @classmethod
    def of(cls, sentences: Sequence[PhoneFeatures]) -> Batch:
        fields = zip(cls._fields, zip(*sentences, strict=True), strict=True)
        return cls(*(padded(arrays, -1 if name == "word" else 0) for name, arrays in fields))


class Output(NamedTuple):
    """Each level is the average assessor's value, with an axis of one, and then every assessor's bias."""

    phone: Tensor  # (B, N, 2, 1) ordinal logits
    phone_bias: Tensor  # (B, N, 2, A)
    word: Tensor  # (B, W, WORD_ASPECTS, 1)
    word_bias: Tensor
    sentence: Tensor  # (B, 1, SENTENCE_ASPECTS, 1)
    sentence_bias: Tensor

    def phone_scores(self) -> Tensor:
        """(B, N, A): what each assessor is expected to give, from 0 to 2."""
        return (self.phone + self.phone_bias).sigmoid().sum(dim=2)


class Head(nn.Module):
    """An average assessor's values, and a bias that is linear in a few traits of the item."""

    def __init__(self, inputs: int, values: int, assessors: int, panel: int, classes: int = 0) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(inputs, 96), nn.GELU())
        self.average = nn.Linear(96, values)
        self.traits = nn.Linear(96, TRAITS)
        self.bias = nn.Parameter(torch.zeros(1 + TRAITS + classes, values, panel))
        self.added = nn.Parameter(torch.zeros(1 + TRAITS + classes, values, assessors - panel))  # not centred

    def forward(self, inputs: Tensor, classes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(inputs)
        traits = [torch.ones_like(hidden[..., :1]), self.traits(hidden).tanh()]
        traits += [] if classes is None else [CLASS_GAIN * classes]
        weights = torch.cat([self.bias - self.bias.mean(dim=2, keepdim=True), self.added], dim=-1)
        bias = torch.cat(traits, dim=-1)[:, None] @ weights.transpose(0, 1)  # no size is named, so any panel fits
        return self.average(hidden)[..., None], bias.transpose(1, 2)


class ScorerNetwork(nn.Module):
    def __init__(
        self, settings: ScorerSettings, phones: int, features: int, assessors: int, panel: int, streams: int = 1
    ) -> None:
        """The first `panel` assessors are those it was trained on. Any others were fitted afterwards."""
        super().__init__()
        self.phones, self.panel, self.streams, width = phones, panel, streams, settings.width
        self.acoustic = nn.Linear(streams * acoustic_size(phones), width)
        self.encoder = nn.Linear(features, width, bias=False)
        self.expected = nn.Linear(phones + STRESSES + POSITIONS, width, bias=False)
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Linear(width, width))
        self.context = nn.ModuleList(_BothWays(width) for _ in range(settings.layers))
        self.dropout, self.encoder_dropout = nn.Dropout(settings.dropout), nn.Dropout(settings.encoder_dropout)
        self.norm = nn.LayerNorm(width)
        self.salience = nn.Linear(width, 1)
        self.phone = Head(3 * width, 2, assessors, panel, phones)
        self.word = Head(3 * width, len(WORD_ASPECTS), assessors, panel)
        self.sentence = Head(2 * width, len(SENTENCE_ASPECTS), assessors, panel)

    def forward(self, batch: Batch) -> Output:
        return self.rate(*self.describe(batch))

    def describe(self, batch: Batch) -> tuple[Tensor, ...]:
        """Everything that is the same for all assessors: vectors for phones, words and sentences, and phone classes."""
        real, phone = batch.word >= 0, one_hot(batch.phone, self.phones).float()
        expected = torch.cat([phone, one_hot(batch.stress, STRESSES), one_hot(batch.position, POSITIONS)], dim=-1)
        hidden = self.acoustic(batch.acoustic) + 3 * self.expected(expected)
        hidden = hidden + self.encoder(self.encoder_dropout(batch.encoder.float()))
        hidden = self.mix(hidden)
        for layer in self.context:
            hidden = hidden + layer(self.dropout(hidden), real.sum(dim=1))
        hidden = self.dropout(self.norm(hidden))

        words = torch.arange(batch.word.max() + 1, device=real.device)  # type: ignore[call-overload]
        members = batch.word[:, None] == words[:, None]
        word_mean, word_salient = self._pool(hidden, members)
        sentence_mean, sentence_salient = self._pool(hidden, real[:, None])
        own_word = members.to(word_salient).transpose(1, 2) @ word_salient
        return (
            torch.cat([hidden, own_word, sentence_mean.expand_as(hidden)], dim=-1),
            torch.cat([word_mean, word_salient, sentence_mean.expand_as(word_mean)], dim=-1),
            torch.cat([sentence_mean, sentence_salient], dim=-1),
            phone,
        )

    def rate(self, phones: Tensor, words: Tensor, sentences: Tensor, classes: Tensor) -> Output:
        logits, phone_bias = self.phone(phones, classes)
        (word, word_bias), (sentence, sentence_bias) = self.word(words), self.sentence(sentences)
        is_two, gap = logits.unbind(dim=2)
        return Output(
            torch.stack([is_two + 2 + softplus(gap + 1), is_two + 2], dim=2),  # most phones are correct
            phone_bias,
            _POINTS * (word + 1.8),
            _POINTS * word_bias,
            _POINTS * (sentence + 1.5),
            _POINTS * sentence_bias,
        )

    def _pool(self, hidden: Tensor, members: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of each group of phones, and a mean that favours those that matter, such as the worst."""
        outside, salience = torch.where(members, 0.0, -1e4), self.salience(hidden).transpose(1, 2)
        return outside.softmax(dim=-1) @ hidden, (outside + salience).softmax(dim=-1) @ hidden


class _BothWays(nn.Module):
    """A bidirectional LSTM that padding cannot reach. Packed sequences would do the same, far more slowly."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))

    def forward(self, hidden: Tensor, lengths: Tensor) -> Tensor:
        steps = torch.arange(hidden.shape[1], device=hidden.device)
        mirror = ((lengths[:, None] - 1 - steps) % hidden.shape[1])[..., None].expand_as(hidden)
        backwards = self.backwards(hidden.gather(1, mirror))[0]
        return torch.cat([self.forwards(hidden)[0], backwards.gather(1, mirror[..., : backwards.shape[-1]])], dim=-1)


def assessor_losses(output: Output, each: Sequence[Scores]) -> Tensor:
    """How badly each assessor's own marks are predicted, for phones, words and the sentence."""
    phone, word, sentence = (padded(level, np.nan) for level in zip(*each, strict=True))
    reached = (phone[:, :, None] - torch.arange(2, device=phone.device)[:, None]).clamp(0, 1)
    surprise = binary_cross_entropy_with_logits(
        output.phone + output.phone_bias, reached.nan_to_num(), reduction="none"
    )
    return torch.stack(
        [
            2 * _mean_where_rated(surprise, reached),
            _squared_error(output.word + output.word_bias, word, _POINTS),
            _squared_error(output.sentence + output.sentence_bias, sentence, _POINTS),
        ]
    )


def panel_losses(output: Output, panel: Sequence[Scores]) -> Tensor:
    """The squared error against the panel's scores, for phones, words and the sentence."""
    phone, word, sentence = (padded(level, np.nan) for level in zip(*panel, strict=True))
    expected = output.phone_scores().mean(dim=-1, keepdim=True)
    return torch.stack(
        [
            _squared_error(expected, phone, 1),
            _squared_error(output.word, word, _POINTS),
            _squared_error(output.sentence, sentence, _POINTS),
        ]
    )


def padded(arrays: Sequence[np.ndarray], padding: float) -> Tensor:
    tensors = [torch.from_numpy(array) for array in arrays]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=padding).to(device())


def _squared_error(predicted: Tensor, marks: Tensor, unit: float) -> Tensor:
    return _mean_where_rated(((predicted - marks.nan_to_num()) / unit).square(), marks)


def _mean_where_rated(losses: Tensor, marks: Tensor) -> Tensor:
    rated = ~marks.isnan()
    return (losses * rated).sum() / rated.sum().clamp(min=1)
