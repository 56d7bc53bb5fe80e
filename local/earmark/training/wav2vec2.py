"""wav2vec 2.0 and its relatives (HuBERT, WavLM), through transformers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from earmark.training.hardware import autocast, device


class Wav2Vec2Layers(nn.Module):
    """The lower layers. Parameters bear the names that they have in the checkpoint, after `pretrained.`."""

    def __init__(self, config: Mapping[str, Any], taps: Sequence[int]) -> None:
        super().__init__()
        import transformers

        own = transformers.AutoConfig.for_model(**{**config, "num_hidden_layers": max(taps)})
        self.pretrained = transformers.AutoModel.from_config(
            own, attn_implementation="eager", dtype=torch.float32, trust_remote_code=False
        )
        self.taps, self.width = taps, own.hidden_size

    def forward(self, samples: Tensor) -> Tensor:
        """(1, samples) to (1, taps, frames, width), each frame at unit variance."""
        states = self.pretrained(samples, output_hidden_states=True).hidden_states
        return layer_norm(torch.stack([states[tap] for tap in self.taps], dim=1), (self.width,))


def load_pretrained(folder: Path, kind: str) -> Any:
    """`kind` is one of transformers' Auto classes. No pickle is read, and none of the model's own code is run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = getattr(transformers, kind).from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
    for layer in list(model.modules()):
        if nn.utils.parametrize.is_parametrized(layer, "weight"):  # or its weight norm is recomputed on every call
            nn.utils.parametrize.remove_parametrizations(layer, "weight")
    return model.eval().to(device())


@torch.no_grad()
def ctc_log_probabilities(model: Any, samples: np.ndarray) -> np.ndarray:
    with autocast():
        logits = model(torch.from_numpy(samples)[None].to(device())).logits[0]
    return logits.float().log_softmax(dim=1).cpu().numpy()
