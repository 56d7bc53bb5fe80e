"""Where and how precisely the networks run."""

import os
from functools import cache

import torch

from earmark.errors import InputError


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def fast_dtype() -> torch.dtype:
    """bf16 where the hardware has it; elsewhere it is emulated, and far slower than fp32."""
    native = torch.cuda.is_bf16_supported() if device().type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    choices = {"auto": torch.bfloat16 if native else torch.float32, "fp32": torch.float32, "bf16": torch.bfloat16}
    choice = os.environ.get("EARMARK_PRECISION", "auto")
    if choice not in choices:
        raise InputError(f"EARMARK_PRECISION is '{choice}'. Set it to one of {', '.join(choices)}.")
    return choices[choice]


def autocast() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)
