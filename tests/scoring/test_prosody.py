"""Stress, pauses, pace and pitch: the rules on made-up results, and the small model on synthetic speech."""

import shutil

import numpy as np
import pytest

from earmark import InputError, Scorer
from earmark.alignment.aligner import Alignment
from earmark.corpus.stress import with_stress_on
from earmark.corpus.word import Word
from earmark.features.pitch import PitchTrack
from earmark.io.arrays import read_arrays, write_arrays
from earmark.scoring import stress_model
from earmark.scoring.intonation import intonation
from earmark.scoring.model import FAST_MODEL, WEIGHTS, Model
from earmark.scoring.results import FLAGGED, PhoneResult, SentenceScores, WordResult
from earmark.scoring.word_stress import add_syllables, judge_stress

FIRST, SECOND = "The children began to play", "seven simple games"
TEXT = f"{FIRST} {SECOND}"


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load(fast=True)


@pytest.fixture(scope="module")
def reading(say):
    """With so many seconds of silence between the halves, and around them."""
    first, second = say(FIRST), say(SECOND)
    return lambda inside, outside=0.2: np.pad(
        np.concatenate([first, np.zeros(round(inside * 16000), np.float32), second]), round(outside * 16000)
    )


def test_a_hesitation_is_listed_and_costs_fluency(scorer, reading):
    fluent, hesitant = scorer.score(reading(0), TEXT), scorer.score(reading(3), TEXT)
    (pause,) = hesitant.pauses
    assert (hesitant.words[pause.before_word].word, pause.expected) == ("seven", False)
    assert pause.end - pause.start == pytest.approx(3.1, abs=0.3)
    assert hesitant.scores.fluency <= fluent.scores.fluency - 1.5
    assert hesitant.scores.total < fluent.scores.total


def test_a_breath_at_a_full_stop_and_silence_around_the_speech_are_free(scorer, reading):
    text = f"{FIRST}. {SECOND}"
    brisk, breathing = scorer.score(reading(0), text), scorer.score(reading(1.2, outside=3), text)
    assert [pause.expected for pause in breathing.pauses] == [True]
    assert breathing.scores.fluency == pytest.approx(brisk.scores.fluency, abs=0.4)


def test_rate_counts_what_was_read_between_the_first_word_and_the_last(scorer, reading):
    result = scorer.score(reading(0, outside=2), f"{TEXT} yesterday afternoon".replace("games", "gates"))
    read = [word for word in result.words if word.start is not None]
    seconds, wrong = read[-1].end - read[0].start, sum(word.verdict in FLAGGED for word in read)
    assert result.rate.words_per_minute == pytest.approx(8 / seconds * 60, abs=0.1)
    assert result.rate.words_correct_per_minute == pytest.approx((8 - wrong) / seconds * 60, abs=0.1)
    assert result.rate.syllables_per_second == pytest.approx(12 / seconds, abs=0.01)


def test_aligning_adds_none_of_it(scorer, reading):
    result = scorer.align(reading(1), TEXT)
    assert (result.pauses, result.rate, result.pitch, result.words[1].syllables) == ([], None, None, [])


def test_stress_is_heard_whatever_the_phones_say(scorer, reading):
    said = [scorer.lexicon.variants(word)[0] for word in TEXT.split()]
    right = scorer.score(reading(0), TEXT, phones=" | ".join(map(" ".join, said)))
    said[2] = with_stress_on(said[2], 0)
    wrong = scorer.score(reading(0), TEXT, phones=" | ".join(map(" ".join, said)))
    assert [word.stress_verdict for word in right.words[:4]] == [None, "correct", "correct", None]
    began = wrong.words[2]
    assert began.stress_verdict == "misplaced"
    assert [(each.expected_stress, each.heard_stress) for each in began.syllables] == [(1, 0), (0, 1)]
    assert began.stress < right.words[2].stress - 2


def test_stress_that_moved_in_the_audio_is_caught(scorer, say):
    moved = {"coffee": "K-AO0-F-IY1", "begin": "B-IY1-G-IH0-N", "window": "W-IH0-N-D-OW1", "happy": "HH-AE0-P-IY1"}
    words = [scorer.score(np.pad(say(said), 4000), text, force=True).expected_words[0] for text, said in moved.items()]
    assert sum(word.stress_verdict == "misplaced" for word in words) >= 3


