"""A low-rank change to the encoder's weights (Hu et al., LoRA, 2021). Only the change is learnt, and shipped."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from earmark.training.hardware import fast_dtype
from earmark.training.whisper import WhisperLayers


class Adapter(nn.Module):
    def __init__(self, encoder: WhisperLayers, rank: int, from_layer: int) -> None:
        """It changes every matrix from that layer up, counting from 1. The layers below need no backward pass."""
        super().__init__()
        self._frozen = [encoder.requires_grad_(False)]  # in a list, which keeps it out of checkpoints
        matrices = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
        for layer in matrices.values():
            layer.to(fast_dtype())  # or autocast would convert them at every step
        self._names = [name for name in matrices if int(name.split(".")[1]) + 1 >= from_layer]
        self.changes = nn.ModuleList(_LowRank(matrices[name], rank) for name in self._names)

    def forward(self, log_mel: Tensor, real: Tensor) -> Tensor:
        return self._frozen[0](log_mel, real)

    def tensors(self) -> dict[str, Tensor]:
        """As `features.preparation.adapted` merges them."""
        pairs = zip(self._names, self.changes, strict=True)
        return {f"{name}.weight.{part}": own for name, change in pairs for part, own in change.named_parameters()}


class _LowRank(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / (3 * layer.in_features) ** 0.5)
        layer.register_forward_hook(lambda _, inputs, output: output + linear(linear(inputs[0], self.down), self.up))
