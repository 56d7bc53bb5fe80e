"""A miniature of the demo: what it writes, and what it survives."""

import json
import os
import resource
import shutil
import socket
import subprocess

import kaldiio
import lhotse
import numpy as np
import pandas as pd
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from sklearn.metrics import cohen_kappa_score

from earmark import Scorer
from earmark.asim.native import read_spliced
from earmark.asim.settings import AsimSettings
from earmark.corpus.supervisions import read_utterances
from earmark.evaluation.labelled import read_labelled
from earmark.evaluation.predictions import read_predictions
from earmark.evaluation.settings import LabelSettings

CORPUS = "[corpus]\nspeakers = 6\nutterances_per_speaker = 8\n"
MINIATURE = f"""{CORPUS}
[train]
models = ["scorer", "dasim", "asim-e2", "aged"]
[variants]
aged = {{ base = "asim-e2", factors = ["age"], seeds = 2 }}
"""


@pytest.fixture(scope="module")
def finished(recipe_in):
    recipe = recipe_in("egs/demo", MINIATURE)
    recipe.printed = recipe.run().stdout
    return recipe


@pytest.fixture
def copy(finished, recipe_in):
    recipe = recipe_in("egs/demo", MINIATURE)
    shutil.copytree(finished.work, recipe.work)
    return recipe


