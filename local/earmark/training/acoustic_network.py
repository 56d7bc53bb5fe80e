"""The DNN of the DNN-HMM: spliced frames in, HMM state posteriors out.

With no encoder offsets this is the thesis's filter-bank network (3.6.3). With them, the frozen encoder's frames
join the first layer. An example is a pair of frames, since those share one encoder frame.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from earmark.alignment.posteriors import Posteriors
from earmark.features.frames import ENCODER_STRIDE
from earmark.features.spectral import MEL_BINS
from earmark.training.hardware import autocast, device
from earmark.training.loop import quick_dropout
from earmark.training.settings import NetworkSettings

_PAIRS_AT_ONCE = 2048


@dataclass(frozen=True)
class Frames:
    """One or more utterances, end to end, each padded to whole pairs."""

    fbank: Tensor  # (2 pairs, MEL_BINS)
    encoder: Tensor  # (pairs, features)
    first: Tensor  # (pairs,) the first and last pairs of the same utterance, where splicing stops
    last: Tensor

    @classmethod
    def of(cls, fbanks: Sequence[np.ndarray], encoder: np.ndarray) -> Frames:
        padded = [np.pad(fbank, ((0, len(fbank) % ENCODER_STRIDE), (0, 0)), mode="edge") for fbank in fbanks]
        pairs = torch.tensor([len(fbank) // ENCODER_STRIDE for fbank in padded])
        ends = pairs.cumsum(0)
        bounds = ((ends - pairs).repeat_interleave(pairs), (ends - 1).repeat_interleave(pairs))
        return cls(torch.from_numpy(np.concatenate(padded)), torch.from_numpy(encoder), *bounds)


class PosteriorNetwork(nn.Module):
    fbank_mean: Tensor
    fbank_scale: Tensor
    log_priors: Tensor

    def __init__(self, settings: NetworkSettings, encoder_features: int, classes: int) -> None:
        super().__init__()
        self.settings, self.encoder_features = settings, encoder_features
        width = settings.hidden[0]
        self.register_buffer("fbank_mean", torch.zeros(MEL_BINS))
        self.register_buffer("fbank_scale", torch.ones(MEL_BINS))
        self.register_buffer("log_priors", torch.zeros(classes))
        self.from_fbank = nn.Linear((2 * settings.fbank_context + 1) * MEL_BINS, width)
        if settings.encoder_offsets:
            self.from_encoder = nn.Linear(len(settings.encoder_offsets) * encoder_features, width, bias=False)
            self.place_in_pair = nn.Parameter(torch.zeros(ENCODER_STRIDE, width))
        self.layers = nn.Sequential(
            *(
                nn.Sequential(nn.LayerNorm(inputs), nn.GELU(), nn.Linear(inputs, outputs))
                for inputs, outputs in pairwise([*settings.hidden, classes])
            )
        )

    @classmethod
    def restore(cls, settings: NetworkSettings, tensors: Mapping[str, Tensor]) -> PosteriorNetwork:
        spliced = tensors["from_encoder.weight"].shape[1] if settings.encoder_offsets else 0
        network = cls(settings, spliced // max(len(settings.encoder_offsets), 1), len(tensors["log_priors"]))
        network.load_state_dict(tensors)
        return network.eval().to(device())

    def forward(self, frames: Frames, pairs: Tensor) -> Tensor:
        """(pairs,) indices to (2 pairs, classes) logits."""
        settings, place = self.settings, self.fbank_mean.device
        first, last = frames.first[pairs, None], frames.last[pairs, None]
        span = torch.arange(-settings.fbank_context, settings.fbank_context + ENCODER_STRIDE)
        rows = (ENCODER_STRIDE * pairs[:, None] + span).clamp(ENCODER_STRIDE * first, ENCODER_STRIDE * last + 1)
        fbank = (embedding(rows, frames.fbank).to(place) - self.fbank_mean) / self.fbank_scale
        if self.training:  # another microphone, or another room: one offset for each band
            fbank = fbank + settings.channel_noise * torch.randn_like(fbank[:, :1])
        hidden = self.from_fbank(torch.stack([fbank[:, :-1].flatten(1), fbank[:, 1:].flatten(1)], dim=1))

        if settings.encoder_offsets:
            rows = (pairs[:, None] + torch.tensor(settings.encoder_offsets)).clamp(first, last)
            encoder = embedding(rows, frames.encoder).to(place, torch.float32).flatten(1)
            if self.training:
                encoder = quick_dropout(encoder, settings.encoder_dropout)
            hidden = hidden + self.from_encoder(encoder)[:, None] + self.place_in_pair
        return self.layers(hidden).flatten(0, 1)

    @torch.no_grad()
    def compute_posteriors(self, fbank: np.ndarray, encoder: np.ndarray) -> Posteriors:
        frames = Frames.of([fbank], encoder)
        with autocast():
            logits = torch.cat([self(frames, pairs) for pairs in torch.arange(len(frames.first)).split(_PAIRS_AT_ONCE)])
        log_posteriors = logits[: len(fbank)].float().log_softmax(dim=-1)
        return Posteriors(log_posteriors.cpu().numpy(), self.settings.prior_weight * self.log_priors.cpu().numpy())
