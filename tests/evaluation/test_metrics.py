import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from earmark.evaluation.metrics import auc, best_threshold, detection, interval, regression
from earmark.evaluation.results import Results

GENERATOR = np.random.default_rng(0)
TRUTH = (GENERATOR.random(400) < 0.2).astype(float)
SCORES = (TRUTH + GENERATOR.normal(size=400)).round(1)  # with ties
SPEAKERS = np.arange(400) // 20


def test_detection_equals_scikit_learn_and_leaves_out_the_unrated():
    flagged = SCORES > 0.8
    found = detection(np.append(TRUTH, np.nan), np.append(flagged, True), np.append(SPEAKERS, 0))
    oracles = {"precision": oracle.precision_score, "recall": oracle.recall_score, "f1": oracle.f1_score}
    oracles |= {"kappa": oracle.cohen_kappa_score, "accuracy": oracle.accuracy_score}
    assert {name: found[name][0] for name in found} == pytest.approx({n: f(TRUTH, flagged) for n, f in oracles.items()})


def test_auc_is_the_chance_of_ranking_an_error_higher():
    differences = SCORES[TRUTH == 1, None] - SCORES[TRUTH == 0]
    assert auc(TRUTH, SCORES)[0] == pytest.approx(np.mean((np.sign(differences) + 1) / 2))


def test_regression_equals_scipy():
    found = regression(TRUTH, SCORES, SPEAKERS)
    assert found["pcc"][0] == pytest.approx(stats.pearsonr(TRUTH, SCORES).statistic)
    assert found["mse"][0] == pytest.approx(oracle.mean_squared_error(TRUTH, SCORES))


@pytest.mark.parametrize(
    ("criterion", "merit"),
    [
        ("kappa", oracle.cohen_kappa_score),
        ("f1", oracle.f1_score),
        ("eer", lambda truth, flagged: -max(np.mean(~flagged[truth == 1]), np.mean(flagged[truth == 0]))),
    ],
)
def test_best_threshold_equals_trying_every_one(criterion, merit):
    threshold, claimed = best_threshold(TRUTH, SCORES, criterion)
    assert claimed == pytest.approx(max(merit(TRUTH, value <= SCORES) for value in np.unique(SCORES)))
    assert claimed == pytest.approx(merit(TRUTH, threshold < SCORES))


def test_repeating_each_speakers_items_does_not_narrow_the_interval():
    once = detection(TRUTH, SCORES > 0.8, SPEAKERS)["kappa"]
    tenfold = detection(TRUTH.repeat(10), SCORES.repeat(10) > 0.8, SPEAKERS.repeat(10))["kappa"]
    low, high = interval(once)
    assert low < once[0] < high
    assert interval(tenfold) == pytest.approx((low, high))


def test_means_and_gains_are_paired():
    results, noise = Results(), np.append(0, GENERATOR.normal(size=1000))
    for model, reference, value in (("gop", "a1", 0.1), ("gop", "a2", 0.3), ("new", "a1", 0.4), ("new", "a2", 0.4)):
        results.add(model, reference, "test", "phone", {"kappa": value + noise})
    results.add_means("reference", ["a1", "a2"], "each")
    results.add_gains(["new"], "gop", "kappa")
    row = results.frame().query("reference == 'each' and metric == 'kappa-over-gop'")
    assert row[["value", "low", "high"]].to_numpy().tolist() == [[0.2, 0.2, 0.2]]


def test_undefined_f1_and_kappa_are_left_out_and_not_called_zero():
    results = Results()
    results.add("model", "AND0", "test", "phone", detection(np.zeros(400), np.zeros(400, bool), SPEAKERS))
    assert {"f1", "kappa"}.isdisjoint(results.frame()["metric"])
    assert detection(TRUTH, np.zeros(400, bool), SPEAKERS)["f1"][0] == 0
