"""wav2vec 2.0 and its relatives (HuBERT, WavLM), through transformers."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from earmark.errors import InputError
from earmark.training.hardware import autocast, device

_HALF_RECEPTIVE_FIELD = 200  # samples


class Wav2Vec2Encoder:
    def __init__(self, folder: Path, taps: Sequence[int]) -> None:
        self._model, self._taps = load_pretrained(folder, "AutoModel"), taps
        self._model.encoder.layers = self._model.encoder.layers[: max(taps)]
        self.first_weight = next(self._model.feature_extractor.parameters()).detach().cpu()

    def __call__(self, samples: Tensor) -> list[Tensor]:
        with autocast():
            states = self._model(prepared(samples), output_hidden_states=True).hidden_states
        return [states[tap][0].float() for tap in self._taps]


def require_transformers(model: object) -> None:
    if not importlib.util.find_spec("transformers"):
        raise InputError(f"{model}: this model needs the `encoders` extra. Run: pip install 'transformers>=5'")


def load_pretrained(folder: Path, kind: str) -> Any:
    """`kind` is one of transformers' Auto classes. No pickle is read, and none of the model's own code is run."""
    require_transformers(folder)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = getattr(transformers, kind).from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
    for layer in list(model.modules()):
        if nn.utils.parametrize.is_parametrized(layer, "weight"):  # or its weight norm is recomputed on every call
            nn.utils.parametrize.remove_parametrizations(layer, "weight")
    return model.eval().to(device())


def prepared(samples: Tensor) -> Tensor:
    """A batch of one. The padding centres frame j on sample 320 j, as in Whisper."""
    standard = (samples - samples.mean()) / (samples.std() + 1e-7)
    return nn.functional.pad(standard, (_HALF_RECEPTIVE_FIELD, _HALF_RECEPTIVE_FIELD))[None].to(device())
