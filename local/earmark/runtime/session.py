"""The one place where ONNX Runtime is started."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to Microsoft otherwise, and reads this as it loads

import onnxruntime
from onnxruntime import InferenceSession
from onnxruntime.capi import onnxruntime_pybind11_state as _state

onnxruntime.disable_telemetry_events()  # in case the calling program loaded it first

_KINDS = (
    "Fail",
    "InvalidArgument",
    "InvalidGraph",
    "InvalidProtobuf",
    "NoSuchFile",
    "NotImplemented",
    "RuntimeException",
)
ERRORS = tuple(getattr(_state, kind) for kind in _KINDS)  # they have no common base
_FATAL_ONLY = 4  # errors are raised, so they need no printing


def open_session(model: bytes | Path, threads: int = 1) -> InferenceSession:
    """Threads may share a session, and it runs without the GIL."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _FATAL_ONLY
    options.enable_mem_pattern = False  # no two recordings have the same length
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it starves other work of the cores
    return InferenceSession(model, options, ["CPUExecutionProvider"])
