"""Exported networks, as functions of arrays."""

from collections.abc import Mapping

import numpy as np

from earmark.runtime.graph import WEIGHT, GraphError, model_of, with_weights
from earmark.runtime.schema import GraphProto, TensorProto
from earmark.runtime.session import ERRORS, open_session

_TYPES = {TensorProto.FLOAT: np.float32, TensorProto.INT64: np.int64, TensorProto.BOOL: np.bool_}


class Network:
    """It runs on the calling thread alone."""

    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray]) -> None:
        self.graph, self.weights = graph, weights
        model = with_weights(graph, weights)
        try:
            self._session = open_session(model.SerializeToString())
        except ERRORS as error:
            raise GraphError(error) from error
        self._types = {entry.name: _TYPES[entry.type.tensor_type.elem_type] for entry in model.graph.input}

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        """The graph takes those of the inputs that it names."""
        return self._session.run(None, {name: np.asarray(inputs[name], kind) for name, kind in self._types.items()})


class Linear:
    """A product with a fixed matrix. numpy's would start BLAS's threads, which spin and can change the rounding."""

    def __init__(self, matrix: np.ndarray) -> None:
        graph = GraphProto()
        graph.node.add(op_type="MatMul", input=["rows", "matrix"], output=["product"])
        entries = graph.input.add(name="matrix", doc_string=WEIGHT), graph.input.add(name="rows")
        for entry in (*entries, graph.output.add(name="product")):
            entry.type.tensor_type.elem_type = TensorProto.FLOAT
        for size in matrix.shape:
            entries[0].type.tensor_type.shape.dim.add(dim_value=size)
        self._network = Network(model_of(graph).SerializeToString(), {"matrix": matrix})

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self._network(rows=rows)[0]
