"""The lower layers of Whisper's encoder, run on a recording's own length rather than on 30 padded seconds.

It reads the Hugging Face checkpoint directly: importing transformers would take longer than scoring a clip.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import kaldi_native_fbank as knf
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import conv1d, gelu, layer_norm, linear, scaled_dot_product_attention

from earmark.features.frames import FRAME_SAMPLES
from earmark.io.audio import SAMPLE_RATE
from earmark.training.hardware import device, fast_dtype

_WINDOW_SAMPLES = 400
_ENCODER_WEIGHT = re.compile(r"(?:model\.)?encoder\.(?P<name>(?:layers\.(?P<layer>\d+))?.*)")


class WhisperEncoder:
    def __init__(self, config: dict[str, Any], checkpoint: Path, taps: Sequence[int]) -> None:
        self._taps, self._heads = taps, config["encoder_attention_heads"]
        self._mel_filters = _mel_filters(config["num_mel_bins"])
        with safe_open(checkpoint, "pt") as file:
            matches = filter(None, map(_ENCODER_WEIGHT.fullmatch, file.keys()))
            weights = {
                match["name"]: file.get_tensor(match[0]) for match in matches if int(match["layer"] or 0) < max(taps)
            }
        self.first_weight = weights["conv1.weight"]
        self._weights = {name: weight.to(device(), fast_dtype()) for name, weight in weights.items()}

    def __call__(self, samples: Tensor) -> list[Tensor]:
        """(samples,) to one (encoder frames, width) matrix for each tap."""
        hidden = self._log_mel(samples).to(device(), fast_dtype())
        hidden = gelu(conv1d(hidden, *self._affine("conv1"), padding=1))
        hidden = gelu(conv1d(hidden, *self._affine("conv2"), stride=2, padding=1)).T.contiguous()
        # The residual stream stays in fp32, so that rounding does not build up from layer to layer.
        hidden = hidden.float() + self._weights["embed_positions.weight"][: len(hidden)]
        states = []
        for layer in range(max(self._taps)):
            hidden = hidden + self._attention(f"layers.{layer}", hidden)
            hidden = hidden + self._feed_forward(f"layers.{layer}", hidden)
            states.append(hidden)
        return [states[tap - 1] for tap in self._taps]

    def _attention(self, layer: str, hidden: Tensor) -> Tensor:
        normed = self._norm(f"{layer}.self_attn_layer_norm", hidden)
        query, key, value = (
            self._linear(f"{layer}.self_attn.{name}_proj", normed).view(1, len(hidden), self._heads, -1).transpose(1, 2)
            for name in "qkv"
        )
        attended = scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape_as(hidden)
        return self._linear(f"{layer}.self_attn.out_proj", attended)

    def _feed_forward(self, layer: str, hidden: Tensor) -> Tensor:
        normed = self._norm(f"{layer}.final_layer_norm", hidden)
        return self._linear(f"{layer}.fc2", gelu(self._linear(f"{layer}.fc1", normed)))

    def _norm(self, name: str, hidden: Tensor) -> Tensor:
        return layer_norm(hidden.to(fast_dtype()), hidden.shape[-1:], *self._affine(name))

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        return linear(inputs, *self._affine(name))

    def _affine(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")

    def _log_mel(self, samples: Tensor) -> Tensor:
        window = torch.hann_window(_WINDOW_SAMPLES)
        spectrum = samples.stft(_WINDOW_SAMPLES, FRAME_SAMPLES, window=window, pad_mode="constant", return_complex=True)
        log_mel = (self._mel_filters @ spectrum.abs().square()).clamp(min=1e-10).log10()
        return (log_mel.clamp(min=log_mel.max() - 8) + 4) / 4


def _mel_filters(bins: int) -> Tensor:
    mel, frame = knf.MelBanksOptions(), knf.FrameExtractionOptions()
    mel.num_bins, mel.low_freq, mel.is_librosa = bins, 0, True
    frame.samp_freq, frame.round_to_power_of_two = SAMPLE_RATE, False
    return torch.from_numpy(knf.MelBanks(mel, frame).get_matrix()).float()
