"""From a Whisper checkpoint to the 8-bit model that CTranslate2 runs. This happens once.

CTranslate2's own converter would need torch and transformers, which are several times the size of earmark.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import InputError
from earmark.io.cache import cached
from earmark.io.checkpoint import CONFIG, Checkpoint
from earmark.io.files import read_text
from earmark.io.hub import identity, locate

TOKENIZER = "tokenizer.json"
_VERSION = "1"  # of what `_convert` writes

Weights = Mapping[str, np.ndarray]


def converted(name: str) -> Path:
    """The folder of the converted model and its tokenizer. `name` is a model on the hub, or a folder."""
    try:
        return cached("recognisers", [_VERSION, identity(name)], lambda out: _convert(name, out))
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{name}: the recogniser cannot be read ({error!r}). "
            f"Name a Whisper model, or a folder with its {CONFIG}, {TOKENIZER} and model.safetensors."
        ) from error


def _convert(name: str, out: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads(read_text(locate(name, [CONFIG]) / CONFIG))
    if config["model_type"] != "whisper":
        raise ValueError(f"it is a {config['model_type']} model")
    spec = WhisperSpec(
        *(config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )
    shutil.copyfile(locate(name, [CONFIG, TOKENIZER]) / TOKENIZER, out / TOKENIZER)
    tokenizer, checkpoint = Tokenizer.from_file(str(out / TOKENIZER)), Checkpoint(name)
    tensors = checkpoint.tensors(name for name in checkpoint.names if name.startswith("model."))
    _fill(spec, {name.removeprefix("model."): tensor.astype(np.float32) for name, tensor in tensors})
    spec.register_vocabulary([tokenizer.id_to_token(n) or f"<|{n}|>" for n in range(config["vocab_size"])])
    spec.config.suppress_ids, spec.config.suppress_ids_begin = [], config["begin_suppress_tokens"]
    spec.config.lang_ids = spec.config.alignment_heads = []  # no language is detected, and no word timed
    spec.validate()
    spec.optimize("int8")
    spec.save(str(out))


def _fill(spec: Any, weights: Weights) -> None:
    def linear(target: Any, *names: str) -> None:
        """Several layers with one input become one. Whisper's keys have no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]), np.float32)) for name in names]
        target.weight, target.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, groups: list[str]) -> None:
        for layer, group in zip(target.linear, [*groups, "out"], strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in group.split()))
        norm(target.layer_norm, f"{name}_layer_norm")

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for half, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{half}.embed_positions.weight"]
        norm(stack.layer_norm, f"{half}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{half}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ["q k v"])
            if half == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q", "k v"])
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
