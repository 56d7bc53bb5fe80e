"""The estimators, against hand calculations, brute force, scikit-learn and planted truths."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from simulation import THRESHOLDS, assign_assessors, mark, simulate_items, true_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from earmark.audit import audit, quality
from earmark.audit.agreement import identity_p_value, krippendorff_alpha, pairwise_kappas
from earmark.audit.design import build_design
from earmark.audit.severity import estimate_severities, find_disagreements, fit_severity

SEVERITY = np.array([-1.0, -0.4, 0.0, 0.5, 0.9])


def simulate(seed, speakers=40, items_each=20, severity=SEVERITY, **options):
    random = np.random.default_rng(seed)
    items = simulate_items(random, speakers, items_each, phones=5)
    return random, items, assign_assessors(random, items, severity, **options)


def design_of(table):
    return build_design(table, "test")


def test_two_assessors_differ_by_the_log_odds_of_their_disagreements():
    marks = [(0, 1)] * 30 + [(1, 0)] * 10 + [(1, 1)] * 50
    rows = [(i, name, score) for i, pair in enumerate(marks) for name, score in zip("ab", pair, strict=True)]
    a, b = audit(pd.DataFrame(rows, columns=["item", "assessor", "score"])).assessors
    assert a.severity == pytest.approx(np.log(30.5 / 10.5) / 2) == -b.severity
    assert a.high - a.severity == pytest.approx(2.02 * np.sqrt(1 / 30 + 1 / 10) / 2, rel=0.02)  # McNemar's error
    assert a.exact_agreement == pytest.approx(50 / 90)


def test_severity_is_a_logistic_regression_on_disagreements():
    random, _, rows = simulate(0, per_item=4)
    table = mark(random, rows)
    contrasts, lower = [], []
    for _, item in table.groupby("item"):
        for (j, x), (k, y) in combinations(zip(item["assessor"], item["score"], strict=True), 2):
            contrasts += [np.eye(5)[int(j[1:])] - np.eye(5)[int(k[1:])]] * abs(x - y)
            lower += [x < y] * abs(x - y)
    expected = LogisticRegression(fit_intercept=False, alpha=1e-4, tol=1e-8).fit(contrasts, lower).coef_[0]
    design = design_of(table)
    assert fit_severity(design, find_disagreements(design)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("thresholds", "per_item"), [((0,), 2), (THRESHOLDS, 3), (np.linspace(-7, 7, 100), 3), (THRESHOLDS, 12)]
)
def test_severity_is_recovered_on_any_scale_when_the_harsh_get_the_better_speakers(thresholds, per_item):
    truth = np.linspace(-1.5, 1.5, 14)
    random, _, rows = simulate(1, 150, 300 // per_item, truth, per_item=per_item, matching=6)
    design = design_of(mark(random, rows.drop(columns=["phone", "gender"]), thresholds))
    severity = fit_severity(design, find_disagreements(design))
    assert np.polyfit(truth, severity, 1)[0] == pytest.approx(1, abs=0.08)
    assert abs(severity - truth).max() < 0.25


def test_intervals_cover_with_few_speakers_and_strong_tastes():
    covered = []
    for seed in range(40):
        random, _, rows = simulate(seed, speakers=8, items_each=60, taste=0.8)
        design = design_of(mark(random, rows.drop(columns=["phone", "gender"])))
        found = estimate_severities(design, find_disagreements(design))
        covered.append(abs(found.value - SEVERITY) < found.margin)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_fair_scores_halve_the_error_of_raw_means():
    truth = np.linspace(-1.5, 1.5, 12)
    random, items, rows = simulate(4, 60, 50, truth, matching=10)
    result = audit(mark(random, rows.drop(columns=["phone", "gender"])))
    target = true_scores(items, truth).groupby(items["speaker"]).mean()
    error = result.speakers.set_index("speaker")[["raw_mean", "fair_score"]].sub(target, axis=0).pow(2).mean() ** 0.5
    assert error["fair_score"] < error["raw_mean"] / 2
    points = true_scores(items, np.zeros(1)).mean() - true_scores(items, truth[-1:]).mean()
    assert result.assessors[-1].points.low < points < result.assessors[-1].points.high


def test_fair_score_is_the_mean_when_the_whole_panel_rated():
    random, _, rows = simulate(5, 10, 10, per_item=5)
    items = audit(mark(random, rows)).items
    assert items["fair_score"].to_numpy() == pytest.approx(items["raw_mean"].to_numpy())


def test_scale_is_recovered_from_a_sample_and_chunks_change_nothing(monkeypatch):
    random, items, rows = simulate(6, 100, 50)
    design = design_of(mark(random, rows))
    monkeypatch.setattr(quality, "FITTING_RATINGS", 9000)
    whole = quality.estimate_quality(design, SEVERITY)
    assert whole.scale.thresholds + items["quality"].mean() == pytest.approx(THRESHOLDS, abs=0.15)
    assert whole.scale.spread == pytest.approx(items["quality"].std(), rel=0.08)
    between = items.groupby("speaker")["quality"].mean().var() / items["quality"].var()
    assert whole.scale.speaker_share == pytest.approx(between, abs=0.08)
    monkeypatch.setattr(quality, "CHUNK_RATINGS", 1000)
    assert quality.estimate_quality(design, SEVERITY).fair == pytest.approx(whole.fair)


def test_infit_singles_out_a_careless_assessor():
    random, _, rows = simulate(7, 40, 50, np.zeros(8), per_item=4)
    table = mark(random, rows.drop(columns=["phone", "gender"]))
    careless = table["assessor"] == "r000"
    table.loc[careless, "score"] = random.permutation(table.loc[careless, "score"])
    first, *rest = audit(table).assessors
    assert min(first.infit, first.outfit) > 1.3
    assert all(0.8 < assessor.infit < 1.1 for assessor in rest)


def test_alpha_and_kappa_match_their_definitions():
    random, _, rows = simulate(8, 6, 12)
    table = mark(random, rows, (-2, -1, 0, 1)).sample(frac=0.8, random_state=0)
    units = [list(scores) for _, scores in table.groupby("item")["score"] if len(scores) > 1]
    values = np.concatenate(units)

    def ordinal(a, b):
        return (((values >= min(a, b)) & (values <= max(a, b))).sum() - ((values == a) | (values == b)).sum() / 2) ** 2

    alpha = krippendorff_alpha(design_of(table))
    distances = {"nominal": lambda a, b: 1, "interval": lambda a, b: (a - b) ** 2, "ordinal": ordinal}
    for name, distance in distances.items():
        between = np.array([[distance(a, b) * (a != b) for a in range(5)] for b in range(5)])
        observed = sum(between[pair] / (len(unit) - 1) for unit in units for pair in permutations(unit, 2))
        expected = between[values][:, values].sum() / (len(values) - 1)
        assert getattr(alpha, name) == pytest.approx(1 - observed / expected)

    wide = table.pivot(index="item", columns="assessor", values="score")
    kappas = pairwise_kappas(design_of(table))
    assert len(kappas) == 10
    for pair in kappas:
        both = wide[[pair.first, pair.second]].dropna().to_numpy(int).T
        assert pair.kappa == pytest.approx(cohen_kappa_score(*both))
        assert pair.weighted_kappa == pytest.approx(cohen_kappa_score(*both, weights="quadratic", labels=range(5)))


def test_identity_is_lost_when_labels_are_dealt_afresh_for_each_speaker():
    random, _, rows = simulate(9, per_item=5)
    table = mark(random, rows)
    assert identity_p_value(design_of(table)) == 0.001

    def dealt(labels):
        return labels.map(dict(zip(labels.unique(), random.permutation(labels.unique()), strict=True)))

    tables = [table.assign(assessor=table.groupby("speaker")["assessor"].transform(dealt)) for _ in range(8)]
    assert 0.2 < np.mean([identity_p_value(design_of(each)) for each in tables]) < 0.8


def test_probabilities_follow_the_stated_model():
    scale = quality.Scale(np.array([-1.0, 0.5]), spread=2.0, speaker_share=0.3)
    at_least = expit(0 - 0.4 - scale.thresholds)
    middle = scale.probabilities(np.array([0.4]))[0, :, len(quality.GRID) // 2]
    assert middle == pytest.approx([1 - at_least[0], at_least[0] - at_least[1], at_least[1]])
