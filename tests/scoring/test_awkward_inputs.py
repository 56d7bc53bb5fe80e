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


def test_a_knock_before_quiet_speech(scorer, reading, total):
    knock = np.random.default_rng(0).uniform(-1, 1, 4000)
    assert scorer.score(np.concatenate([knock, reading / 50]), TEXT).scores.total == total


def test_a_clip_trimmed_to_one_sound_is_speech(scorer, say):
    speech = say("they saw Paul")
    vowel = scorer.align(speech, "they saw Paul").words[1].phones[1]
    middle = round((vowel.start + vowel.end) / 2 * 16000)
    assert scorer.score(speech[middle - 1360 : middle + 1360], "awe").status == "ok"
    assert scorer.score(np.random.default_rng(0).standard_normal(2720), "awe").status != "ok"


@pytest.mark.parametrize(
    "text",
    [
        "[noise] The children walked slowly (laughs) through seven green fields <cough>",
        "The children walked (slowly) through [seven green] fields",
    ],
)
def test_words_in_brackets_may_be_read_or_not(scorer, reading, total, text):
    result = scorer.score(reading, text)
    assert [word.word for word in result.words] == TEXT.split()
    assert (result.scores.total, result.scores.completeness) == (total, 1)


def test_a_note_needs_no_phones(scorer, say):
    result = scorer.score(say("I think so"), "I think [noise] so", phones="AY | TH IH NG K | S OW")
    assert [word.word for word in result.words] == ["I", "think", "so"]


def test_figures_and_abbreviations_as_they_are_read(scorer, say):
    speech = say("on Tuesday May fifth we paid five to ten dollars for twenty minutes")
    result = scorer.score(speech, "On Tue, May 5, we paid $5-$10 for 20 min")
    assert len(result.words) == 10
    assert result.scores.completeness == 1
    assert sum(word.verdict == "mispronounced" for word in result.words) <= 1
