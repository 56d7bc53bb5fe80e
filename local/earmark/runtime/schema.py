"""ONNX's message classes alone. Importing the whole onnx package would add a third to the time of scoring a clip."""

from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING

__all__ = ["AttributeProto", "GraphProto", "ModelProto", "TensorProto"]

if TYPE_CHECKING:
    from onnx import AttributeProto, GraphProto, ModelProto, TensorProto
else:
    _spec = PathFinder.find_spec("onnx.onnx_ml_pb2", find_spec("onnx").submodule_search_locations)
    _messages = module_from_spec(_spec)
    _spec.loader.exec_module(_messages)
    AttributeProto, GraphProto, ModelProto, TensorProto = (getattr(_messages, name) for name in __all__)
