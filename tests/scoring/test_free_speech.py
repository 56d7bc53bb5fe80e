"""Speech with no text: through the smallest Whisper, and through a recogniser that writes what the test tells it."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from earmark import InputError, Request, Scorer
from earmark.recognition.recogniser import Recogniser
from earmark.scoring.impression import Impression, MeanFrame
from earmark.scoring.request import read_requests

TINY = "openai/whisper-tiny.en"
TEXT = "The children walked slowly through seven green fields"
SECOND = 16_000


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load(fast=True, recogniser=TINY)


@pytest.fixture(scope="module")
def reading(say):
    return np.pad(say(TEXT), 4000)


def hearing(scorer, text):
    return Scorer(scorer.model, scorer.encoder, scorer.lexicon, SimpleNamespace(transcribe=lambda *_: text))


def words_of(result):
    return " ".join(word.word for word in result.expected_words).lower()


def test_the_words_are_recognised_and_scored_as_if_they_had_been_given(scorer, reading):
    free = scorer.score(reading)
    given = scorer.score(reading, free.text)
    assert (free.status, words_of(free)) == ("ok", TEXT.lower())  # "seven" is not written as a figure
    assert (free.transcribed, free.scores.completeness) == (True, None)
    assert (given.transcribed, given.scores.completeness) == (False, 1)
    assert free.words == given.words
    assert 0 < abs(free.scores.total - given.scores.total) < 1  # the impression has its say, and agrees


@pytest.mark.parametrize(("seconds", "totals"), [(0.4, [9, 8]), (1.0, [8, 7]), (60, [7, 6])])
def test_a_poor_impression_lowers_every_raters_marks_once_there_is_enough_speech(seconds, totals):
    impression = Impression(weights=np.array([[2.0], [-1.0]]), bias=np.array([6.0]))
    five = MeanFrame(np.array([1.0, 3.0]), seconds)
    assert impression.blended(np.array([[9.0, 8.0]]), five).tolist() == [totals]


def test_a_recording_longer_than_whispers_window_loses_nothing_and_gains_nothing(scorer, reading):
    result = scorer.score(np.concatenate([reading, np.zeros(50 * SECOND), reading]))
    assert words_of(result) == f"{TEXT} {TEXT}".lower()
    assert result.words[-1].start > 50


@pytest.mark.parametrize("force", [False, True])
def test_silence_and_noise_are_no_speech_whatever_the_recogniser_would_write(scorer, force):
    hiss = np.random.default_rng(0).standard_normal(2 * SECOND) / 10
    beeps = np.sin(np.arange(2 * SECOND) / 3) * (np.arange(2 * SECOND) % 8000 < 3000)
    for samples in (np.zeros(SECOND), hiss, beeps + hiss / 100):
        result = hearing(scorer, "Thanks for watching!").score(samples, force=force)
        assert (result.status, result.text, result.words, result.transcribed) == ("no-speech", "", [], True)


def test_words_that_the_recogniser_invents_are_dropped(scorer, reading):
    result = hearing(scorer, f"{TEXT}, Mister Jones. Subscribe! {'no-' * 40}").score(reading)
    assert (words_of(result), result.text[:-1]) == (TEXT.lower(), TEXT)
    assert result.scores.total == pytest.approx(hearing(scorer, TEXT).score(reading).scores.total, abs=0.05)
    for nonsense in ("Jump off a huge boat, Bob, by Mickey's mama", "...", ""):
        result = hearing(scorer, nonsense).score(reading)
        assert (result.status, result.text) == ("no-speech", "")


def test_what_needs_a_text_says_so(scorer, reading):
    with pytest.raises(InputError, match="The text has no words"):
        scorer.score(reading, "")
    with pytest.raises(InputError, match="`phones` needs a text"):
        scorer.score(reading, phones="AY1")
    assert "Aligning needs a text" in next(scorer.align_many([Request(reading)])).message


def test_a_folder_that_holds_no_whisper_is_named(tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}: the recogniser cannot be read"):
        Recogniser(str(tmp_path)).prepare()


def test_a_list_is_transcribed_only_where_no_text_can_have_been_forgotten(tmp_path):
    def texts(table, **options):
        (path := tmp_path / "list.csv").write_text(table)
        return [request.text for request in read_requests(path, **options)]

    assert texts("audio,text\na.wav,Hello\nb.wav,\n") == ["Hello", ""]
    assert texts("audio,text\na.wav,Hello\nb.wav,\n", transcribe=True) == ["Hello", None]
    assert texts("Recording\n\nFile,Text\na.wav,Hello\n") == ["Hello"]
    assert texts("File,Pupil\na.wav,Ann\n") == texts("audio\na.wav\n") == [None]
    assert texts("audio,topic\na.wav,Pets\n", transcribe=True) == [None]
    for doubtful in ("audio,txet\na.wav,Hello\n", "audio,\na.wav,Hello\n"):
        with pytest.raises(InputError):
            texts(doubtful)


def test_the_command_needs_no_text(reading, tmp_path):
    soundfile.write(clip := tmp_path / "clip.wav", reading, SECOND)
    result = json.loads(subprocess.check_output(["earmark", "score", clip, "--json", "--fast", "--recogniser", TINY]))
    assert (result["transcribed"], result["text"].lower().strip(".")) == (True, TEXT.lower())
