import re
import tempfile

import numpy as np
import openpyxl
import pytest
import soundfile
from click.testing import CliRunner

from earmark.cli.main import earmark
from earmark.errors import InputError
from earmark.scoring.scorer import Scorer

TEXT = "She shall show the ship to my mother and father tomorrow"
ODD_NAMES = ["=1+1", "007", "<r><t>x</t></r>", "<img src=x onerror=alert(1)>", "https://example.org"]


def run(*arguments):
    return CliRunner().invoke(earmark, ["score", *map(str, arguments)], catch_exceptions=False)


def rows_of(path, sheet):
    header, *rows = openpyxl.load_workbook(path)[sheet].values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture(scope="module")
def table(say, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for name, said in {
        "good": TEXT,
        "poor": "M-IY1 M-AE1-L M-OW1 the M-IH1-P to my mother and father tomorrow",
    }.items():
        soundfile.write(folder / f"{name}.wav", np.pad(say(said), 4000), 16000)
    rows = ["Bo,poor.wav,13/01/2024", "Ann Lee,good.wav,13 Jan 2024", " ann  LEE,good.wav,2024-02-01"]
    rows += [f"{name},lost.wav," for name in ODD_NAMES]
    (path := folder / "class.csv").write_text("Pupil,Recording,Date,Text\n" + "".join(f"{r},{TEXT}\n" for r in rows))
    return path


@pytest.fixture(scope="module")
def reports(table):
    paths = table.with_suffix(".xlsx"), table.with_suffix(".html")
    done = run("--list", table, "--report", paths[0], "--html", paths[1], "--assessor", "a1")
    assert done.exit_code == 1
    assert "8 recordings by 7 pupils, 2024-01-13 to 2024-02-01. 5 were not scored." in done.stdout
    return paths


def test_the_workbook_has_a_row_a_pupil_and_names_stay_text(reports):
    bo, ann, *others = rows_of(reports[0], "Pupils")
    assert (bo["Sound to practise 1"], bo["Marked by"]) == ("/ʃ/ (SH) as in “she”", "One assessor: a1")
    assert (ann["Pupil"], ann["Recordings scored"], ann["Change in total"]) == ("Ann Lee", 2, 0)
    assert ann["Words correct a minute"] > bo["Words correct a minute"]
    assert [(row["Pupil"], row["Total (out of 10)"]) for row in others] == [(name, None) for name in ODD_NAMES]
    cells = [cell for sheet in openpyxl.load_workbook(reports[0]) for row in sheet for cell in row]
    assert {(cell.data_type, cell.hyperlink) for cell in cells if cell.value in ODD_NAMES} == {("s", None)}
    assert [row["Date"] and row["Date"].month for row in rows_of(reports[0], "Recordings")] == [1, 1, 2, *[None] * 5]


def test_the_page_sorts_and_leads_to_each_recording(reports, browser):
    page = browser(viewport={"width": 360, "height": 740})
    page.goto(reports[1].as_uri())
    assert "one assessor's" in page.inner_text("main")
    assert page.locator("audio:visible").count() == 0
    pupils = page.get_by_role("region", name="Pupils")
    for expected in (["Bo", "Ann Lee"], ["Ann Lee", "Bo"]):
        pupils.get_by_role("button", name="Total out of 10").click()
        assert pupils.get_by_role("link").all_inner_texts() == [*expected, *ODD_NAMES]
    page.get_by_text("All 8 recordings").click()
    page.get_by_role("link", name="poor", exact=True).click()
    assert page.locator("h4:visible").all_inner_texts() == ["Bo, poor, 2024-01-13"]
    page.get_by_role("button", name=re.compile("^ship")).click()
    page.wait_for_function("playing")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (page.errors, [url for url in page.requested if not url.startswith(("file:", "data:"))]) == ([], [])


def test_a_bad_path_is_refused_before_scoring(table, reports, tmp_path, monkeypatch):
    monkeypatch.setattr(Scorer, "load", lambda *_, **__: pytest.fail("It began to score."))
    openpyxl.load_workbook(reports[0]).save(edited := tmp_path / "edited.xlsx")
    for path, cause in {edited: "not earmark's own", table: "xlsx", table / "a.xlsx": "cannot be written"}.items():
        with pytest.raises(InputError, match=cause):
            run("--list", table, "--report", path)


def test_a_run_that_stops_keeps_its_scores_and_the_earlier_workbook(table, reports, monkeypatch):
    def interrupted(*arguments, score_many=Scorer.score_many, **options):
        yield next(score_many(*arguments, **options))
        raise KeyboardInterrupt

    monkeypatch.setattr(Scorer, "score_many", interrupted)
    earlier, done = reports[0].read_bytes(), run("--list", table, "--report", reports[0], "--fast")
    (spare,) = table.parent.glob("class-unfinished-*.xlsx")
    assert (done.exit_code, spare.name in done.stderr, reports[0].read_bytes()) == (1, True, earlier)
    assert [row["Status"] == "Scored" for row in rows_of(spare, "Recordings")] == [True, *[False] * 7]


def test_a_workbook_that_cannot_be_saved_goes_elsewhere(table, tmp_path, monkeypatch):
    def spoiling(*arguments, score_many=Scorer.score_many, **options):
        (tmp_path / "out").touch()
        return score_many(*arguments, **options)

    monkeypatch.setattr(Scorer, "score_many", spoiling)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (bare := tmp_path / "bare.csv").write_text(f"audio,text,date\n{table.parent / 'good.wav'},{TEXT},01/02/2024\n")
    done = run("--list", bare, "--report", tmp_path / "out/class.xlsx", "--fast")
    (spare,) = tmp_path.glob("class-new-*.xlsx")
    assert (done.exit_code, str(spare) in done.stderr) == (1, True)
    assert "line 2: date '01/02/2024' is ambiguous" in done.stderr
    assert [(row["Pupil"], row["Recordings scored"]) for row in rows_of(spare, "Pupils")] == [("(no name)", 1)]
