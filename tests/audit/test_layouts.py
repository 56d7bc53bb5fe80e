"""Sheets as people keep them give what the plain table gives, or a message that names the option to use."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from simulation import criteria_panel, unruly_panel

from earmark.audit import audit
from earmark.cli.audit import audit as command
from earmark.corpus.scales import strays
from earmark.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

NAMES = dict(zip([f"r{j:03}" for j in range(5)], ["Ann Lee", "McKay", "Ó Sé", "王伟", "Mark"], strict=True))
LONG = unruly_panel(np.random.default_rng(0), "own thresholds", 120, 1, per_item=4, bias=("gender", "f"))
LONG = LONG.assign(assessor=LONG["assessor"].map(NAMES), age=LONG["speaker"].str[1:].astype(int) % 3 + 4)
LONG = LONG[["item", "assessor", "score", "gender", "age"]]
WIDE = LONG.pivot(index=["item", "gender", "age"], columns="assessor", values="score").reset_index()
CRITERIA = criteria_panel(np.random.default_rng(0), halo=0, candidates=40)


def essentials(result):
    return result.assessors, result.findings, result.panel, result.criteria


@pytest.fixture(scope="module")
def plain():
    result = audit(LONG)
    assert result.findings
    return essentials(result)


def markings():
    numbered = LONG.assign(turn=LONG.groupby("item").cumcount() + 1).rename(columns={"assessor": "Examiner"})
    sheet = numbered.pivot(index=["item", "gender", "age"], columns="turn")
    return sheet.set_axis([f"{name} {turn}" for name, turn in sheet], axis="columns").reset_index()


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (LONG.set_axis(["Candidate No.", "Examiner", "Mark (0-6)", "Gender", "AGE"], axis="columns"), {}),
        (LONG.set_axis(["idstud", "rater_id", "k1", "gender", "age"], axis="columns").assign(id=range(480)), {}),
        (LONG.set_axis(["Wer", "Von", "Note", "gender", "age"], axis="columns"), {"item": "wer", "assessor": "VON"}),
        (LONG.assign(seconds=np.arange(480) % 50, comment=[f"note {k}" for k in range(480)]), {}),
        (WIDE, {}),
        (WIDE.assign(Result=np.where(WIDE["McKay"] > 2, "pass", "fail")), {}),
        (WIDE.rename(columns={"item": "Prüfling"}).assign(Mean=WIDE[list(NAMES.values())].mean(axis="columns")), {}),
        (WIDE.rename(columns={"item": "Who"}), {"item": "who", "assessor": ",".join(NAMES.values())}),
        (WIDE.set_index("item").T.reset_index(names="Rater"), {}),
        (markings(), {}),
    ],
)
def test_every_layout_gives_the_results_of_the_long_form(sheet, options, plain):
    assert essentials(audit(sheet, **options)) == plain


def test_a_wide_workbook_under_a_title_equals_its_long_form(tmp_path):
    LONG.to_csv(tmp_path / "long.csv", index=False)
    with pd.ExcelWriter(tmp_path / "wide.xlsx") as book:
        pd.DataFrame([["Orals, June"]]).to_excel(book, header=False, index=False)
        WIDE.rename(columns={"item": "Pupil"}).to_excel(book, index=False, startrow=2)
    long, wide = (
        json.loads(CliRunner().invoke(command, [str(x), "--json"]).stdout) for x in sorted(tmp_path.iterdir())
    )
    assert long | {"notes": None} == wide | {"notes": None}


def test_criteria_as_columns_as_rows_and_for_each_assessor():
    columns = audit(CRITERIA)
    assert columns.panel.ratings == 800
    fluency = audit(CRITERIA[["item", "assessor", "fluency"]])
    assert [a.severity for a in columns.criteria[1].assessors] == [a.severity for a in fluency.assessors]
    rows = CRITERIA.melt(["item", "assessor"], var_name="Criterion", value_name="Rating")
    grid = CRITERIA.pivot(index="item", columns="assessor")
    grid = grid.set_axis([f"{name}_{criterion}" for criterion, name in grid], axis="columns").reset_index()
    assert essentials(audit(rows)) == essentials(audit(grid)) == essentials(columns)


def test_an_assessors_own_other_marks_are_criteria_and_never_factors():
    sheet = CRITERIA.rename(columns={"range": "Language use"}).assign(score=CRITERIA.iloc[:, 2:].sum(axis="columns"))
    result = audit(sheet.assign(mood=np.where(sheet["score"] > 12, "happy", "tired")))
    assert (result.panel.ratings, result.panel.tests, len(result.criteria)) == (200, {}, 4)
    assert "so are not tested: mood" in " ".join(result.notes)


def test_a_candidates_tasks_are_separate_items():
    table = unruly_panel(np.random.default_rng(0), "ceiling", 30, 2)
    sheet = table.assign(task=table["item"].str[1:].astype(int) % 2).drop(columns=["item", "phone"])
    result = audit(sheet.rename(columns={"speaker": "Student"}))
    assert (result.panel.ratings, result.panel.items, result.panel.speakers) == (300, 60, 30)
    assert result.panel.tests == {"gender": 10, "task": 10}


def test_a_column_of_any_name_that_ends_the_repeats_saves_their_ratings():
    result = audit(CRITERIA.melt(["item", "assessor"], var_name="Kriterium", value_name="score"))
    assert (result.panel.ratings, result.panel.speakers, list(result.panel.tests)) == (800, 40, ["kriterium"])


@pytest.mark.parametrize(
    ("grades", "scale"),
    [
        ("A1 A2 A2+ b1 B1+ B2 C1", None),
        ("F D C- C B B+ A", None),
        ("awful bad weak fair good fine superb", "awful,bad,weak,fair,good,fine,superb"),
        ("7 6 5 4 3 2 1", "7-1"),
    ],
)
def test_grades_are_put_in_their_order(grades, scale, plain):
    result = audit(LONG.assign(score=np.array(grades.split())[LONG["score"]]), scale=scale)
    assert [a.severity for a in result.assessors] == pytest.approx([a.severity for a in plain[0]])


def test_a_stray_mark_is_named_by_its_row_and_not_used():
    sheet = LONG.assign(score=LONG["score"].mask(LONG.index == 7, 99).mask(LONG.index == 30, 77))
    result = audit(sheet)
    assert "99 on line 7, 77 on line 30" in " ".join(result.notes)
    assert result.assessors == audit(LONG.drop([7, 30])).assessors
    assert audit(sheet, scale="0-100").panel.ratings == len(LONG)


@pytest.mark.parametrize(
    ("marks", "off"),
    [
        ([1, 2, 3, 4, 5] * 9 + [9, 55, -1, -99], {9, 55, -1, -99}),
        ([0, 1, 2, 3] * 5 + [99] * 8, {99}),
        ([0, 1] * 20 + [9], {9}),
        ([*range(60, 76), 5, 77, 99], set()),
        ([0, 5, 10] * 9, set()),
        ([-3, -2, 0, 1, 2, 3, -99], {-99}),
        ([-1, 0, 0, 0, 1], set()),
    ],
)
def test_what_counts_as_a_stray(marks, off):
    assert set(np.array(marks)[strays(np.array(marks, float))]) == off


@pytest.mark.parametrize(
    ("sheet", "option"),
    [
        (LONG.rename(columns={"assessor": "Von"}), "--assessor"),
        (LONG.rename(columns={"item": "Wer"}), "--item"),
        (LONG.drop(columns="score"), "--score"),
        (LONG.assign(score=LONG["score"].map("grade {}".format)), "--scale"),
        (CRITERIA.rename(columns={"assessor": "Von"}).set_axis(["item", "Von", *"wxyz"], axis="columns"), "--assessor"),
        (WIDE.assign(Teacher="Ms Roy"), "--assessor"),
        (WIDE.drop(columns=["gender", "age"]).rename(columns={"item": "column 1"})[:5], "--assessor"),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(sheet, option):
    with pytest.raises(InputError, match=f"marks.csv.*{option}"):
        audit(sheet, "marks.csv")
