"""Where and how precisely the networks run."""

import ctypes
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor, nn

from earmark.console import log
from earmark.errors import InputError

_FEW_PRODUCTS = 10_000_000  # below this, handing the arrays to oneDNN costs more than it saves
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # mallopt(3)
_NO_MEMORY = re.compile(r"CUDA.* out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC")  # each library has its own words


@cache
def device() -> torch.device:
    """The GPU, if it can run a kernel. torch finds an old one available, though it has no kernels for it."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    try:
        with explaining_a_full_gpu():
            torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        log(f"Using the CPU, since this torch cannot run on this GPU ({cause}). To use it, install a build that can.")
        return torch.device("cpu")
    return torch.device("cuda")


@contextmanager
def explaining_a_full_gpu() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not _NO_MEMORY.search(str(error)):
            raise
        raise InputError(
            "The GPU is out of memory. See what else uses it with nvidia-smi, lower --nj or batch_size, "
            "or set CUDA_VISIBLE_DEVICES empty to stay on the CPU."
        ) from error


@cache
def fast_dtype() -> torch.dtype:
    """bf16 where the hardware has it; elsewhere it is emulated, and far slower than fp32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    choices = {"auto": torch.bfloat16 if native else torch.float32, "fp32": torch.float32, "bf16": torch.bfloat16}
    choice = os.environ.get("EARMARK_PRECISION", "auto")
    if choice not in choices:
        raise InputError(f"EARMARK_PRECISION is '{choice}'. Set it to one of {', '.join(choices)}.")
    return choices[choice]


def autocast() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)


def keep_freed_memory() -> None:
    """For the rest of the process. glibc gives large arrays back at once, and each update must then fault them in."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, value in ((_M_TRIM_THRESHOLD, -1), (_M_MMAP_MAX, 0)):
            ctypes.CDLL(None).mallopt(parameter, value)


@cache
def _onednn_is_faster() -> bool:
    """torch gives fp32 products to MKL, which leaves AMD's AVX-512 idle. With only AVX2, MKL is the faster."""
    return torch.backends.mkl.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def dense(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """A linear layer, by oneDNN where that is the faster."""
    in_fp32_on_cpu = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if in_fp32_on_cpu and _onednn_is_faster() and inputs.numel() * len(weight) > _FEW_PRODUCTS:
        return nn.functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return nn.functional.linear(inputs, weight, bias)


class Dense(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return dense(inputs, self.weight, self.bias)
