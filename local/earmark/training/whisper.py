"""The lower layers of Whisper's encoder, run on a recording's own length rather than on 30 padded seconds.

Parameters bear the names that they have in the Hugging Face checkpoint. Shapes use B for recordings and T for
encoder frames.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention


class WhisperLayers(nn.Module):
    def __init__(self, config: Mapping[str, Any], taps: Sequence[int], half_rate_from: int = 0) -> None:
        """Layers count from 1. Those from `half_rate_from` up see pairs of frames; with 0, none does."""
        super().__init__()
        width = config["d_model"]
        self.taps, self.half_rate_from = taps, half_rate_from
        self.conv1 = nn.Conv1d(config["num_mel_bins"], width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(config["max_source_positions"], width)
        self.layers = nn.ModuleList(
            _Layer(width, config["encoder_attention_heads"], config["encoder_ffn_dim"]) for _ in range(max(taps))
        )

    def forward(self, log_mel: Tensor, real: Tensor | None = None) -> Tensor:
        """(B, bins, 2 T) to (B, taps, T, width), each frame at unit variance. `real` is (B, T), false in padding."""
        hidden = gelu(self.conv2(gelu(self.conv1(log_mel)))).transpose(1, 2)
        frames = torch.arange(hidden.shape[1], device=hidden.device)
        # The residual stream stays in fp32, so that rounding does not build up from layer to layer.
        hidden = hidden.float() + self.embed_positions(frames)
        states, detail = [], None
        for number, layer in enumerate(self.layers, start=1):
            if number == self.half_rate_from:
                pairs = (hidden[:, ::2] + hidden[:, (frames[::2] + 1).clamp(max=frames[-1])]) / 2
                hidden, detail = pairs, hidden - pairs[:, frames // 2]  # what tells a pair's two frames apart
                real = None if real is None else real[:, ::2]
            hidden = layer(hidden, None if real is None else real[:, None, None])
            if number in self.taps:
                states.append(hidden if detail is None else hidden[:, frames // 2] + detail)
        tapped = torch.stack([states[sorted(set(self.taps)).index(tap)] for tap in self.taps], dim=1)
        return layer_norm(tapped, (self.conv2.out_channels,))


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.self_attn = nn.LayerNorm(width), _Attention(width, heads)
        self.final_layer_norm, self.fc1, self.fc2 = (
            nn.LayerNorm(width),
            nn.Linear(width, inner),
            nn.Linear(inner, width),
        )

    def forward(self, hidden: Tensor, visible: Tensor | None) -> Tensor:
        hidden = hidden + self.self_attn(self.self_attn_layer_norm(hidden), visible)
        return hidden + self.fc2(gelu(self.fc1(self.final_layer_norm(hidden))))


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.split = heads, width // heads
        self.q_proj, self.v_proj, self.out_proj = (nn.Linear(width, width) for _ in range(3))
        self.k_proj = nn.Linear(width, width, bias=False)

    def forward(self, hidden: Tensor, visible: Tensor | None) -> Tensor:
        query, key, value = (
            projection(hidden).unflatten(2, self.split).transpose(1, 2)
            for projection in (self.q_proj, self.k_proj, self.v_proj)
        )
        return self.out_proj(scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2))
