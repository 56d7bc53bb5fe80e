"""Every kind of ASIM, trained under bf16. Of the package's dependencies it needs only torch, numpy, msgspec and
safetensors, so a bare GPU machine can run it: PYTHONPATH=local pytest --noconftest tests/training/test_cuda.py
"""

import numpy as np
import pytest
import torch

from earmark.asim import detector as detector_module
from earmark.asim.detector import Detector
from earmark.asim.segments import Segments
from earmark.asim.variants import VARIANTS, sweep
from earmark.config import changed
from earmark.errors import InputError
from earmark.evaluation.windows import INPUT_FRAMES, Windows
from earmark.stages.settings import Settings
from earmark.training import hardware, loop

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

COUNT = 96
SIZES = {"lstm_layers": 1, "lstm_size": 8, "ffn_layers": 2, "ffn_size": 32}
SMALL = SIZES | {"window_share": 1, "batch_size": 16, "learning_rate": 1e-2, "epochs": 4}


@pytest.fixture(autouse=True)
def bf16(monkeypatch):
    monkeypatch.setenv("EARMARK_PRECISION", "bf16")
    for module in (loop, detector_module):
        monkeypatch.setattr(module, "progress", lambda items, label: items)
    hardware.fast_dtype.cache_clear()
    yield
    hardware.fast_dtype.cache_clear()


@pytest.fixture(scope="module")
def segments():
    """One window an utterance, with one phone. Both assessors mark the loud ones wrong."""
    generator, each = np.random.default_rng(0), np.arange(COUNT)
    loud = generator.random(COUNT) < 0.5
    windows = Windows(each, each * INPUT_FRAMES, (each + 1) * INPUT_FRAMES - 1, each, each + 1)
    return Segments(
        features=np.float32(generator.normal(size=(COUNT * INPUT_FRAMES, 3)) + 2 * loud.repeat(INPUT_FRAMES)[:, None]),
        rows=np.arange(COUNT * INPUT_FRAMES),
        stride=1,
        factors=np.eye(2, dtype=np.float32)[each % 2],
        speakers=each % 2,
        phones=each % 3,
        errors=np.stack([loud, loud], axis=1).astype(np.float32),
        windows=windows,
        centred=windows,
    )


def untrained(name, **changes):
    return Detector(changed(sweep(name, Settings())[name], SMALL | changes), 3, 3, 2, factors=2)


@pytest.mark.parametrize("name", VARIANTS)
def test_it_learns_and_predicts(name, segments, tmp_path):
    detector = untrained(name)
    history = detector.fit(name, segments, segments, tmp_path / "checkpoint")
    assert next(detector.parameters()).is_cuda
    assert history[-1][0] < history[0][0]
    for probabilities in detector.predict(segments):
        assert np.corrcoef(probabilities[:, 0], segments.errors[:, 0])[0, 1] > 0.5
    if detector.settings.has_bias_network:
        assert all(values.isfinite().all() for values in detector.probe(segments, segments.windows).values())
    tag = 0 if detector.settings.tags_the_input else None
    attention = detector.network.attention(*segments.inputs(segments.windows[:2]), tag)
    assert attention.sum(dim=1).tolist() == pytest.approx([1, 1], abs=1e-3)


def test_training_resumes_from_a_checkpoint(segments, tmp_path):
    first = untrained("iasim", epochs=1).fit("iasim", segments, segments, tmp_path / "checkpoint")
    history = untrained("iasim").fit("iasim", segments, segments, tmp_path / "checkpoint")
    assert history[:1] == first
    assert history[-1][0] < history[0][0]


def test_a_full_gpu_is_named_as_the_cause(segments, tmp_path, monkeypatch):
    monkeypatch.setattr(Detector, "losses", lambda *_: torch.empty(1 << 40, device="cuda"))
    with pytest.raises(InputError, match="GPU is out of memory"):
        untrained("asim3n").fit("asim3n", segments, segments, tmp_path / "checkpoint")
