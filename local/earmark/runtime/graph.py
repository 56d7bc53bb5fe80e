"""A network's ONNX graph, kept apart from its weights.

Each weight is an input of the graph, under its name in torch. So an ensemble has one graph, training reads the same
weights as scoring, and a pretrained encoder's graph can travel without its checkpoint.
"""

from collections.abc import Mapping

import numpy as np
from google.protobuf.message import DecodeError

from earmark.runtime.schema import AttributeProto, GraphProto, ModelProto, TensorProto

WEIGHT = "weight"  # the doc string that marks such an input
OPSET, IR_VERSION = 20, 9
_PLAIN = {getattr(AttributeProto, kind) for kind in ("FLOAT", "FLOATS", "INT", "INTS", "STRING", "STRINGS", "TENSOR")}


class GraphError(ValueError):
    pass


def checked(graph: bytes) -> bytes:
    _parsed(graph)
    return graph


def weight_names(graph: bytes) -> list[str]:
    return [entry.name for entry in _parsed(graph).graph.input if entry.doc_string == WEIGHT]


def with_weights(graph: bytes, weights: Mapping[str, np.ndarray]) -> ModelProto:
    model = _parsed(graph)
    for entry in [entry for entry in model.graph.input if entry.doc_string == WEIGHT]:
        if entry.name not in weights:
            raise GraphError(f"{entry.name} is missing")
        array, sizes = weights[entry.name], entry.type.tensor_type.shape.dim
        if array.ndim != len(sizes) or any(
            not size.dim_param and size.dim_value != actual for size, actual in zip(sizes, array.shape, strict=True)
        ):
            raise GraphError(f"{entry.name} has the wrong shape")
        data = array.astype("<f4", copy=False).tobytes()
        model.graph.initializer.add(name=entry.name, dims=array.shape, data_type=TensorProto.FLOAT, raw_data=data)
        model.graph.input.remove(entry)
    return model


def model_of(graph: GraphProto) -> ModelProto:
    return ModelProto(graph=graph, opset_import=[{"domain": "", "version": OPSET}], ir_version=IR_VERSION)


def _parsed(data: bytes) -> ModelProto:
    """The graph may be a stranger's. Only standard operators pass, with no loop and no tensor kept in another file."""
    try:
        graph = ModelProto.FromString(data).graph
    except DecodeError as error:
        raise GraphError("a graph is not an ONNX file") from error
    if not graph.node:
        raise GraphError("a graph is empty")
    for node in graph.node:
        if node.domain or any(
            entry.type not in _PLAIN or entry.t.data_location or entry.t.external_data or entry.HasField("g")
            for entry in node.attribute
        ):
            raise GraphError(f"a graph's {node.op_type} is more than plain arithmetic")
    return model_of(GraphProto(name="network", node=graph.node, input=graph.input, output=graph.output))
