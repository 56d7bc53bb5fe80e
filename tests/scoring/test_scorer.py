"""The default model, on synthetic speech with known faults and on real recordings."""

import json
import os
import shutil

import numpy as np
import pytest
import soundfile
import torch

from earmark import InputError, Request, Scorer
from earmark.io.audio import read_audio
from earmark.scoring.model import DEFAULT_MODEL
from earmark.scoring.results import FLAGGED

TEXT = "The children walked slowly through seven green fields"
NOISE = np.random.default_rng(0).standard_normal(16000 * 20, np.float32)


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="module")
def reading(say):
    return np.pad(say(TEXT), 4000)


@pytest.fixture(scope="module")
def clean(scorer, reading):
    return scorer.score(reading, TEXT)


def verdicts(result):
    return [word.verdict for word in result.words]


def flagged(result):
    return [(word.word, phone.phone) for word in result.words for phone in word.phones if phone.verdict in FLAGGED]


def totals(result):
    return [word.total for word in result.words if word.verdict not in ("omitted", "inserted")]


def test_a_good_reading(clean):
    assert (clean.status, [word.word for word in clean.words]) == ("ok", TEXT.split())
    assert clean.scores.total > 8
    assert clean.scores.completeness == 1
    assert flagged(clean) == []
    times = [time for word in clean.words for phone in word.phones for time in (phone.start, phone.end)]
    assert times == sorted(times)
    assert times[0] == pytest.approx(0.25, abs=0.1)


def test_one_wrong_phone_costs_that_phone_alone(scorer, say):
    result = scorer.score(say("I S-IH1-NG-K this is a good idea"), "I think this is a good idea")
    assert flagged(result) == [("think", "TH")]
    assert (result.words[1].verdict, result.words[1].phones[0].heard) == ("mispronounced", "S")


def test_a_dropped_ending_is_caught(scorer, say):
    result = scorer.score(say("we play all day"), "We played all day")
    assert flagged(result) == [("played", "D")]
    assert (result.words[1].phones[-1].verdict, result.words[1].phones[-1].start) == ("omitted", None)


def test_a_dropped_ending_after_a_stop_is_at_least_doubted(scorer, say):
    result = scorer.score(say("they walk along the river"), "They walked along the river")
    assert [phone.phone for phone in result.words[1].phones if phone.verdict != "correct"] == ["T"]


def test_doubled_phones_each_keep_their_entry(scorer, say):
    result = scorer.score(say("some more bus stops"), "some more bus stops")
    assert [phone.phone for word in result.words for phone in word.phones][2:4] == ["M", "M"]
    assert flagged(result) == []


@pytest.mark.parametrize("said", ["IY1-DH-ER0", "AY1-DH-ER0"])
def test_every_accepted_pronunciation_is_accepted(scorer, say, said):
    word = scorer.score(say(f"take {said} one"), "Take either one.").words[1]
    assert (word.phones[0].phone, word.phones[0].verdict) == (said[:2], "correct")


def test_numbers_and_unknown_words(scorer, say):
    result = scorer.score(say("in nineteen eighty four we met B-L-AO1-R-K"), "In 1984, we met “Blork”!")
    assert [(word.word, word.guessed) for word in result.words][1::3] == [("1984", False), ("Blork", True)]
    assert result.scores.total > 7


@pytest.mark.parametrize(
    ("said", "omitted"),
    [("The children walked through seven green fields", [3]), ("The children walked slowly", [4, 5, 6, 7])],
)
def test_skipped_words_are_omitted_and_the_rest_keep_their_scores(scorer, say, said, omitted):
    result = scorer.score(np.pad(say(said), 4000), TEXT)
    assert [index for index, word in enumerate(result.words) if word.verdict == "omitted"] == omitted
    assert {result.words[index].start for index in omitted} == {None}
    assert result.scores.completeness == 1 - len(omitted) / 8
    assert min(totals(result)) > 8.5


@pytest.mark.parametrize("extra", ["slowly", "AH1-M", "you know what I mean"])
def test_extra_speech_is_inserted_and_costs_its_neighbours_nothing(scorer, say, extra):
    parts = "The children walked slowly", extra, "through seven green fields"
    result = scorer.score(np.concatenate([np.pad(say(part), 1600) for part in parts]), TEXT)
    assert "inserted" in verdicts(result)[3:5]
    assert [word.word for word in result.expected_words] == TEXT.split()
    assert min(totals(result)) > 8.5


def test_long_silence_stretches_no_word(scorer, reading, clean):
    cut, silence = round(clean.words[3].end * 16000), np.zeros(16000 * 12, np.float32)
    result = scorer.score(np.concatenate([silence, reading[:cut], silence, reading[cut:], silence]), TEXT)
    wanted = [np.add((word.start, word.end), 12 if index < 4 else 24) for index, word in enumerate(clean.words)]
    assert np.array([(word.start, word.end) for word in result.words]) == pytest.approx(np.array(wanted), abs=0.1)


