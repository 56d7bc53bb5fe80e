"""Exported networks, as functions of arrays."""

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto, helper

from earmark.runtime.graph import WEIGHT, GraphError, model_of, with_weights
from earmark.runtime.session import ERRORS, open_session


class Network:
    """It runs on the calling thread alone."""

    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray]) -> None:
        self.graph, self.weights = graph, weights
        model = with_weights(graph, weights)
        try:
            self._session = open_session(model.SerializeToString())
        except ERRORS as error:
            raise GraphError(error) from error
        self._types = {
            entry.name: helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type) for entry in model.graph.input
        }

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        """The graph takes those of the inputs that it names."""
        return self._session.run(None, {name: np.asarray(inputs[name], kind) for name, kind in self._types.items()})


class Linear:
    """A product with a fixed matrix. numpy's would start BLAS's threads, which spin and can change the rounding."""

    def __init__(self, matrix: np.ndarray) -> None:
        rows, product = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("rows", "product"))
        weight = helper.make_tensor_value_info("matrix", TensorProto.FLOAT, matrix.shape, WEIGHT)
        node = helper.make_node("MatMul", ["rows", "matrix"], ["product"])
        graph = model_of(helper.make_graph([node], "linear", [rows, weight], [product]))
        self._network = Network(graph.SerializeToString(), {"matrix": matrix})

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self._network(rows=rows)[0]
