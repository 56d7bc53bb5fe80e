import shutil
import subprocess

import kaldiio
import numpy as np
import pytest
import soundfile

from earmark.features.frames import cut_at_pauses, frame_count, normalise_loudness
from earmark.features.spectral import MelSpectrum, with_deltas
from earmark.io.audio import read_audio

# Frames 0, 10 and 24 of `compute-plp-feats --dither=0 --snip-edges=false` (Kaldi 5.5.1172) on `chirp()`.
KALDI_PLP = [
    [22.699, -1.12, -1.207, 0.035, -1.362, 0.246, -1.05, 0.195, -0.56, 0.022, -0.124, -0.089, 0.162],
    [22.898, -0.931, -1.343, -0.012, -1.494, 0.297, -1.383, 0.461, -1.084, 0.45, -0.716, 0.303, -0.396],
    [22.895, -1.321, -0.857, -0.743, -0.748, -0.605, -0.586, -0.496, -0.547, -0.462, -0.359, -0.035, 0.208],
]


def chirp():
    time = np.arange(4000) / 16000
    buzz = sum(np.sin(2 * np.pi * harmonic * (110 * time + 90 * time**2)) / harmonic for harmonic in range(1, 50))
    return (np.round(5000 * buzz) / 32768).astype(np.float32)


def test_plp_equals_kaldis_recorded_output():
    assert MelSpectrum.of(chirp()).plp()[[0, 10, 24]] == pytest.approx(np.array(KALDI_PLP), abs=1e-3)


@pytest.mark.skipif(not shutil.which("compute-plp-feats"), reason="Kaldi is not on PATH")
def test_plp_and_deltas_equal_kaldis_on_real_speech(corpus, tmp_path):
    for path in sorted(corpus("cmu_arctic").glob("*/wav/*0.wav")):
        soundfile.write(tmp_path / "a.wav", samples := read_audio(path), 16000, "PCM_16")
        pipeline = (
            "compute-plp-feats --dither=0 --snip-edges=false 'scp:echo a a.wav|' ark:- | add-deltas ark:- ark:a.ark"
        )
        subprocess.run(pipeline, shell=True, check=True, cwd=tmp_path)
        ((_, theirs),) = kaldiio.load_ark(str(tmp_path / "a.ark"))
        assert abs(with_deltas(MelSpectrum.of(samples).plp()) - theirs).max() < 0.01


@pytest.mark.parametrize("samples", [1600, 1679, 1680, 16001, 160_081])
def test_one_frame_convention(samples):
    noise = np.random.default_rng(0).standard_normal(samples, np.float32)
    assert MelSpectrum.of(noise).fbank().shape == (frame_count(samples), 23)


def test_level_depends_on_neither_gain_nor_silence():
    speech = np.tile(chirp(), 4)
    loudness = normalise_loudness(speech).std()
    assert normalise_loudness(speech / 1000).std() == pytest.approx(loudness, rel=1e-3)
    assert normalise_loudness(np.pad(speech, (0, 1_000_000)))[: len(speech)].std() == pytest.approx(loudness, rel=0.02)
    assert np.isfinite(MelSpectrum.of(normalise_loudness(np.zeros(1600, np.float32))).plp()).all()


def test_long_recordings_are_cut_in_their_pauses():
    samples = np.random.default_rng(0).standard_normal(25 * 16000).astype(np.float32)
    for second in (7, 16):
        samples[second * 16000 : second * 16000 + 4800] /= 100
    assert [cut // 100 for cut in cut_at_pauses(samples, 1000)] == [0, 7, 16, 25]