@pytest.mark.parametrize(
    "damage",
    [lambda x: x / 1000, lambda x: (x / x.std()).clip(-1.5, 1.5) / 1.5, lambda x: x + NOISE[: len(x)] * x.std() / 5],
    ids=["quiet", "clipped", "noisy"],
)
def test_poor_recordings_are_still_scored(scorer, reading, clean, damage):
    result = scorer.score(damage(reading), TEXT)
    assert result.scores.total == pytest.approx(clean.scores.total, abs=1.5)


@pytest.mark.parametrize(
    "samples",
    [np.zeros(48000), np.zeros(10), NOISE[:48000] / 10, np.cumsum(NOISE[:48000]) / 999, np.sin(np.arange(48000) / 9)],
    ids=["silence", "an instant", "hiss", "rumble", "tone"],
)
def test_no_speech(scorer, samples):
    result = scorer.score(samples, TEXT)
    assert (result.status, result.scores, result.words) == ("no-speech", None, [])
    assert len(scorer.score(samples, TEXT, force=True).expected_words) == 8


def test_another_sentence_is_a_mismatch_unless_forced(scorer, reading):
    other = "My brother bought a purple bicycle on Monday"
    assert scorer.score(reading, other).status == "mismatch"
    assert scorer.score(reading, other, force=True).scores.total < 6


def test_a_result_does_not_depend_on_the_batch(scorer, reading, clean):
    batch = [(reading[:20000], "The children"), Request("nowhere.wav", "Hello", id="lost"), (reading, TEXT)] * 6
    results = list(scorer.score_many(batch))
    assert [result.status for result in results] == ["ok", "error", "ok"] * 6
    assert (results[1].id, results[1].message[:11]) == ("lost", "nowhere.wav")
    assert verdicts(results[-1]) == verdicts(clean)
    assert totals(results[-1]) == totals(clean)


def test_an_assessor_answers_with_their_own_marks(scorer, reading, clean):
    def scores(result, assessor=None):
        return [phone.assessors.get(assessor, phone.score) for word in result.words for phone in word.phones]

    assert scores(scorer.score(reading, TEXT, assessor="a2")) == scores(clean, "a2") != scores(clean)
    assert np.mean([scores(clean, name) for name in scorer.assessors], axis=0) == pytest.approx(scores(clean), abs=1e-3)
    with pytest.raises(InputError, match="a1, a2, a3, a4, a5"):
        scorer.score(reading, TEXT, assessor="nobody")


def test_a_passage_with_a_sentence_left_out(scorer, corpus):
    folder = corpus("cmu_arctic") / "cmu_us_bdl_arctic"
    texts = [line.split('"')[1] for line in (folder / "etc/txt.done.data").read_text().splitlines()[5:20]]
    audio = [read_audio(folder / f"wav/arctic_a{number:04d}.wav") for number in range(6, 21) if number != 10]
    result = scorer.score(np.concatenate(audio), " ".join(texts))
    assert [word.word for word in result.words if word.verdict == "omitted"] == [
        word.strip(",.") for word in texts[4].split()
    ]
    assert result.scores.accuracy > 8


def test_a_lexicon_overrides_and_is_checked(say, tmp_path):
    (lexicon := tmp_path / "words.txt").write_text("think S IH1 NG K\n")
    assert flagged(Scorer.load(lexicon=lexicon).score(say("we S-IH1-NG-K about it"), "we think about it")) == []
    lexicon.write_text("think TH IH1 NG Q\n")
    with pytest.raises(InputError, match=r"words\.txt: the model has no phone"):
        Scorer.load(lexicon=lexicon)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    shutil.copytree(DEFAULT_MODEL, folder := tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    for changes, message in (
        ({"format": 3}, "Upgrade"),
        ({"panel": 2}, "does not belong"),
        ({"encoder_signature": "0"}, "other weights"),
    ):
        (folder / "config.json").write_text(json.dumps(config | changes))
        with pytest.raises(InputError, match=message):
            Scorer.load(folder)
    soundfile.write(folder / "model.safetensors", NOISE[:99], 16000, format="WAV")
    with pytest.raises(InputError, match="cannot be read as weights"):
        Scorer.load(folder)


def test_the_default_model_is_under_20_mb():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) < 20e6


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_strangers_model_cannot_run_code(tmp_path):
    shutil.copytree(DEFAULT_MODEL, folder := tmp_path / "model")
    (encoder := folder / "encoder").mkdir()
    torch.save(Payload(tmp_path / "ran"), encoder / "pytorch_model.bin")
    (encoder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own_code = {"auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"}}
    (encoder / "config.json").write_text(json.dumps({"model_type": "wav2vec2", "num_hidden_layers": 12} | own_code))
    config = json.loads((folder / "config.json").read_text())
    config["encoder"]["name"] = str(encoder)
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="the encoder is damaged"):
        Scorer.load(folder)
    shutil.copy(encoder / "pytorch_model.bin", folder / "model.safetensors")
    with pytest.raises(InputError, match="cannot be read as weights"):
        Scorer.load(folder)
    assert not (tmp_path / "ran").exists()