def test_the_stress_network_is_optional_kept_by_a_refit_and_tied_to_its_model(scorer, reading, tmp_path):
    model = scorer.model
    model.with_scorers(model.config, model.members("scorer")).save(refit := tmp_path / "refit")
    assert Model.load(refit).stress.config == model.stress.config

    weights = read_arrays(refit / WEIGHTS)
    write_arrays(refit / WEIGHTS, weights | {"projection.basis": -weights["projection.basis"]})
    with pytest.raises(InputError, match="trained for another model"):
        Model.load(refit)

    shutil.copytree(FAST_MODEL, tmp_path / "bare", ignore=shutil.ignore_patterns(*stress_model.FILES))
    bare = Scorer(Model.load(tmp_path / "bare"), scorer.encoder, scorer.lexicon).score(reading(0), TEXT)
    assert {word.stress_verdict for word in bare.words} == {None}
    assert [(each.expected_stress, each.heard_stress) for each in bare.words[2].syllables] == [(0, None), (1, None)]


def judged(word, probabilities, accent="any"):
    said = word.variants[0]
    phones = [PhoneResult(phone=phone, start=0, end=1) for phone in said]
    result = WordResult(word=word.text, verdict="correct", guessed=word.guessed, stress=10, total=10, phones=phones)
    add_syllables(result, said)
    scores = SentenceScores(accuracy=10, fluency=10, prosody=10, completeness=1, total=10)
    alignment = Alignment([said], np.arange(len(said)), np.arange(len(said)) + 1)
    judge_stress([(result, word)], alignment, {0: np.array(probabilities)}, (0.2, 0.1), accent, scores)
    return result, scores


BALLET = (("B", "AE0", "L", "EY1"),)


@pytest.mark.parametrize(
    ("word", "accent", "probabilities", "verdict", "heard"),
    [
        (Word("ballet", BALLET), "any", (1, 0), "correct", [1, 0]),
        (Word("ballet", BALLET), "us", (1, 0), "misplaced", [1, 0]),
        (Word("ballet", BALLET), "us", (0.7, 0.3), "correct", [0, 1]),  # too unsure to say so
        (Word("ballet", BALLET, own=True), "any", (1, 0), "misplaced", [1, 0]),
        (Word("balay", BALLET, guessed=True), "any", (1, 0), None, [1, 0]),
        (Word("ballet", (("B", "AE", "L", "EY"),)), None, (1, 0), None, [1, 0]),
    ],
)
def test_verdicts_syllables_and_scores_tell_one_story(word, accent, probabilities, verdict, heard):
    result, scores = judged(word, probabilities, accent)
    assert (result.stress_verdict, [syllable.heard_stress for syllable in result.syllables]) == (verdict, heard)
    assert ([syllable.expected_stress for syllable in result.syllables] == heard) == (verdict == "correct")
    assert (result.stress < 8, result.total < 9.5, scores.total < 10) == (verdict == "misplaced",) * 3
    assert result.verdict == ("accented" if verdict == "misplaced" else "correct")


@pytest.mark.parametrize(
    ("turns", "ending"),
    [
        ((0, 0, 5), "rising"),
        ((0, 0, -4), "falling"),
        ((0, 0.5, 0), "level"),
        ((5, 0, 4), "rising"),
        ((0, 6, 1), "falling"),
    ],
)
def test_the_last_movement_of_pitch_is_the_ending(turns, ending):
    semitones = 90 + np.interp(np.arange(100), (60, 80, 99), turns)
    assert intonation([WordResult(word="yes", start=0, end=1)], PitchTrack(semitones, np.ones(100))).ending == ending


def test_the_range_of_pitch_leaves_out_octave_errors_and_a_whisper_has_none():
    words, semitones = [WordResult(word="yes", start=0, end=2)], np.r_[np.linspace(85, 95, 180), np.full(20, 76)]
    assert intonation(words, PitchTrack(semitones, np.ones(200))).range_semitones == pytest.approx(9, abs=0.2)
    assert intonation(words, PitchTrack(semitones, np.zeros(200))) is None
