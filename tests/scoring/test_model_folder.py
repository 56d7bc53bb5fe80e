"""Model folders: one that release 0.2.0 wrote, and strangers'."""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

from earmark import InputError, Scorer

FORMAT_1 = Path(__file__).parents[1] / "data/format_1_model"  # its phones are three chords
CHORDS = {"a": (300, 2400), "b": (700, 1200), "c": (450, 4000)}


def sung(phones, seed=0):
    generator, parts = np.random.default_rng(seed), []
    for word in phones.split("|"):
        parts.append(np.zeros(3200))
        for phone in word.split():
            seconds = np.arange(160 * generator.integers(12, 25)) / 16000
            parts.append(sum(np.sin(2 * np.pi * hz * seconds) for hz in CHORDS[phone]) / 4)
    samples = np.concatenate([*parts, np.zeros(3200)])
    return (samples + generator.normal(0, 0.003, len(samples))).astype(np.float32)


def numbers(scorer):
    """Of a reading with one wrong phone."""
    result = scorer.score(sung("a b c | c b | b a"), "one two three", phones="a b c | c a | b a", force=True)
    phones = [phone for word in result.expected_words for phone in word.phones]
    return {
        "starts": [phone.start for phone in phones],
        "match": [phone.match for phone in phones],
        "phones": [score for phone in phones for score in (phone.score, *phone.assessors.values())],
        "words": [word.total for word in result.expected_words],
        "sentence": list(msgspec.structs.astuple(result.scores)),
    }


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield Scorer.load(FORMAT_1)


def test_format_1_gives_the_scores_that_it_gave_in_torch(migrated):
    ours, theirs = numbers(migrated), json.loads(FORMAT_1.with_suffix(".json").read_text())
    for name, values in theirs.items():
        assert ours[name] == pytest.approx(values, abs=0.011 if name in ("starts", "words", "sentence") else 0.005)
    assert {path.name for path in FORMAT_1.iterdir()} == {"config.json", "model.safetensors"}
    assert migrated.model.config.speakers == []


def test_a_migration_needs_torch_only_once(migrated, monkeypatch, tmp_path):
    monkeypatch.setattr("earmark.extras.find_spec", lambda name: None)
    assert numbers(Scorer.load(FORMAT_1)) == numbers(migrated)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=r"format 1 .* pip install 'earmark\[train\]'"):
        Scorer.load(FORMAT_1)


def test_it_is_saved_as_format_2_with_the_same_weights(migrated, tmp_path):
    migrated.model.save(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    assert (config["format"], len(config["features"]["summaries"])) == (2, 16)
    assert (tmp_path / "model.safetensors").read_bytes() == (FORMAT_1 / "model.safetensors").read_bytes()
    assert numbers(Scorer.load(tmp_path)) == numbers(migrated)


def test_the_stored_constants_are_the_ones_used(migrated, tmp_path):
    migrated.model.save(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    config["features"]["ratio_nats"] = 300
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert numbers(Scorer.load(tmp_path))["phones"] != numbers(migrated)["phones"]


@pytest.mark.parametrize("name", ["encoder", "acoustic", "scorer", "classifier"])
def test_a_missing_or_wrong_graph_is_named(migrated, tmp_path, name):
    migrated.model.save(tmp_path)
    shutil.copy(tmp_path / "config.json", tmp_path / f"{name}.onnx")
    with pytest.raises(InputError, match="not an ONNX file"):
        Scorer.load(tmp_path)
    (tmp_path / f"{name}.onnx").unlink()
    with pytest.raises(InputError, match=f"missing.*{name}"):
        Scorer.load(tmp_path)
