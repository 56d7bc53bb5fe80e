"""The attention-based segmental incorrectness model (thesis 3.3), and its ways of telling assessors apart (5.4, 5.6).

                      +-> FFN_A --> L_A ----------------------+
    frames -> encoder |              |                        +--> L_A + L_b, for each assessor
                      +- - - - - - - +--> FFN_b --> L_b ------+
                                assessor tag -^

`bias` says what sees the tag:

    none              nothing; one model for each reference (BASE-S)
    heads             nothing, but each reference has its own output layer
    tag               the one encoder (BASE-M)
    dual              a second encoder (DASIM)
    encoding          FFN_b, with the encoding (ASIM1)
    encoding+logits   FFN_b, with the encoding and L_A (ASIM2)
    logits            FFN_b, with L_A (ASIM3)

Shapes use B for windows, T for frames, R for references and O for outputs.
"""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from earmark.asim.settings import AsimSettings
from earmark.evaluation.windows import INPUT_FRAMES
from earmark.training.hardware import Dense, dense
from earmark.training.loop import quick_dropout


class Logits(NamedTuple):
    independent: Tensor  # L_A, (B, 1, O); or the whole (B, R, O), where the model has no bias network
    bias: Tensor | None = None  # L_b, (B, R, O)
    encoding: Tensor | None = None  # (B, T, width), of the encoder that all references share

    def total(self) -> Tensor:
        return self.independent if self.bias is None else self.independent + self.bias


class SegmentEncoder(nn.Module):
    def __init__(self, features: int, settings: AsimSettings) -> None:
        super().__init__()
        width = 2 * settings.lstm_size
        self.lstm = nn.LSTM(features, settings.lstm_size, settings.lstm_layers, batch_first=True, bidirectional=True)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.gain = nn.Parameter(torch.ones(width))
        self.norm = nn.LayerNorm(width)
        self.dropout = settings.dropout

    def forward(self, frames: Tensor) -> Tensor:
        """(B, T, features) to (B, T, width)."""
        states = self.states(frames)
        encoding = self.norm(torch.addcmul(states, self.attention(states), states))
        return quick_dropout(encoding.flatten(1), self.dropout).view_as(encoding) if self.training else encoding

    def states(self, frames: Tensor) -> Tensor:
        """Always in fp32. Asked for bf16, cuDNN's LSTM runs in fp16, where small gradients vanish."""
        with torch.autocast(frames.device.type, enabled=False):
            return self.lstm(frames.float())[0].contiguous()

    def attention(self, states: Tensor) -> Tensor:
        """Eq. 3.9 and 3.10: a softmax over time for each channel. Both matrices act on the same state, so they add."""
        energy = dense(states, self.query.weight + self.key.weight, self.query.bias)
        return (self.gain * energy.tanh()).softmax(dim=1)


class FeedForward(nn.Module):
    """Its first layer reads a part that all references share, and optionally a one-hot tag."""

    def __init__(self, inputs: int, outputs: int, layers: int, size: int, tags: int = 0) -> None:
        super().__init__()
        self.first = Dense(inputs, size)
        self.tag = nn.Embedding(tags, size) if tags else None
        sizes = [size] * layers + [outputs]
        self.rest = nn.Sequential(*(nn.Sequential(nn.ReLU(), Dense(*pair)) for pair in pairwise(sizes)))

    def forward(self, inputs: Tensor, tags: Tensor | None = None) -> Tensor:
        """(B, ...) inputs to (B, 1, outputs), or with (B, R) tags to (B, R, outputs)."""
        hidden = self.first(inputs.flatten(1))[:, None]
        return self.rest(hidden if self.tag is None else hidden + self.tag(tags))


class Asim(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(
        self,
        settings: AsimSettings,
        features: int,
        outputs: int,
        references: int,
        factors: int = 0,
        frames: int = INPUT_FRAMES,
    ) -> None:
        super().__init__()
        self.settings, self.outputs, self.references = settings, outputs, references
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        features += factors * (settings.factors_into == "frames")
        encoding, bias = frames * 2 * settings.lstm_size, settings.bias
        sizes = settings.ffn_layers, settings.ffn_size
        if bias != "tag":
            self.encoder = SegmentEncoder(features, settings)
            self.independent = FeedForward(encoding, outputs * (references if bias == "heads" else 1), *sizes)
        if settings.tags_the_input:
            self.tagged_encoder = SegmentEncoder(features + references, settings)
            self.bias = FeedForward(encoding, outputs, *sizes)
        elif settings.has_bias_network:
            inputs = encoding * ("encoding" in bias) + outputs * ("logits" in bias)
            inputs += factors * (settings.factors_into == "bias")
            self.bias = FeedForward(inputs, outputs, *sizes, tags=references)
            steps = {"relu": nn.ReLU(), "layer": nn.LayerNorm(outputs), "none": nn.Identity()}
            self.logit_norm = nn.Sequential(*(steps[step] for step in settings.logit_norm.split("+")))

    def forward(self, frames: Tensor, tags: Tensor, factors: Tensor) -> Logits:
        """From (B, T, features) frames, (B, R) references and (B, factors) of the speaker."""
        settings, frames = self.settings, self._inputs(frames, factors)
        if settings.bias == "tag":
            return Logits(self._tagged(frames, tags))
        encoding = self.encoder(frames)
        independent = self.independent(encoding)
        if not settings.has_bias_network:
            heads = independent.view(len(frames), -1, self.outputs)
            return Logits(heads.take_along_dim(tags[..., None], dim=1), None, encoding)

        def bias_of(tags: Tensor) -> Tensor:
            if settings.bias == "dual":
                return self._tagged(frames, tags)
            available = {"encoding": encoding.flatten(1), "logits": self.logit_norm(independent[:, 0])}
            inputs = [available[name] for name in settings.bias.split("+")]
            return self.bias(torch.cat(inputs + [factors] * (settings.factors_into == "bias"), dim=1), tags)

        if not settings.centred:
            return Logits(independent, bias_of(tags), encoding)
        everyone = bias_of(torch.arange(self.references).to(tags).expand(len(tags), -1))
        centred = everyone - everyone.mean(dim=1, keepdim=True)
        return Logits(independent, centred.take_along_dim(tags[..., None], dim=1), encoding)

    def attention(self, frames: Tensor, factors: Tensor, tag: int | None = None) -> Tensor:
        """(B, T), averaged over channels: of the shared encoder, or with a tag of the one that sees it."""
        frames, encoder = self._inputs(frames, factors), self.encoder if tag is None else self.tagged_encoder
        if tag is not None:
            frames = _beside(frames, torch.eye(self.references)[tag].to(frames).expand(len(frames), -1))
        return encoder.attention(encoder.states(frames)).mean(dim=2)

    def _inputs(self, frames: Tensor, factors: Tensor) -> Tensor:
        frames = (frames - self.mean) / self.scale
        if self.training and self.settings.feature_dropout:
            frames = quick_dropout(frames, self.settings.feature_dropout)
        return _beside(frames, factors) if self.settings.factors_into == "frames" else frames

    def _tagged(self, frames: Tensor, tags: Tensor) -> Tensor:
        one_hots = nn.functional.one_hot(tags.T, self.references)
        return torch.cat([self.bias(self.tagged_encoder(_beside(frames, tag))) for tag in one_hots], dim=1)


def _beside(frames: Tensor, constants: Tensor) -> Tensor:
    """Append a window's (B, values) to each of its frames."""
    return torch.cat([frames, constants[:, None].expand(-1, frames.shape[1], -1)], dim=2)