@pytest.fixture
def offline():
    """An environment in which the hub's address is a loopback port that refuses."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}


def test_every_model_is_scored_against_every_reference(finished):
    results = finished.results()
    assert not results.duplicated(["model", "reference", "split", "level", "metric"]).any()
    wanted = pd.MultiIndex.from_product(
        [
            ["most-frequent", "stratified", "gop", "gop-encoder", "asim-e2", "dasim", "scorer"],
            ["a1", "a2", "a3", "all", "MAX", "AND0", "AND1", "dawid-skene"],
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


def test_a_pooled_segment_scores_as_its_worst_phone(finished):
    dev = read_labelled(finished.work / "data/valid", finished.work / "exp/gop", LabelSettings())["dev"]
    phones = read_predictions(finished.work / "exp/models/dasim", "dev")["phone"][:, 0]
    worst = np.array([phones[a:b].max() for a, b in zip(dev.windows.first_phone, dev.windows.end_phone, strict=True)])
    best = max(cohen_kappa_score(dev.errors("segment")[:, 0], worst > cut) for cut in np.unique(worst))
    value = finished.results().set_index(["model", "reference", "split", "level", "metric"]).value
    assert value["dasim", "a1", "dev", "segment", "kappa-pooled"] == pytest.approx(best, abs=1e-4)


def test_a_rerun_redoes_nothing_and_prints_the_table(finished):
    before = finished.finish_times()
    assert finished.run().stdout == finished.printed
    assert finished.finish_times() == before


def test_seeds_factors_tags_and_logits_are_analysed(finished):
    rows = finished.results().query("split == 'test' and level == 'segment'")
    value = rows.set_index(["model", "reference", "metric"]).value
    assert value["aged", "a1", "auc"] == pytest.approx(
        np.mean([value[f"aged-seed{k}", "a1", "auc"] for k in "12"]), abs=2e-4
    )
    gain = value["aged", "each", "kappa"] - value["asim-e2", "each", "kappa"]
    assert value["aged", "each", "kappa-over-no-factors"] == pytest.approx(gain, abs=2e-4)
    assert 0 <= value["aged", "MAX", "mcnemar-p"] <= 1
    assert value["dasim-as-a2", "a2", "f1"] == value["dasim", "a2", "f1"]
    wrong = np.mean([value[f"dasim-as-{tag}", "a2", "kappa"] for tag in ("a1", "a3")])
    assert value["dasim-wrong-tag", "a2", "kappa"] == pytest.approx(wrong, abs=2e-4)
    assert (
        value["labels", "AND0", "error-rate"]
        < value["labels", "MAX", "error-rate"]
        < value["labels", "AND1", "error-rate"]
    )
    assert 0 < value["dasim", "a1", "bias-contribution"] < 100
    assert ("dasim-independent", "MAX", "kappa") in value


def test_the_report_draws_offline(finished, browser):
    page = browser(offline=True)
    page.goto((finished.work / "exp/report/index.html").as_uri())
    assert {"The thesis's claims", "Speaker factors", "Attention", "GOP"} <= set(page.locator("h2").all_inner_texts())
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 10
    assert all(widths)
    assert all(url.startswith(("file:", "data:")) for url in page.requested)


def test_a_run_that_meets_every_fault_ends_with_the_same_results(finished, recipe_in, offline):
    recipe = recipe_in("egs/demo", MINIATURE)
    for midway in ("corpus/wav/s02*", "raw/supervisions.jsonl.gz", "valid/rejected.tsv"):
        recipe.kill_when(f"data/{midway}")
    recipe.run("--stop-stage", "2")
    assert "Run stage 3 first" in recipe.run("--stage", "4", succeeds=False).stderr
    cold = recipe.run(succeeds=False, env=offline | {"HF_HUB_CACHE": str(recipe.folder / "empty")})
    assert "openai/whisper-tiny: this model is not a folder, is not cached" in cold.stderr
    no_room = recipe.run(succeeds=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    assert "projection.safetensors: File too large" in no_room.stderr
    recipe.kill_when("data/features/arrays/*/*-encoder.npy")
    assert "unfinished" in recipe.run("--stage", "4", succeeds=False).stderr
    recipe.kill_when("exp/align/textgrids/s*")
    recipe.kill_when("exp/posteriors/scratch/encoder-1-round2.safetensors")
    os.truncate(recipe.work / "exp/posteriors/scratch/encoder-1-round1.safetensors", 100)
    for midway in ("gop/*/textgrids/s*", "models/dasim/scratch/network1*", "score/results.tsv", "audit/audit.json"):
        recipe.kill_when(f"exp/{midway}")
    recipe.kill_when("exp/report/f1_by_phone.tsv")

    with subprocess.Popen(recipe.command(), cwd=recipe.folder, stderr=subprocess.PIPE, text=True) as first:
        assert "Stage 0" in first.stderr.readline()
        assert "Another run is working" in recipe.run(env=offline).stderr
        first.communicate()
    assert first.returncode == 0
    pd.testing.assert_frame_equal(recipe.results(), finished.results(), check_exact=True)
    assert (recipe.work / "exp/report/index.html").read_bytes() == (
        finished.work / "exp/report/index.html"
    ).read_bytes()
    assert not list(recipe.work.rglob(".partial-*"))


def test_slurm_gives_the_local_results(finished, copy, slurm):
    for folder in ("data/features", "exp/gop", "exp/models/dasim", "exp/score"):
        shutil.rmtree(copy.work / folder)
    threads = max(len(os.sched_getaffinity(0)) // 2, 1)  # a local job's share
    copy.run("--stage", "3", "--stop-stage", "8", "--cmd", f"run_slurm.sh --mem 2G --num-threads {threads}", env=slurm)
    assert list(copy.work.glob("exp/gop/log/slurm.*"))
    pd.testing.assert_frame_equal(copy.results(), finished.results(), check_exact=True)


def test_a_truncated_feature_file_is_made_again_with_no_network(finished, offline):
    before, array = finished.finish_times(), next(finished.work.glob("data/features/arrays/*/*-plp.npy"))
    os.truncate(array, 200)
    assert f"{array.name} is missing or has changed size" in finished.run("--stage", "7", succeeds=False).stderr
    finished.run(env=offline)
    assert finished.redone_since(before) == {"features"}


def test_a_changed_corpus_puts_a_finished_run_out_of_date(copy):
    corpus = copy.work / "data/corpus"
    (corpus / "step.json").unlink()  # now it is the user's own
    copy.run("--corpus", corpus := corpus.rename(copy.folder / "corpus"), "--stop-stage", "1")
    soundfile.write(corpus / "wav/s01-001.wav", np.full(16_000, np.nan), 16_000, "FLOAT")
    assert "some samples are NaN" in copy.run(succeeds=False).stderr
    assert "Run stage 2 first" in copy.run("--stage", "8", succeeds=False).stderr


def test_a_change_redoes_only_what_follows_and_a_diverged_model_is_reported(copy):
    before, copy.config = copy.finish_times(), CORPUS + '[train]\nmodels = ["dasim", "wild"]\n[variants.wild]\n'
    copy.config += 'factors = ["height"]'
    assert "The valid names are age, gender" in copy.run("--stage", "7", succeeds=False).stderr
    copy.config = copy.config.replace('factors = ["height"]', "learning_rate = 1e30")
    assert "wild diverged" in copy.run("--stage", "3", "--stop-stage", "8").stdout
    assert copy.redone_since(before) == {"wild", "score"}
    assert "dasim" in set(copy.results().model)


@pytest.mark.parametrize(
    ("options", "config", "message"),
    [
        (["--stag", "1"], "", "unknown option --stag"),
        (["--nj", "$(touch ran)"], "", "--nj must be a whole number"),
        (["--stage", "40"], "", "there is no stage 40"),
        (["--corpus", "nowhere"], "", "nowhere does not exist"),
        ([], '[native]\ncorpus = "."\n[train]\nmodels = ["asim3n-native"]', "is not a recipe's data/valid"),
        ([], '[train]\nmodels = ["asim9"]', "'asim9' is not a model"),
    ],
)
def test_mistakes_are_refused_before_any_work(recipe_in, options, config, message):
    recipe = recipe_in("egs/demo", config)
    assert message in recipe.run(*options, succeeds=False).stderr
    assert not list(recipe.folder.rglob("step.json"))


def test_help_lists_the_options_and_stages(recipe_in):
    printed = recipe_in("egs/demo", "").run("--help").stdout
    assert "--stop-stage" in printed
    assert "4  Align from a flat start" in printed


def test_an_asim_with_every_remedy_is_trained_judged_and_drawn(copy):
    natives = shutil.copytree(copy.work / "data/valid", copy.folder / "natives")
    copy.config = f"""{CORPUS}
        [native]
        corpus = "natives"
        hours = 0.01
        [train]
        models = ["asim3n-native"]
        [variants.asim3n-native]
        base = "asim3n-half-taught"
        epochs = 1
        members = 2
        gamma = 0.1
        cmvn = true
        speaker_embedding = 4
        factors_into = "bias"
    """
    assert "natives has no native speech" in copy.run("--stage", "7", succeeds=False).stderr
    supervisions = lhotse.load_manifest(natives / "supervisions.jsonl.gz")
    for supervision in supervisions:
        supervision.custom["utterance"]["native"] = True
    supervisions.to_file(natives / "supervisions.jsonl.gz")
    copy.run("--stage", "7")

    native = read_spliced(copy.work / "exp/models/native_speech", AsimSettings(features="encoder"))
    assert 30 < len(native.rows) / 100 < 45
    assert native.rows[-1] + 1 == len(native.features)
    assert 0.02 < np.nanmean(native.errors) < 0.2
    history = pd.read_csv(copy.work / "exp/models/asim3n-native/history.tsv", sep="\t")
    assert set(history.network) == {f"network{k}{phase}" for k in "12" for phase in ("", "-native", "-teacher")}
    assert history.groupby("network").dev_loss.last().is_unique
    metrics = set(copy.results().query("model == 'asim3n-native'").metric)
    assert metrics >= {"kappa", "factor-information-age"}
    assert "proficiency" in (copy.work / "exp/report/index.html").read_text()
