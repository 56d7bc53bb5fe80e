import numpy as np
import pytest
import torch

from earmark.features.preparation import adapted
from earmark.training import adapter as adapter_module
from earmark.training.conditions import by_telephone, convolved, degraded, room_response, with_noise
from earmark.training.speech_store import Labels, Segment, SpeechStore
from earmark.training.splicing import Spans, Splicer, joined
from earmark.training.tensors import arrays_of, tensors_of
from earmark.training.whisper import WhisperLayers

SECOND = np.arange(16_000) / 16_000


def tone(hz):
    return np.sin(2 * np.pi * hz * SECOND).astype(np.float32)


def test_noise_is_added_at_the_ratio_asked_for():
    noisy = with_noise(tone(440), np.random.default_rng(0).standard_normal(16_000, np.float32), 10)
    assert np.var(tone(440)) / np.var(noisy - tone(440)) == pytest.approx(10, rel=1e-3)


def test_a_room_is_a_convolution():
    response = room_response(np.random.default_rng(0))
    assert convolved(tone(440), response) == pytest.approx(np.convolve(tone(440), response)[:16_000], abs=1e-3)


def test_a_telephone_passes_only_its_band():
    power = abs(np.fft.rfft(by_telephone(tone(100) + tone(1000) + tone(5000), (300, 3400), "ULAW"))) ** 2
    assert max(power[100], power[5000]) < power[1000] / 1000


def test_no_condition_moves_the_speech_in_time():
    burst = np.random.default_rng(0).standard_normal(16_000, np.float32) * (SECOND >= 0.5)
    voices = np.random.default_rng(1).standard_normal(16_000, np.float32)
    each = [degraded(burst, lambda length: voices[:length], np.random.default_rng(seed)) for seed in range(60)]
    power = np.median([np.square(one / one.std()).reshape(100, 160).mean(axis=1) for one in each], axis=0)
    assert np.diff(np.log(power + 0.01)).argmax() + 1 == 50


@pytest.fixture
def splicer():
    """Phones 1, 2 and 3 of one speaker, then 1 and 2 again, and then phone 3 of another."""
    starts, phones, speakers = np.arange(0, 24, 4), np.array([1, 2, 3, 1, 2, 3]), np.array([0, 0, 0, 0, 0, 1])
    return Splicer(Spans(starts, starts + 4, phones, speakers, np.ones(6, bool)), 1 - np.eye(4))


def test_a_splice_takes_the_donors_frames_and_label(splicer):
    edits = {0: None, 2: 4}
    assert splicer.frames(0, 16, edits).tolist() == [4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15]
    assert splicer.said(0, 4, edits).tolist() == [0, 2, 2, 1]


def test_phones_move_with_the_splices_before_them():
    starts, ends = np.array([2, 5, 10, 20]), np.array([5, 9, 16, 23])
    splicer = Splicer(Spans(starts, ends, np.arange(1, 5), np.zeros(4, int), np.ones(4, bool)), 1 - np.eye(5))
    edits = {0: 2, 2: None}
    frames = splicer.frames(0, 25, edits)
    held = [frames[start:end].tolist() for start, end in zip(*splicer.times(0, 4, edits), strict=True)]
    assert held == [[10, 11, 12, 13, 14, 15], [5, 6, 7, 8], [], [20, 21, 22]]


def test_a_donor_is_another_span_of_the_same_speaker(splicer):
    generator = np.random.default_rng(0)
    assert {splicer.donor(1, 2, generator) for _ in range(9)} == {4}
    assert splicer.donor(2, 3, generator) is None


def test_a_seam_has_no_step():
    audio = np.repeat(np.array([[1.0], [1.0], [-1.0]]), 160, axis=1)
    assert abs(np.diff(joined(audio, np.array([0, 2])))).max() < 0.05


def test_the_store_finds_each_phone_even_when_it_is_repeated():
    states = np.array([0, 1, 2, 3, 3, 4, 5, 3, 4, 5, 0, 1, 2, 6, 7, 8], np.int16)
    labels = Labels(states, np.ones(16, bool), np.zeros(16, bool))
    segments = [Segment("b", False, [], [], start=0, end=10), Segment("a", False, [], [], start=10, end=16)]
    spans = SpeechStore(np.zeros((16, 160)), segments, labels, np.zeros(1)).spans()
    assert np.array(spans[:4]).T.tolist() == [[3, 7, 1, 1], [7, 10, 1, 1], [13, 16, 2, 0]]


def test_an_adapter_merged_into_the_weights_gives_what_was_trained(monkeypatch):
    monkeypatch.setattr(adapter_module, "fast_dtype", lambda: torch.float32)
    torch.manual_seed(0)
    config = {"d_model": 8, "num_mel_bins": 4, "max_source_positions": 9, "encoder_attention_heads": 2}
    trained, merged = (WhisperLayers(config | {"encoder_ffn_dim": 16}, (1, 3), 2) for _ in range(2))
    log_mel, weights = torch.randn(1, 4, 14), arrays_of(trained)
    before, adapter = trained(log_mel), adapter_module.Adapter(trained, rank=2, from_layer=2)
    for parameter in adapter.parameters():
        parameter.data.normal_()
    changes = {name: tensor.detach().numpy() for name, tensor in adapter.tensors().items()}
    merged.load_state_dict(tensors_of(adapted(weights, changes)))
    after = adapter(log_mel, torch.ones(1, 7, dtype=torch.bool))
    assert torch.allclose(merged(log_mel), after, atol=1e-3)
    assert torch.allclose(before[:, 0], after[:, 0], atol=1e-5)
    assert not torch.allclose(before[:, 1], after[:, 1], atol=0.1)
