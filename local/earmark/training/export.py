"""Networks as ONNX graphs without their weights, which is all that scoring ever runs.

To export one more, call `export` with a function from the network and its named inputs to its outputs.
"""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from earmark.extras import require
from earmark.features.encoder import Encoder
from earmark.features.frames import ENCODER_STRIDE
from earmark.features.preparation import read_config
from earmark.features.settings import EncoderSettings
from earmark.features.spectral import MEL_BINS
from earmark.runtime.graph import OPSET, WEIGHT, model_of
from earmark.scoring.phone_features import PhoneFeatures, acoustic_size
from earmark.training.acoustic_network import Frames, PosteriorNetwork
from earmark.training.phone_classifier import PhoneClassifier
from earmark.training.scorer_network import Batch, Head, ScorerNetwork
from earmark.training.wav2vec2 import Wav2Vec2Layers
from earmark.training.whisper import WhisperLayers


class _Call(nn.Module):
    def __init__(self, network: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(self.network, *inputs)


def export(
    network: nn.Module,
    function: Callable[..., Any],
    example: Mapping[str, Tensor],
    free_axes: Mapping[str, Sequence[int]],
    prefix: str = "",
) -> bytes:
    """`free_axes` are those of inputs, or of weights, whose size may vary. `prefix` is cut from the weights' names."""
    file, place = io.BytesIO(), next(network.parameters()).device
    axes = {name: {axis: f"{name}_{axis}" for axis in own} for name, own in free_axes.items()}
    # Tracing takes a fraction of a second, where the newer exporter takes many, and cannot loop an LSTM.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Call(network.cpu(), function).eval(),
            tuple(tensor.cpu() for tensor in example.values()),
            file,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes={name: own for name, own in axes.items() if name in example},
            opset_version=OPSET,
            dynamo=False,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
        )
    network.to(place)
    graph = onnx.load_from_string(file.getvalue()).graph
    names = {entry.name: entry.name.removeprefix(f"network.{prefix}") for entry in graph.input}
    # The tracer's names for the values in between are long, and would make up most of the file.
    names |= {name: f"_{number}" for number, name in enumerate(name for node in graph.node for name in node.output)}
    for node in graph.node:
        node.name = ""
        node.input[:], node.output[:] = ([name and names[name] for name in side] for side in (node.input, node.output))
    for entry in graph.input:
        entry.name, entry.doc_string = names[entry.name], "" if entry.name in example else WEIGHT
        for axis, label in axes.get(entry.name, {}).items():
            entry.type.tensor_type.shape.dim[axis].dim_param = label
    outputs = [
        onnx.helper.make_tensor_value_info(names[out.name], onnx.TensorProto.FLOAT, None) for out in graph.output
    ]
    return model_of(onnx.helper.make_graph(graph.node, "network", graph.input, outputs)).SerializeToString()


def encoder_graph(settings: EncoderSettings) -> bytes:
    config = read_config(settings)
    if config["model_type"] != "whisper":
        require("encoders", f"{settings.name}: this model")
        layers: nn.Module = Wav2Vec2Layers(config, settings.layers)
        return export(layers, nn.Module.__call__, {"inputs": torch.zeros(1, 2000)}, {"inputs": [1]}, "pretrained.")
    with torch.device("meta"):  # only the shapes matter, so no time goes on drawing weights
        layers = WhisperLayers(config, settings.layers, settings.half_rate_from)
    zeros = {name: torch.zeros(tensor.shape) for name, tensor in layers.state_dict().items()}
    layers.load_state_dict(zeros, assign=True)
    return export(layers, nn.Module.__call__, {"inputs": torch.zeros(1, config["num_mel_bins"], 10)}, {"inputs": [2]})


def frozen_encoder(settings: EncoderSettings, adapter: Path | None = None) -> Encoder:
    """The encoder of a model that does not exist yet."""
    return Encoder(settings, encoder_graph(settings), adapter)


def acoustic_graph(network: PosteriorNetwork) -> bytes:
    def posteriors(network: PosteriorNetwork, fbank: Tensor, encoder: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        first = torch.zeros_like(fbank[::ENCODER_STRIDE, 0], dtype=torch.long)
        logits = network(Frames(fbank, encoder, first, first + first.shape[0] - 1), pairs)
        return logits.log_softmax(dim=-1), network.settings.prior_weight * network.log_priors

    example = {"fbank": torch.zeros(6, MEL_BINS), "encoder": torch.zeros(3, network.encoder_features)}
    example["pairs"] = torch.arange(3)
    return export(network, posteriors, example, dict.fromkeys(example, (0,)))


def scorer_graph(network: ScorerNetwork) -> bytes:
    """Phone scores by assessor. Word and sentence scores are the panel's, and then each assessor's."""

    def scores(network: ScorerNetwork, *fields: Tensor) -> tuple[Tensor, ...]:
        output = network(Batch(*fields))
        return (
            output.phone_scores(),
            torch.cat([output.word, output.word + output.word_bias], dim=-1),
            torch.cat([output.sentence, output.sentence + output.sentence_bias], dim=-1)[:, 0],
        )

    heads = [name for name, child in network.named_children() if isinstance(child, Head)]
    assessors = {f"{head}.{part}": (2,) for head in heads for part in ("bias", "added")}
    example = _views(network.phones, network.encoder.in_features, network.streams)
    return export(network, scores, example, dict.fromkeys(example, (0, 1)) | assessors)


def classifier_graph(network: PhoneClassifier) -> bytes:
    """(views, phones, phone set) log probabilities of what was said."""

    def said(network: PhoneClassifier, *fields: Tensor) -> Tensor:
        batch = Batch(*fields)
        return network(*network.inputs(batch)).reshape(*batch.phone.shape, -1)

    example = _views(network.phones, network.whole.in_features, network.streams)
    return export(network, said, example, dict.fromkeys(example, (0, 1)))


def _views(phones: int, features: int, streams: int) -> dict[str, Tensor]:
    numbers, floats = np.arange(3), np.zeros((3, streams * acoustic_size(phones) + features), np.float32)
    view = PhoneFeatures(numbers % 2, numbers, numbers, numbers // 2, floats[:, features:], floats[:, :features])
    return Batch.of([view, view])._asdict()
