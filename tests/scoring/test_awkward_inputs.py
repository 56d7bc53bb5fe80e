"""Recordings and texts that are ordinary, but not clean. Each is held against the clean one."""

import io

import numpy as np
import pytest
import soundfile
import soxr

from earmark import InputError, Request, Scorer

TEXT = "The children walked slowly through seven green fields"


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="module")
def reading(say):
    return np.pad(say(TEXT), 4000)


@pytest.fixture(scope="module")
def total(scorer, reading):
    return pytest.approx(scorer.score(reading, TEXT).scores.total, abs=0.5)


def test_arrays_with_their_rate_bytes_and_file_objects(scorer, reading, total):
    fast = soxr.resample(reading, 16000, 48000)
    soundfile.write(file := io.BytesIO(), fast, 48000, format="FLAC")
    assert scorer.score(fast, TEXT, sample_rate=48000).scores.total == total
    requests = [(file, TEXT), (file.getvalue(), TEXT), ((fast, 48000), TEXT), Request(fast, TEXT, sample_rate=48000)]
    assert [result.scores.total for result in scorer.score_many(requests)] == [total] * 4


def test_an_array_at_another_rate_is_not_blamed_on_the_learner(scorer, reading):
    with pytest.raises(InputError, match="Give its sample_rate"):
        scorer.score(soxr.resample(reading, 16000, 44100), TEXT)
