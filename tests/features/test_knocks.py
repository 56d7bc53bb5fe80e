import numpy as np
import pytest

from earmark.features.frames import normalise_loudness
from earmark.features.knocks import without_knocks

TIME = np.arange(4000) / 16000
NOISE = np.random.default_rng(0).standard_normal(len(TIME)) / 3
KNOCKS = {
    "burst": NOISE,
    "thump": np.sin(2 * np.pi * 80 * TIME) * np.hanning(len(TIME)),
    "beep": np.sin(2 * np.pi * 1000 * TIME),
    "three raps": np.tile((np.sin(800 * TIME) + np.sin(2600 * TIME) + NOISE) * np.exp(-TIME / 0.04), 3),
}


@pytest.fixture(scope="module")
def speech(say):
    return np.pad(say("we heard somebody at the door"), 2000)


@pytest.mark.parametrize("name", KNOCKS)
def test_quiet_speech_gets_the_same_level_after_a_knock(speech, name):
    samples = np.concatenate([np.zeros(800), KNOCKS[name], speech / 40]).astype(np.float32)
    level = normalise_loudness(without_knocks(samples))[-len(speech) :].std()
    assert level == pytest.approx(normalise_loudness(speech).std(), rel=0.3)


def test_other_recordings_are_untouched(speech, say):
    word_over_chatter = np.concatenate([speech / 40, say("go")])
    for samples in (speech, word_over_chatter, np.pad(NOISE, 8000), np.zeros(1600)):
        assert without_knocks(samples) is samples
