import runpy
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest
import soundfile

from earmark.corpus.phones import ARPABET, without_stress
from earmark.errors import InputError

demo = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "egs/demo/prepare.py")))


@pytest.fixture(scope="module")
def labels():
    return list(demo.plan(demo.Settings()))


@pytest.fixture(scope="module")
def phones(labels):
    return [
        SimpleNamespace(
            phone=phone,
            split=label.utterance.split,
            wrong=(label.said[word][position] or "").rstrip("012") != phone,
            **{name: rating.phones[word][position] for name, rating in label.utterance.ratings.items()},
        )
        for label in labels
        for word, expected in enumerate(label.utterance.phones)
        for position, phone in enumerate(without_stress(expected))
    ]


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_has_every_phone_and_voice_and_a_tenth_wrong(labels, phones, split):
    assert {row.phone for row in phones if row.split == split} == ARPABET
    assert len({label.voice for label in labels if label.utterance.split == split}) == 3
    assert 0.07 < fmean(row.wrong for row in phones if row.split == split) < 0.13


def test_a_quarter_of_the_speakers_are_held_out(labels):
    splits = {(label.utterance.speaker, label.utterance.split) for label in labels}
    assert len(splits) == 24
    assert sum(split == "test" for _, split in splits) == 6


def test_the_assessors_have_the_documented_biases(labels, phones):
    wrong, right = [row for row in phones if row.wrong], [row for row in phones if not row.wrong]
    assert fmean(row.a1 == 0 for row in wrong) == pytest.approx(0.97, abs=0.02)
    assert {row.a2 for row in wrong if row.phone in ("IY", "IH")} == {2}
    assert fmean(row.a2 == 0 for row in wrong if row.phone not in ("IY", "IH")) == pytest.approx(0.75, abs=0.06)
    assert {row.a3 for row in wrong} == {0}
    assert fmean(row.a3 == 1 for row in right if row.phone == "Z") == pytest.approx(0.7, abs=0.06)
    assert {(row.a1, row.a2, row.a3) for row in right if row.phone != "Z"} == {(2, 2, 2)}
    total = {name: fmean(x.utterance.ratings[name].sentence["total"] for x in labels) for name in demo.ASSESSORS}
    assert total["a3"] < total["a1"] < total["a2"]


def test_the_seed_decides_the_plan(labels):
    assert list(demo.plan(demo.Settings())) == labels
    assert next(demo.plan(demo.Settings(seed=1))) != labels[0]


@pytest.mark.parametrize("settings", [{"speaker": 4}, {"speakers": 1}, {"seed": "soon"}])
def test_bad_settings(tmp_path, settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))}.*Its settings are"):
        demo.fetch(tmp_path, settings)


def test_reading_a_folder_without_a_corpus(tmp_path):
    with pytest.raises(InputError, match="not a demo corpus"):
        list(demo.read(tmp_path))


def test_a_small_corpus_is_repeatable_and_can_be_moved(tmp_path):
    for folder in ("first", "second"):
        demo.fetch(tmp_path / folder, {"speakers": 2, "utterances_per_speaker": 1})
    moved = list(demo.read((tmp_path / "first").rename(tmp_path / "moved here")))
    assert [(utterance.split, utterance.synthetic) for utterance in moved] == [("train", True), ("test", True)]
    for one, other in zip(moved, demo.read(tmp_path / "second"), strict=True):
        assert Path(one.audio).read_bytes() == Path(other.audio).read_bytes()
        assert soundfile.info(one.audio).samplerate == 16_000
        assert 1 < soundfile.info(one.audio).duration < 5
