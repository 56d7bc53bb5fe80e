import numpy as np
import pytest

from earmark.features.frames import frame_count
from earmark.features.pitch import track_pitch
from earmark.training.psola import resynthesised


def buzz(hertz):
    phase = 2 * np.pi * np.cumsum(hertz) / 16000
    return sum(np.cos(harmonic * phase) / harmonic for harmonic in range(1, 9)).astype(np.float32) / 4


@pytest.mark.parametrize(("first", "last"), [(80, 120), (250, 180), (350, 480)])
def test_a_glide_is_followed(first, last):
    hertz = np.geomspace(first, last, 16000)
    track = track_pitch(buzz(hertz))
    assert track.voiced[5:-5].all()
    assert track.semitones[5:-5] == pytest.approx(12 * np.log2(hertz[80::160])[5:-5], abs=0.5)


@pytest.mark.parametrize("samples", [np.zeros(8000), np.zeros(3), np.random.default_rng(0).standard_normal(8081)])
def test_silence_and_noise_have_no_voice(samples):
    track = track_pitch(samples.astype(np.float32))
    assert len(track.semitones) == frame_count(max(len(samples), 1600))
    assert np.isfinite(track.semitones).all()
    assert track.voiced.mean() < 0.1


def test_resynthesis_changes_length_and_pitch_apart():
    samples = buzz(np.full(16000, 150))
    changed = resynthesised(samples, track_pitch(samples), np.full(100, 1.5), np.full(100, 4.0), np.zeros(100))
    assert len(changed) == pytest.approx(24000, rel=0.04)
    assert np.median(track_pitch(changed).hertz) == pytest.approx(150 * 2 ** (4 / 12), rel=0.03)
