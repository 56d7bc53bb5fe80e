"""Linear layers in 8-bit integers. Weights have a scale for each output, and activations get theirs as they come."""

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, numpy_helper
from onnx.helper import make_graph, make_node

_LARGEST = 64  # not 127: AVX2 adds pairs of products in 16 bits, which would saturate
_LEAST_PEAK = 0.17  # as far as GELU goes below zero


def quantise(model: ModelProto) -> None:
    """torch writes a linear layer as MatMul(x, Transpose(weight)). ONNX Runtime fuses what takes its place."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    transposed = {
        node.output[0]: weights[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in weights
    }
    nodes: dict[str, NodeProto] = {}  # by output, so that layers with the same input quantise it once
    for node in graph.node:
        replacement = [node]
        if node.op_type == "MatMul" and node.input[1] in transposed:
            matrix = numpy_helper.to_array(transposed[node.input[1]]).T
            ends_feed_forward = matrix.shape[0] > matrix.shape[1]
            replacement = (_frame_by_frame if ends_feed_forward else _product)(node.input[0], matrix, node.output[0])
        nodes |= {new.output[0]: new for new in replacement}
    graph.CopyFrom(_pruned(graph, list(nodes.values())))


def _product(x: str, matrix: np.ndarray, y: str) -> list[NodeProto]:
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_LARGEST)
    return [
        _constant(f"{y}:weights", np.rint(matrix / scales).astype(np.int8)),
        _constant(f"{y}:weight_scales", scales),
        make_node("DynamicQuantizeLinear", [x], [f"{x}:bytes", f"{x}:scale", f"{x}:zero"]),
        make_node("MatMulInteger", [f"{x}:bytes", f"{y}:weights", f"{x}:zero"], [f"{y}:integers"]),
        make_node("Cast", [f"{y}:integers"], [f"{y}:floats"], to=TensorProto.FLOAT),
        make_node("Mul", [f"{x}:scale", f"{y}:weight_scales"], [f"{y}:scales"]),
        make_node("Mul", [f"{y}:floats", f"{y}:scales"], [y]),
    ]


def _frame_by_frame(x: str, matrix: np.ndarray, y: str) -> list[NodeProto]:
    """After GELU, a frame or two can be thirty times the rest. On a shared scale, the rest would round to nothing."""
    return [
        _constant("last_axis", np.array([-1], np.int64)),
        _constant("least_peak", np.array(_LEAST_PEAK, np.float32)),
        make_node("ReduceMax", [x, "last_axis"], [f"{x}:highest"]),
        make_node("Max", [f"{x}:highest", "least_peak"], [f"{x}:peak"]),
        make_node("Div", [x, f"{x}:peak"], [f"{x}:level"]),
        *_product(f"{x}:level", matrix, f"{y}:level"),
        make_node("Mul", [f"{y}:level", f"{x}:peak"], [y]),
    ]


def _constant(name: str, array: np.ndarray) -> NodeProto:
    return make_node("Constant", [], [name], value=numpy_helper.from_array(array))


def _pruned(graph: GraphProto, nodes: list[NodeProto]) -> GraphProto:
    """A graph of those nodes, without the weights and transposes that no longer lead to an output."""
    used, kept = {entry.name for entry in graph.output}, []
    for node in reversed(nodes):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    tensors = [tensor for tensor in graph.initializer if tensor.name in used]
    return make_graph(kept[::-1], graph.name, graph.input, graph.output, tensors)
