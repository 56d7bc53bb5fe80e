"""From a pretrained checkpoint to the int8 encoder that is run. This happens once, and needs no torch."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from earmark.errors import InputError
from earmark.features.families import FAMILIES
from earmark.features.settings import EncoderSettings
from earmark.io.arrays import read_arrays
from earmark.io.cache import cached
from earmark.io.files import read_text, write_bytes
from earmark.io.hub import identity, locate
from earmark.runtime.graph import weight_names, with_weights

_VERSION = "2"  # of what `_prepare` writes
_NETWORK, _FACTS = "encoder.onnx", "facts.json"


class Facts(msgspec.Struct):
    family: str
    mel_bins: int
    signature: str  # tells apart encoders of the same shape, whose features would be silently wrong


def prepared(settings: EncoderSettings, graph: bytes, adapter: Path | None) -> tuple[Path, Facts]:
    """The file of the whole network, and what else there is to know about it."""
    with _blaming(settings.name):
        source = identity(settings.name)
    key: list[bytes | str] = [_VERSION, source, graph, adapter.read_bytes() if adapter else b""]
    folder = cached("encoders", key, lambda out: _prepare(settings, graph, adapter, out))
    try:
        return folder / _NETWORK, msgspec.json.decode((folder / _FACTS).read_bytes(), type=Facts)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{folder}: the prepared encoder is damaged. Delete this folder.") from error


def read_config(settings: EncoderSettings) -> dict[str, Any]:
    """The pretrained model's config.json, if the settings suit it."""
    name, top = settings.name, max(settings.layers)
    with _blaming(name):
        config = json.loads(read_text(locate(name, ["config.json"]) / "config.json"))
        family, depth = config["model_type"], config.get("encoder_layers") or config["num_hidden_layers"]
    if family not in FAMILIES:
        raise InputError(f"{name}: a {family} model is not supported. Use Whisper, wav2vec2, HuBERT or WavLM.")
    if top > depth:
        raise InputError(f"{name} has {depth} layers, but layer {top} is asked for. Check the name.")
    if settings.half_rate_from and family != "whisper":
        raise InputError(f"{name}: only Whisper can run at half the rate. Set half_rate_from = 0.")
    return config


def pretrained_weights(settings: EncoderSettings, names: Iterable[str]) -> dict[str, np.ndarray]:
    from earmark.io.checkpoint import Checkpoint  # slow to import, and seldom needed

    family = FAMILIES[read_config(settings)["model_type"]]
    with _blaming(settings.name):
        checkpoint = Checkpoint(settings.name)
        stored = {family.parameter(name): name for name in checkpoint.names}
        tensors = checkpoint.tensors(stored[name] for name in names)
        return {family.parameter(name): np.asarray(tensor, np.float32) for name, tensor in tensors}


def adapted(weights: Mapping[str, np.ndarray], adapter: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The adapter's NAME is added to the weight of that name, and so is the product of its NAME.up and NAME.down."""
    weights = dict(weights)
    for name, change in adapter.items():
        target, change = name.removesuffix(".up").removesuffix(".down"), change.astype(np.float64)
        if name.endswith(".down") and f"{target}.up" in adapter:
            continue
        if name != target:
            product = adapter[f"{target}.up"].astype(np.float64) @ adapter[f"{target}.down"]
            change = product.reshape(weights[target].shape)
        if change.shape != weights[target].shape:
            raise ValueError(f"{name} has the wrong shape")
        weights[target] = (weights[target] + change).astype(np.float32)
    return weights


def _prepare(settings: EncoderSettings, graph: bytes, adapter: Path | None, out: Path) -> None:
    from earmark.runtime.int8 import quantise  # slow to import, and seldom needed

    config = read_config(settings)
    weights = pretrained_weights(settings, weight_names(graph))
    with _blaming(settings.name):
        first_weight = weights[FAMILIES[config["model_type"]].first_weight]
    signature = hashlib.sha256(first_weight.astype(np.float16).tobytes()).hexdigest()[:16]
    try:
        weights = adapted(weights, read_arrays(adapter)) if adapter else weights
    except (KeyError, ValueError) as error:
        raise InputError(f"{adapter}: it does not fit {settings.name} ({error}). Copy the model again.") from error
    try:
        model = with_weights(graph, weights)
    except ValueError as error:
        raise InputError(f"{settings.name}: the model learnt from other weights ({error}). Name those.") from error
    quantise(model)
    write_bytes(out / _NETWORK, model.SerializeToString())
    write_bytes(
        out / _FACTS, msgspec.json.encode(Facts(config["model_type"], config.get("num_mel_bins", 0), signature))
    )


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name}: the encoder is damaged ({error!r}). Delete it and fetch it again.") from error
