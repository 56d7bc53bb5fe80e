"""The kernels that are chosen. A GPU that torch finds but cannot use is played by the errors that CUDA gives."""

import pytest
import torch

from earmark.errors import InputError
from earmark.training import hardware
from earmark.training.hardware import dense, device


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


@pytest.mark.parametrize("shape", [(3, 256), (300, 256), (60, 5, 256)])
def test_a_dense_layer_has_the_values_and_gradients_of_torchs_own(shape, monkeypatch):
    monkeypatch.setattr(hardware, "_onednn_is_faster", torch.backends.mkldnn.is_available)
    torch.manual_seed(0)
    arguments = [torch.randn(size, requires_grad=True) for size in (shape, (200, 256), (200,))]
    ours, theirs = dense(*arguments), torch.nn.functional.linear(*arguments)
    gradients = (torch.autograd.grad(outputs.sin().sum(), arguments) for outputs in (ours, theirs))
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(*gradients, atol=1e-2, rtol=1e-3)
