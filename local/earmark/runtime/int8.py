"""Linear layers in 8-bit integers. Weights have a scale for each output, and activations get theirs as they come."""

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

_LARGEST = 64  # not 127: AVX2 adds pairs of products in 16 bits, which would saturate


def quantise(model: onnx.ModelProto) -> None:
    """torch writes a linear layer as MatMul(x, Transpose(weight)). ONNX Runtime fuses what takes its place."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    transposed = {
        node.output[0]: weights[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in weights
    }
    nodes: list[NodeProto] = []
    tensors: list[TensorProto] = []
    quantised_inputs = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        x, y, matrix = node.input[0], node.output[0], numpy_helper.to_array(transposed[node.input[1]]).T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_LARGEST)
        tensors.append(numpy_helper.from_array(np.rint(matrix / scales).astype(np.int8), f"{y}:weights"))
        tensors.append(numpy_helper.from_array(scales, f"{y}:weight_scales"))
        if x not in quantised_inputs:
            quantised_inputs.add(x)
            nodes.append(helper.make_node("DynamicQuantizeLinear", [x], [f"{x}:bytes", f"{x}:scale", f"{x}:zero"]))
        nodes += [
            helper.make_node("MatMulInteger", [f"{x}:bytes", f"{y}:weights", f"{x}:zero"], [f"{y}:integers"]),
            helper.make_node("Cast", [f"{y}:integers"], [f"{y}:floats"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{x}:scale", f"{y}:weight_scales"], [f"{y}:scales"]),
            helper.make_node("Mul", [f"{y}:floats", f"{y}:scales"], [y]),
        ]

    used, kept = {entry.name for entry in graph.output}, []
    for node in reversed(nodes):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    tensors += [tensor for name, tensor in weights.items() if name in used]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, tensors))
