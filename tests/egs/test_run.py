"""A miniature run of every stage, through run.sh, in folders with awkward names."""

import json
import os
import shutil
import signal
import subprocess
import time

import kaldiio
import lhotse
import numpy as np
import pandas as pd
import pytest
from praatio.textgrid import openTextgrid

from earmark import Scorer
from earmark.corpus.manifests import read_utterances
from earmark.stages.predictions import read_predictions

MINIATURE = """
[corpus]
speakers = 6
utterances_per_speaker = 8
[encoder]
name = "openai/whisper-tiny"
layers = [3]
components = 48
[align]
rounds = 8
[posteriors.fbank]
hidden = [32, 26]
epochs_per_round = [1, 1]
[posteriors.encoder]
hidden = [96]
folds = 2
epochs_per_round = [2, 8]
batch_size = 32
[train]
models = ["scorer", "dasim", "asim-e2", "aged"]
[variants]
aged = { base = "asim-e2", factors = ["age"], seeds = 2, epochs = 6 }
[asim]
lstm_size = 8
ffn_size = 16
epochs = 6
[scorer]
members = 2
drills = 2
width = 16
"""
FEWER_MODELS = MINIATURE.replace('"scorer", "dasim", "asim-e2", "aged"]\n[variants]', '"dasim", "wild"]\n[variants]\nwild.learning_rate = 1e30')


class Recipe:
    def __init__(self, root, folder):
        self.script, self.folder, self.work = root / "egs/demo/run.sh", folder, folder / "my 'work' $(touch ran)"

    def command(self, *options, config=MINIATURE):
        (self.folder / "mini ature.conf").write_text(config)
        return [self.script, "--work-dir", self.work, "--config", "mini ature.conf", "--nj", "2", *options]

    def run(self, *options, config=MINIATURE, succeeds=True):
        done = subprocess.run(self.command(*options, config=config), capture_output=True, text=True, cwd=self.folder)
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def kill_when(self, pattern, *options):
        with subprocess.Popen(self.command(*options), cwd=self.folder, start_new_session=True) as process:
            while not any(self.work.glob(pattern)):
                assert process.poll() is None
                time.sleep(0.005)
            os.killpg(process.pid, signal.SIGKILL)

    def finish_times(self):
        return {path.parent.name: path.stat().st_mtime_ns for path in self.work.rglob("step.json")}

    def results(self):
        return pd.read_csv(self.work / "exp/results.tsv", sep="\t")


@pytest.fixture(scope="module")
def finished(root, tmp_path_factory):
    recipe = Recipe(root, tmp_path_factory.mktemp("unbroken"))
    recipe.printed = recipe.run().stdout
    return recipe


def test_every_model_is_scored_against_every_reference(finished):
    results = finished.results()
    assert not results.duplicated(["model", "reference", "split", "level", "metric"]).any()
    wanted = pd.MultiIndex.from_product(
        [
            ["most-frequent", "stratified", "gop", "gop-encoder", "asim-e2", "dasim", "scorer"],
            ["a1", "a2", "a3", "all", "MAX", "AND0", "AND1"],
            ["dev", "test"],
            ["segment", "phone"],
            ["precision", "recall", "f1", "kappa", "auc"],
        ]
    )
    values = results.set_index(list(results.columns[:5])).value.sort_index()
    assert wanted.isin(values.index).all()
    assert values["most-frequent", "a1", "test", "phone", "kappa"] == 0
    assert values["gop-encoder", "a1", "test", "phone", "auc"] > 0.65
    assert (
        values["assessor-a1", "a3", "test", "phone", "kappa"] == values["assessor-a3", "a1", "test", "phone", "kappa"]
    )
    assert "synthetic" in finished.printed
    assert set(results.speech) == {"synthetic"}
    assert {path.name for path in finished.work.iterdir()} == {"data", "exp"}
    assert not (finished.folder / "ran").exists()


def test_other_tools_read_what_the_stages_write(finished):
    folder = finished.work / "exp/gop/encoder"
    cuts, scores = (
        lhotse.load_manifest(folder / "cuts_test.jsonl.gz"),
        dict(kaldiio.load_ark(str(folder / "test.gop.ark"))),
    )
    lhotse.validate(cuts)
    for cut in cuts:
        phones = cut.supervisions[0].alignment["phone"]
        assert (cut.load_features().shape[1], cut.load_fbank().shape[1], cut.load_encoder().shape[1]) == (39, 23, 48)
        assert scores[cut.id] == pytest.approx([phone.score for phone in phones], abs=1e-3)
        grid = openTextgrid(str(folder / f"textgrids/{cut.id}.TextGrid"), includeEmptyIntervals=False)
        assert [entry.label for entry in grid.getTier("words")] == cut.supervisions[0].text.split()
    assert len((folder / "test.phones.ctm").read_text().splitlines()) == sum(map(len, scores.values()))


