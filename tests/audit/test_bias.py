"""Bias, drift and halo, against planted truths. Most of these assessors do not follow the audit's own models."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import PANELS, assign_assessors, criteria_panel, mark, simulate_items, unruly_panel

from earmark.audit import audit, ratings_of
from earmark.audit.bias import estimate_biases
from earmark.audit.design import build_design
from earmark.report.audit import assessor_sheet, panel_sheet, summary

pytestmark = pytest.mark.filterwarnings("error")


def found(result):
    return {(finding.assessor, finding.factor, finding.level, finding.effect > 0) for finding in result.findings}


def has_finding(table):
    return (estimate_biases(build_design(table, "test"))["p_adjusted"] <= 0.05).any()


def simulate(seed, speakers, items_each, **options):
    random = np.random.default_rng(seed)
    items = simulate_items(random, speakers, items_each, phones=5)
    return random, assign_assessors(random, items, np.array([-1.0, -0.4, 0.0, 0.5, 0.9]), **options)


def test_the_demos_audit_finds_both_planted_biases_and_no_other(root):
    demo = runpy.run_path(root / "egs/demo/prepare.py")
    result = audit(ratings_of(label.utterance for label in demo["plan"](demo["Settings"]())))
    assert found(result) == {("a3", "phone", "Z", True), ("a2", "phone", "IY", False), ("a2", "phone", "IH", False)}


@pytest.mark.parametrize("kind", PANELS)
def test_a_bias_is_found_and_sized_and_true_differences_are_not_blamed_on_anyone(kind):
    fair, biased = (unruly_panel(np.random.default_rng(0), kind, bias=bias) for bias in (None, ("gender", "m")))
    assert not has_finding(fair)
    result = audit(biased)
    assert found(result) == {("r000", "gender", "m", True), ("r000", "gender", "f", False)}
    before, after = (table.query("assessor == 'r000' and gender == 'm'")["score"].mean() for table in (fair, biased))
    points = next(finding.points for finding in result.findings if finding.level == "m")
    assert points.low < before - after < points.high


def test_tastes_for_speakers_are_not_mistaken_for_bias():
    tables = [mark(*simulate(seed, 16, 200, taste=1.0)).drop(columns="phone") for seed in range(12)]
    assert sum(map(has_finding, tables)) <= 2
    assert sum(has_finding(table.assign(speaker="")) for table in tables) >= 8  # they do mislead without speakers


def test_a_bias_in_logits_is_recovered_and_does_not_spread_to_other_cells():
    random, rows = simulate(2, 60, 100)
    rows.loc[(rows["assessor"] == "r001") & (rows["phone"] == "P3"), "impression"] -= 2
    (finding,) = audit(table := mark(random, rows)).findings
    assert (finding.assessor, finding.factor, finding.level) == ("r001", "phone", "P3")
    assert finding.effect == pytest.approx(2, rel=0.2)
    assert finding.mean == pytest.approx(table.query("assessor == 'r001' and phone == 'P3'")["score"].mean())


def test_drift_and_bias_by_age():
    random, rows = simulate(3, 80, 40)
    day = random.integers(0, 100, len(rows))
    rows["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    rows["age"] = 10 + rows["speaker"].str[1:].astype(int) // 2
    rows.loc[rows["assessor"] == "r000", "impression"] -= day[rows["assessor"] == "r000"] / 50  # halves differ by 1
    rows.loc[(rows["assessor"] == "r003") & (rows["age"] < 20), "impression"] += 1.5
    result = audit(mark(random, rows.drop(columns=["phone", "gender"])))
    assert found(result) == {("r000", "date", "later", True), ("r003", "age", "10 to 19", False)}
    (drift,) = result.assessors[0].drift
    assert drift.change.low < 1 < drift.change.high
    assert "You became harsher over time" in assessor_sheet(result, result.assessors[0], "a file")


def test_fixed_pairs_are_each_tested_alone():
    random = np.random.default_rng(0)
    first, second = (unruly_panel(random, "own thresholds", bias=bias) for bias in (("gender", "f"), None))
    second = second.assign(item="x" + second["item"], speaker="x" + second["speaker"])
    result = audit(pd.concat([first[first["assessor"] < "r002"], second[second["assessor"] > "r002"]]))
    assert found(result) >= {("r000", "gender", "f", True)}
    assert all(x.assessor < "r002" and "may lie with either" in x.sentence for x in result.findings)
    assert all(assessor.coverage[0].tested == 2 for assessor in result.assessors)


def test_halo_is_told_from_care_and_is_not_called_a_bias():
    result = audit(criteria_panel(np.random.default_rng(0), halo=0.7))
    assert [own.assessor for own in result.assessors if own.halo.p_adjusted <= 0.05] == ["r000"]
    assert result.findings == []
    assert [own.criterion for own in result.criteria] == ["accuracy", "fluency", "prosody", "range"]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(PANELS), st.sampled_from([1, 3, 12, 40]), st.integers(1, 5))
def test_no_finding_contradicts_its_figures_and_no_design_ends_in_a_traceback(seed, kind, speakers, per_item):
    random = np.random.default_rng(seed)
    table = unruly_panel(random, kind, speakers, int(random.choice([1, 12])), per_item, gap=random.uniform(0, 2))
    cell = table["assessor"].eq("r001") & table[factor := random.choice(["gender", "phone"])].eq(table[factor][0])
    shifted = (table["score"] + cell * random.choice([-2, -1, 1, 2])).clip(0, table["score"].max())
    table = table.assign(score=shifted * random.choice([0.01, 1, 10]), order=random.permutation(len(table)))
    if random.random() < 0.3:  # teams that share nothing
        table["assessor"] += (table["speaker"].str[-1] < "4").astype(str)
    if random.random() < 0.3:
        table = table.assign(item=table["speaker"], criterion=table["phone"])
    result = audit(table.sample(frac=random.uniform(0.5, 1), random_state=seed), pass_mark=1)
    for finding in result.findings + [x for own in result.criteria for x in own.findings]:
        said = re.search(r"(harsher|milder).* by ([\d.]+) points: a mean of (\S+), where (\S+) is", finding.sentence)
        sign, (size, mean, expected) = {"harsher": 1, "milder": -1}[said[1]], map(float, said.groups()[1:])
        assert size > 0 and expected - mean == pytest.approx(sign * size)
        assert size == pytest.approx(abs(finding.points.value), abs=0.005)
        signed = finding.effect, finding.low, finding.high, finding.points.low, finding.points.high
        assert all(sign * value > 0 for value in signed)
    pages = [summary(result), panel_sheet(result, ""), *(assessor_sheet(result, a, "") for a in result.assessors)]
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(pages))
