"""Named arrays on disk. Only safetensors is ever read, so a model from a stranger cannot run code."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from earmark.errors import InputError
from earmark.io.files import write_bytes


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    write_bytes(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (OSError, SafetensorError, TypeError) as error:
        raise InputError(f"{path}: cannot be read as weights ({error}). Copy it again, or rerun its stage.") from error


def halved(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """In half precision, as models are stored."""
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def under[Array](prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays named PREFIX.NAME, by NAME."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def prefixed[Array](prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}
