"""Tensors on disk, for checkpoints. Only safetensors is ever read, so a file from a stranger cannot run code."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from earmark.errors import InputError
from earmark.io.files import write_bytes


def write_tensors(path: Path, tensors: Mapping[str, Tensor], half: bool = False) -> None:
    def stored(tensor: Tensor) -> Tensor:
        dtype = torch.float16 if half and tensor.is_floating_point() else tensor.dtype
        return tensor.detach().to("cpu", dtype, copy=True).contiguous()

    write_bytes(path, save({name: stored(tensor) for name, tensor in tensors.items()}))


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - it is not a dict
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be read as weights ({error}). Copy it again, or rerun its stage.") from error


def arrays_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.detach().float().cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def tensors_of(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