def test_users_get_the_scores_that_were_evaluated(finished):
    scorer, scores = Scorer.load(finished.work / "exp/models/scorer"), []
    for utterance in read_utterances(finished.work / "data/valid"):
        if utterance.split == "test":
            phones = " | ".join(map(" ".join, utterance.phones))
            result = scorer.score(utterance.audio, " ".join(utterance.words), phones=phones, force=True)
            scores += [phone.score for word in result.expected_words for phone in word.phones]
    evaluated = read_predictions(finished.work / "exp/models/scorer", "test")["phone_score"]
    assert np.abs(scores - evaluated).mean() < 0.005


def test_the_audit_finds_the_planted_severities(finished):
    audit = json.loads((finished.work / "exp/audit/audit.json").read_text())
    assert [entry["assessor"] for entry in sorted(audit["assessors"], key=lambda entry: entry["severity"])] == [
        "a2",
        "a1",
        "a3",
    ]
    assert all(entry["neural_bias"] is not None for entry in audit["assessors"])


def test_a_rerun_redoes_nothing_and_prints_the_table(finished):
    before = finished.finish_times()
    assert finished.run().stdout == finished.printed
    assert finished.finish_times() == before


def test_a_killed_run_resumes_to_the_same_results(root, finished, tmp_path):
    recipe = Recipe(root, tmp_path)
    recipe.run("--corpus", finished.work / "data/corpus", "--stop-stage", "2")
    assert not (recipe.work / "data/features").exists()
    assert "Run stage 3 first" in recipe.run("--stage", "4", succeeds=False).stderr
    recipe.kill_when("data/features/arrays/*/0000005-encoder.npy")
    assert "unfinished" in recipe.run("--stage", "4", succeeds=False).stderr
    recipe.kill_when("exp/posteriors/scratch/encoder-1-round2.safetensors")
    recipe.kill_when("exp/models/dasim/scratch/network1.safetensors")
    recipe.run("--stop-stage", "8")
    pd.testing.assert_frame_equal(recipe.results(), finished.results(), check_exact=True)


def test_a_change_redoes_only_what_follows_and_a_diverged_model_is_reported(root, finished, tmp_path):
    recipe = Recipe(root, tmp_path)
    shutil.copytree(finished.work, recipe.work)
    before = recipe.finish_times()
    printed = recipe.run("--stage", "3", "--stop-stage", "8", config=FEWER_MODELS).stdout
    assert {name for name, time in recipe.finish_times().items() if time != before.get(name)} == {"wild", "score"}
    assert "wild diverged" in printed
    assert "dasim" in set(recipe.results().model)


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        (["--stag", "1"], "", "unknown option --stag"),
        (["--nj", "$(touch ran)"], "", "--nj must be a whole number"),
        (["--stage", "40"], "", "there is no stage 40"),
        (["--corpus", "nowhere"], "", "nowhere does not exist"),
        ([], '[train]\nmodels = ["asim9"]', "'asim9' is not a model"),
    ],
)
def test_mistakes_are_refused_before_any_work(root, tmp_path, options, config, message):
    assert message in Recipe(root, tmp_path).run(*options, config=config, succeeds=False).stderr
    assert not list(tmp_path.rglob("step.json"))
    assert not (tmp_path / "ran").exists()


def test_help_lists_the_options_and_stages(root, tmp_path):
    printed = Recipe(root, tmp_path).run("--help").stdout
    assert "--stop-stage" in printed
    assert "4  Align from a flat start" in printed


SPARSE_READER = """
import random
import runpy

from earmark.corpus.utterance import Rating


def read(corpus):
    rng = random.Random(0)
    for utterance in runpy.run_path({demo!r})["read"](corpus):
        utterance.ratings = {{name: rating for name, rating in utterance.ratings.items() if rng.random() < 0.6}}
        for rating in utterance.ratings.values():
            rating.words, rating.phones[0][0] = {{}}, None
        if utterance.split == "test" and "a1" in utterance.ratings:
            utterance.ratings["latecomer"] = utterance.ratings["a1"]
        if rng.random() < 0.2:
            utterance.phones, utterance.ratings = None, {{"a1": Rating(sentence={{"total": 7}})}}
        yield utterance
"""


def test_another_recipe_with_ratings_that_overlap_only_in_part(root, finished, tmp_path):
    recipe = Recipe(root, tmp_path)
    script = recipe.script.read_text().replace('"$(dirname "$0")/../..', f'"{root}')
    recipe.script = tmp_path / "run.sh"
    recipe.script.write_text(script)
    recipe.script.chmod(0o755)
    (tmp_path / "prepare.py").write_text(SPARSE_READER.format(demo=str(root / "egs/demo/prepare.py")))
    printed = recipe.run("--corpus", finished.work / "data/corpus").stdout
    results = recipe.results().query("model == 'scorer' and split == 'test'")
    assert {"a1", "a2", "a3", "MAX", "all"} <= set(results.reference)
    assert set(results.level) == {"segment", "phone", "sentence"}
    assert "No κ with latecomer" in printed
