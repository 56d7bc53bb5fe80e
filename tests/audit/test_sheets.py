"""The sheets, as a manager and an assessor read them."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from simulation import criteria_panel, unruly_panel

from earmark.audit import audit
from earmark.cli.audit import audit as command
from earmark.errors import InputError
from earmark.report.audit import assessor_sheet, panel_sheet, summary

TABLE = unruly_panel(np.random.default_rng(0), "own thresholds", 60, 4, bias=("gender", "f")).drop(columns="phone")


def text_of(page):
    return " ".join(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", page).split())


def run(table, folder):
    table.to_csv(folder / "june.csv", index=False)
    CliRunner().invoke(command, [str(folder / "june.csv"), "--out-dir", str(folder / "out")], catch_exceptions=False)


def test_the_answer_comes_first_and_names_those_whose_result_would_change():
    both = [(f"both{k}", name, k % 6 + 2 + shift) for k in range(60) for name, shift in (("Ann", -1), ("Bo", 1))]
    alone = [("unlucky", "Ann", 4.5), ("lucky", "Bo", 5), ("safe", "Bo", 8)]
    result = audit(pd.DataFrame(both + alone, columns=["item", "assessor", "score"]), pass_mark=4.75)
    assert [(own.candidate, own.passes) for own in result.grade_changes] == [("lucky", False), ("unlucky", True)]
    page = text_of(panel_sheet(result, "june.csv"))
    assert f"{date.today()}, from june.csv" in page
    assert page.index("Ann is the harshest") < page.index("1 would pass, not fail: unlucky") < page.index("logits")
    assert result.assessors[0].points.value == pytest.approx(1, abs=0.2)


def test_an_assessor_who_could_not_be_tested_is_told_so():
    result = audit(TABLE[(TABLE["assessor"] != "r004") | (TABLE["speaker"] < "s00006")])
    tested, untested = (text_of(assessor_sheet(result, a, "")) for a in result.assessors[3:])
    assert "No bias was found. One could have been missed if under about 0." in tested
    assert "Too few ratings to tell" in untested and "No bias" not in untested
    assert "Too few ratings to tell whether there is a bias: r004" in summary(result)


def test_a_first_marker_is_compared_on_the_second_marked_items_alone():
    first = TABLE[TABLE["assessor"] == "r000"]
    checked = first[first["score"] <= 2]
    own = audit(pd.concat([first, checked.assign(assessor="second")])).assessors[0]
    assert (own.shared.ratings, own.shared.mean) == (len(checked), own.shared.others_mean)
    assert [use.share for use in own.scale_use] == pytest.approx([use.others_share for use in own.scale_use])
    assert own.surprises == []  # they never differed


@pytest.mark.parametrize("column", ["interviewer", "room"])
def test_a_sheet_names_no_colleague_through_a_factor_an_id_or_the_file(column):
    table = TABLE.assign(item="R003-" + TABLE["item"], gender=TABLE["gender"].map({"f": "r001", "m": "with r002"}))
    result = audit(table.rename(columns={"gender": column}))
    page = text_of(assessor_sheet(result, result.assessors[0], "r004_marks.csv"))
    assert f"You are harsher on items with {column} (a colleague)" in page
    assert set(re.findall(r"r00\d", page.lower())) == {"r000"}


def test_a_rerun_leaves_no_former_assessors_sheet_and_nobody_elses_file_is_touched(tmp_path):
    names = {"r000": "अनीता", "r001": "王伟", "r002": "สมศักดิ์", "r003": "con", "r004": "Left"}
    run(table := TABLE.assign(assessor=TABLE["assessor"].map(names)), tmp_path)
    (tmp_path / "out/assessors/mine.html").write_text("<p>My notes")
    run(table[table["assessor"] != "Left"], tmp_path)
    assert {path.stem for path in (tmp_path / "out/assessors").iterdir()} == {"अनीता", "王伟", "สมศักดิ์", "con~1", "mine"}


@pytest.mark.parametrize("name", ["index.html", "audit.json", "fair_items.csv", "assessors/r003.html"])
def test_someone_elses_file_is_never_written_over(name, tmp_path):
    (theirs := tmp_path / "out" / name).parent.mkdir(parents=True)
    theirs.write_text("theirs")
    with pytest.raises(InputError, match="not written over"):
        run(TABLE, tmp_path)
    assert [path.read_text() for path in tmp_path.glob("out/**/*.*")] == ["theirs"]


def test_sheets_fit_a_phone_and_a_printed_page(browser):
    result = audit(
        criteria_panel(np.random.default_rng(0), 0.7, 40).assign(range=lambda x: x["range"] - (x["assessor"] == "r000"))
    )
    page = browser()
    for sheet in (panel_sheet(result, "june.csv"), assessor_sheet(result, result.assessors[0], "june.csv")):
        page.set_content(sheet)
        for media, width in (("screen", 360), ("print", 670)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(
                "[...document.querySelectorAll('html, .card')].every(x => x.scrollWidth <= x.clientWidth)"
            )
