"""Stages 1 and 2 on a corpus with one of every fault."""

import numpy as np
import pytest
import soundfile

from earmark.config import changed
from earmark.corpus.rejections import read_rejections
from earmark.corpus.supervisions import read_utterances
from earmark.cuts.aligned import Language
from earmark.errors import InputError
from earmark.stages import manifests, validate
from earmark.stages.job import Job
from earmark.stages.settings import Settings

READER = """
from earmark.corpus.utterance import Rating
from earmark.corpus.utterance import Utterance

def read(corpus):
    def utterance(id, audio="good.wav", speaker="s1", words=("go",), **more):
        return Utterance(id, audio if audio.endswith("|") else str(corpus / audio), speaker, list(words), **more)

    for speaker in ("s1", "s2", "s3"):
        yield utterance(f"fine {speaker}", f"{speaker}.wav", speaker, words=["Either,", "[laughs]", "2nd", "Blorp"])
    yield utterance("fine test", "t.wav", "t", split="test", phones=[["g", "o2"]])
    yield utterance("missing", "nowhere.wav")
    yield utterance("corrupt", "corrupt.wav")
    yield utterance("empty", words=[])
    yield utterance("miscounted", phones=[["G", "OW"]], ratings={"a1": Rating(phones=[[2]])})
    yield utterance("off scale", ratings={"a1": Rating(sentence={"total": 85})})
    yield from [utterance("twice")] * 2
    yield utterance("leaked", speaker="t")
    yield utterance("copied", "t.flac")
    yield utterance("short", words=["extraordinarily"] * 9)
    yield utterance("foreign", words=["привет"])
    yield utterance("pipe", "touch ran; cat good.wav |")
"""
REASONS = {
    "missing": "no such recording",
    "corrupt": "cannot be read as audio",
    "empty": "transcript is empty",
    "miscounted": "assessor a1: phone ratings per word are [1]",
    "off scale": "a sentence score is 85",
    "twice": "2 utterances have this id",
    "leaked": "speaker t is in both train and test",
    "copied": "its audio is that of fine test in test",
    "short": "too short",
    "foreign": "привет",
    "pipe": "allow_pipes",
}


def prepare(folder, **settings):
    for seed, name in [*enumerate(["t.wav", "good.wav", "s1.wav", "s2.wav", "s3.wav"]), (0, "t.flac")]:
        soundfile.write(folder / name, np.random.default_rng(seed).integers(-999, 999, 16000, np.int16), 16000)
    (folder / "corrupt.wav").write_bytes(b"RIFF")
    (folder / "prepare.py").write_text(READER)
    job = Job(changed(Settings(), settings))
    manifests.prepare(job, folder / "prepare.py", folder, folder / "raw")
    validate.validate(job, folder / "raw", folder / "valid")
    return {rejection.id: rejection.reason for rejection in read_rejections(folder / "valid")}


def test_each_fault_is_listed_by_id_and_the_rest_is_kept(tmp_path):
    reasons = prepare(tmp_path, validation={"max_rejected_share": 0.9})
    assert reasons.keys() == REASONS.keys()
    assert all(REASONS[name] in reason for name, reason in reasons.items()), reasons
    assert not (tmp_path / "ran").exists()

    kept, language = read_utterances(tmp_path / "valid"), Language(tmp_path / "valid")
    assert sorted(utterance.split for utterance in kept) == ["dev", "test", "train", "train"]
    assert {variant[0] for variant in language.variants(kept[0])[0]} == {"IY1", "AY1"}
    assert kept[0].words == ["Either,", "2nd", "Blorp"]
    assert {"o2", "IY"} <= set(language.phones.names)


def test_too_many_rejections_stop_the_run(tmp_path):
    with pytest.raises(InputError, match=r"12 of 16 utterances were rejected.*rejected\.tsv"):
        prepare(tmp_path)
    assert len(read_rejections(tmp_path / "valid")) == 12


def test_a_pipe_runs_once_the_user_opts_in(tmp_path):
    assert "pipe" not in prepare(tmp_path, validation={"max_rejected_share": 0.9}, manifests={"allow_pipes": True})
    assert (tmp_path / "ran").exists()


def test_a_word_that_no_dictionary_has_is_known_to_be_guessed(tmp_path):
    prepare(tmp_path, validation={"max_rejected_share": 0.9})
    utterance = read_utterances(tmp_path / "valid")[0]
    assert [word.guessed for word in Language(tmp_path / "valid").words(utterance)] == [False, False, True]
