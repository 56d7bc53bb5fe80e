"""A GPU that torch finds but cannot use, played by the errors that CUDA gives."""

import pytest
import torch

from earmark.errors import InputError
from earmark.training.hardware import device


def device_where_cuda_says(message, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError(f"CUDA error: {message}\nCUDA kernel errors might be asynchronously reported")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    return device.__wrapped__()


def test_an_old_gpu_gives_way_to_the_cpu_and_says_why(monkeypatch, capsys):
    assert device_where_cuda_says("no kernel image is available for execution on the device", monkeypatch).type == "cpu"
    assert "no kernel image" in capsys.readouterr().err


def test_a_full_gpu_is_an_error_with_a_cure(monkeypatch):
    with pytest.raises(InputError, match=r"GPU is out of memory.*CUDA_VISIBLE_DEVICES"):
        device_where_cuda_says("out of memory", monkeypatch)
