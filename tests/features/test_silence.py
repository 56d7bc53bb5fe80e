import numpy as np
import pytest

from earmark.features.frames import frame_count
from earmark.features.silence import without_silence, worth_encoding

NOISE = np.random.default_rng(0).standard_normal(16000 * 6).astype(np.float32)
TONE = np.sin(np.arange(16000) / 5, dtype=np.float32) * 2**0.5


def recording(noise_db, second):
    """Six seconds, with a loud sound in the second of them and another sound in the fifth."""
    samples = NOISE * 10 ** (noise_db / 20)
    samples[16000:32000] += TONE
    samples[64000:80000] += second
    return samples


@pytest.mark.parametrize("second", [TONE, TONE / 100, np.diff(NOISE[:16001]) / 280], ids=["loud", "quiet", "hiss"])
def test_sounds_and_their_margins_are_kept_and_the_rest_is_not(second):
    edges = np.flatnonzero(np.diff(worth_encoding(recording(-55, second)), prepend=False)) / 50
    assert edges == pytest.approx([0.8, 2.2, 3.8, 5.2], abs=0.03)


@pytest.mark.parametrize("samples", [recording(-15, 0), NOISE, NOISE[:1600], np.zeros(48000, np.float32)])
def test_nothing_is_skipped_where_speech_could_hide_or_none_stands_out(samples):
    assert worth_encoding(samples).all()


@pytest.mark.parametrize("length", [70_000, 70_150, 70_250, 95_700, 95_900, 96_000])
def test_kept_frames_find_themselves_and_the_others_a_quiet_neighbour(length):
    samples = recording(-55, TONE)[:length]
    (left, nearest), kept = without_silence(samples), worth_encoding(samples)
    assert (len(nearest), nearest.max() + 1) == (-(-frame_count(length) // 2), -(-frame_count(len(left)) // 2))
    np.testing.assert_array_equal(left[nearest[kept] * 320], samples[np.flatnonzero(kept) * 320])
    assert abs(left[nearest[~kept] * 320]).max() < 0.01
