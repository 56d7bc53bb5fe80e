"""wav2vec 2.0 and its relatives (HuBERT, WavLM), through transformers."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor, nn

from earmark.errors import InputError
from earmark.hardware import autocast, device

_HALF_RECEPTIVE_FIELD = 200  # samples


class Wav2Vec2Encoder:
    def __init__(self, folder: Path, taps: Sequence[int]) -> None:
        try:
            from transformers import AutoModel
        except ImportError as error:
            raise InputError(
                f"{folder}: encoders other than Whisper need transformers. Run: pip install 'transformers>=5'"
            ) from error
        model = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
        model.encoder.layers = model.encoder.layers[: max(taps)]
        # Otherwise the weight norm is recomputed on every call.
        nn.utils.parametrize.remove_parametrizations(model.encoder.pos_conv_embed.conv, "weight")
        self.first_weight = next(model.feature_extractor.parameters()).detach()
        self._model, self._taps = model.eval().to(device()), taps

    def __call__(self, samples: Tensor) -> list[Tensor]:
        # Padding centres frame j on sample 320 j, as in Whisper.
        padded = nn.functional.pad(samples / samples.std(), (_HALF_RECEPTIVE_FIELD, _HALF_RECEPTIVE_FIELD))
        with autocast():
            states = self._model(padded[None].to(device()), output_hidden_states=True).hidden_states
        return [states[tap][0].float() for tap in self._taps]
