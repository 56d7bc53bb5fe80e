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

import torch
from torch import Tensor, nn

from earmark.models.windows import INPUT_FRAMES
from earmark.settings import AsimSettings


class SegmentEncoder(nn.Module):
    def __init__(self, features: int, settings: AsimSettings) -> None:
        super().__init__()
        width = 2 * settings.lstm_size
        self.lstm = nn.LSTM(features, settings.lstm_size, settings.lstm_layers, batch_first=True, bidirectional=True)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.gain = nn.Parameter(torch.ones(width))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, frames: Tensor) -> Tensor:
        """(B, T, features) to (B, T x width)."""
        states, _ = self.lstm(frames)
        return self.dropout(self.norm(self.attention(states) * states + states)).flatten(1)

    def attention(self, states: Tensor) -> Tensor:
        """Eq. 3.9 and 3.10: a softmax over time for each channel. Both matrices act on the same state, so they add."""
        energy = nn.functional.linear(states, self.query.weight + self.key.weight, self.query.bias)
        return (self.gain * energy.tanh()).softmax(dim=1)


class FeedForward(nn.Module):
    """Its first layer reads a part that all references share, and optionally a one-hot tag."""

    def __init__(self, inputs: int, outputs: int, settings: AsimSettings, tags: int = 0) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, settings.ffn_size)
        self.tag = nn.Embedding(tags, settings.ffn_size) if tags else None
        sizes = [settings.ffn_size] * settings.ffn_layers + [outputs]
        self.rest = nn.Sequential(*(nn.Sequential(nn.ReLU(), nn.Linear(*pair)) for pair in pairwise(sizes)))

    def forward(self, inputs: Tensor, tags: Tensor | None = None) -> Tensor:
        """(B, inputs) to (B, 1, outputs), or with (B, R) tags to (B, R, outputs)."""
        hidden = self.first(inputs)[:, None]
        return self.rest(hidden if self.tag is None else hidden + self.tag(tags))


class Asim(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, settings: AsimSettings, features: int, outputs: int, references: int) -> None:
        super().__init__()
        self.settings, self.outputs, self.references = settings, outputs, references
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        encoding, bias = INPUT_FRAMES * 2 * settings.lstm_size, settings.bias
        if bias != "tag":
            self.encoder = SegmentEncoder(features, settings)
            self.independent = FeedForward(encoding, outputs * (references if bias == "heads" else 1), settings)
        if self.tags_the_input:
            self.tagged_encoder = SegmentEncoder(features + references, settings)
            self.bias = FeedForward(encoding, outputs, settings)
        elif bias not in ("none", "heads"):
            inputs = encoding * ("encoding" in bias) + outputs * ("logits" in bias)
            self.bias = FeedForward(inputs, outputs, settings, tags=references)
            steps = {"relu": nn.ReLU(), "layer": nn.LayerNorm(outputs), "none": nn.Identity()}
            self.logit_norm = nn.Sequential(*(steps[step] for step in settings.logit_norm.split("+")))

    @property
    def tags_the_input(self) -> bool:
        """If so, each reference costs a pass of the encoder. Otherwise one pass serves them all."""
        return self.settings.bias in ("tag", "dual")

    def forward(self, frames: Tensor, tags: Tensor) -> Tensor:
        """(B, T, features) and (B, R) references to (B, R, O) logits."""
        frames, bias = (frames - self.mean) / self.scale, self.settings.bias
        if bias == "tag":
            return self._tagged(frames, tags)
        encoding = self.encoder(frames)
        independent = self.independent(encoding)
        if bias in ("none", "heads"):
            return independent.view(len(frames), -1, self.outputs).take_along_dim(tags[..., None], dim=1)
        if bias == "dual":
            return independent + self._tagged(frames, tags)
        inputs = {"encoding": encoding, "logits": self.logit_norm(independent[:, 0])}
        return independent + self.bias(torch.cat([inputs[name] for name in bias.split("+")], dim=1), tags)

    def _tagged(self, frames: Tensor, tags: Tensor) -> Tensor:
        one_hot = nn.functional.one_hot(tags.T, self.references)[:, :, None].expand(-1, -1, frames.shape[1], -1)
        return torch.cat([self.bias(self.tagged_encoder(torch.cat([frames, tag], dim=2))) for tag in one_hot], dim=1)
