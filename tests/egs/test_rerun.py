"""A recipe and work folder from earmark 0.2.0: opened, brought up to date, and then edited.

The archive holds what `earmark new-recipe` and `run.sh --config conf/tiny.conf` wrote, less the logs and the HTML.
Its corpus is eight synthetic clips of "I think" and "I sink", which are made again here.
"""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import lhotse
import pandas as pd
import pytest
import soundfile

from earmark.corpus.supervisions import read_utterances
from earmark.cuts import store
from earmark.cuts.aligned import alignment_of, utterance_of
from earmark.evaluation.predictions import read_predictions

SPEAKERS = ["anna", "bo", "chen", "dara"]


class Class:
    def __init__(self, folder, say):
        with tarfile.open(Path(__file__).with_name("release-0.2.0.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        self.corpus, self.work = folder / "class", folder / "recipe"
        for number, speaker in enumerate(SPEAKERS):
            for take, text in enumerate(["I think", "I sink"], 1):
                soundfile.write(self.corpus / f"{speaker}{take}.wav", say(text, pitch=0.9 + number / 20), 16_000)

    def run(self, *options, succeeds=True):
        command = [self.work / "run.sh", "--config", "conf/tiny.conf", "--nj", "1", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr

    def results(self, split):
        return pd.read_csv(self.work / "exp/results.tsv", sep="\t").query("split == @split").reset_index(drop=True)

    def models(self):
        """Every weight and threshold, as bytes."""
        files = (
            path
            for path in self.work.rglob("*")
            if path.suffix in (".safetensors", ".onnx") or path.name == "config.json"
        )
        return {path: path.read_bytes() for path in files if "predictions" not in path.name}

    def feature_times(self):
        return {path: path.stat().st_mtime_ns for path in self.work.glob("data/features/arrays/*/*")}


def earmark(*arguments):
    return json.loads(subprocess.run(["earmark", *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


@pytest.fixture(scope="module")
def released(tmp_path_factory, say):
    return Class(tmp_path_factory.mktemp("released"), say)


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory, say):
    recipe = Class(tmp_path_factory.mktemp("upgraded"), say)
    recipe.run("--corpus", recipe.corpus)
    return recipe


def test_its_manifests_features_alignments_and_predictions_open(released):
    utterances = {utterance.id: utterance for utterance in read_utterances(released.work / "data/valid")}
    assert utterances["bo2"].ratings["cleo"].phones == [[2], [0, 1, 2, 2]]
    folder = released.work / "exp/gop/encoder"
    for cut in (cuts := store.read_cuts(folder, "test")):
        assert utterance_of(cut) == utterances[cut.id]
        assert alignment_of(cut).symbols == ["AY", "TH", "IH", "NG", "K"]
        assert [store.load(cut, stream).shape[1] for stream in store.STREAMS] == [39, 23, 8]
    assert len(cuts) == len(lhotse.load_manifest(folder / "cuts_test.jsonl.gz")) == 2
    assert read_predictions(released.work / "exp/models/asim3n", "test")["phone"].shape == (10, 2)


def test_it_is_audited_and_its_model_scores(released):
    ben, cleo = sorted(earmark("audit", released.work)["assessors"], key=lambda entry: entry["assessor"])
    assert (ben["ratings"], cleo["ratings"]) == (40, 40)
    assert cleo["severity"] > ben["severity"]
    result = earmark(
        "score", released.corpus / "bo1.wav", "I think", "--force", "--model", released.work / "exp/models/scorer"
    )
    assert [word["word"] for word in result["words"] if word["verdict"] != "inserted"] == ["I", "think"]
    assert set(result["words"][0]["phones"][0]["assessors"]) == {"ben", "cleo"}


def test_resuming_it_half_way_is_refused_and_costs_nothing(released):
    before = released.models()
    assert "made by an earlier earmark. Rerun without --stage" in released.run("--stage", "7", succeeds=False)
    assert released.models() == before


def test_a_rerun_gives_the_rows_that_it_had(released, upgraded):
    def labels(recipe):
        return recipe.results("test").query("model == 'labels' and level == 'phone'").reset_index(drop=True)

    pd.testing.assert_frame_equal(labels(upgraded), labels(released))
    assert set(upgraded.results("test").model) >= set(released.results("test").model)
    assert len(pd.read_csv(upgraded.work / "exp/assessments/sentences.tsv", sep="\t")) == 8
    assert "Stage 11" in upgraded.run("--stage", "7")


def test_a_later_stage_refuses_another_corpus(upgraded, tmp_path):
    other = shutil.copytree(upgraded.corpus, tmp_path / "other")
    assert "only stage 1 reads another corpus" in upgraded.run("--stage", "7", "--corpus", other, succeeds=False)


def test_new_marks_for_the_test_speakers_change_no_feature_no_weight_and_no_threshold(upgraded):
    models, features = upgraded.models(), upgraded.feature_times()
    dev, test = upgraded.results("dev"), upgraded.results("test")
    held_out = {u.speaker for u in read_utterances(upgraded.work / "data/valid") if u.split == "test"}
    sheet = pd.read_csv(upgraded.corpus / "ratings.csv")
    sheet.loc[sheet.speaker.isin(held_out), ["word_scores", "phone_scores"]] = ["1 5", "0 | 2 2 0 1"]
    sheet.to_csv(upgraded.corpus / "ratings.csv", index=False)

    assert f"{upgraded.corpus} has changed" in upgraded.run("--stage", "7", succeeds=False)
    assert "Training scorer, asim3n" in upgraded.run("--stop-stage", "8")
    assert upgraded.models() == models
    assert upgraded.feature_times() == features
    pd.testing.assert_frame_equal(upgraded.results("dev"), dev, check_exact=True)
    assert not upgraded.results("test").equals(test)


def test_a_warm_start_is_not_tested_on_those_whom_its_model_knows(upgraded, tmp_path, say):
    """Everyone has a new name, and the one in test is one whom the model learnt from."""
    learnt = next(u.speaker for u in read_utterances(upgraded.work / "data/valid") if u.split == "train")
    again = Class(tmp_path, say)
    shutil.copytree(upgraded.corpus, again.corpus, dirs_exist_ok=True)
    sheet = pd.read_csv(again.corpus / "ratings.csv")
    sheet["split"] = sheet.speaker.map(lambda speaker: "test" if speaker == learnt else "train")
    sheet.assign(speaker="new " + sheet.speaker).to_csv(again.corpus / "ratings.csv", index=False)
    config = (again.work / "conf/tiny.conf").read_text().replace(', "asim3n"', "")
    (again.work / "conf/tiny.conf").write_text(f'{config}[start]\nmodel = "{upgraded.work}/exp/models/scorer"\n')

    again.run("--corpus", again.corpus, "--stop-stage", "10")
    assert (
        f"learnt from new {learnt}, so the figures on test leave" in (again.work / "exp/report/index.html").read_text()
    )
    assert again.results("test").empty
    assert {"scorer", "scorer-untouched"} <= set(again.results("dev").model)
