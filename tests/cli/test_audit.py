import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from simulation import assign_assessors, mark, simulate_items

from earmark.cli.audit import audit

NAMES = {"r000": "<b>Ann</b>", "r001": "Zoë/Li", "r002": "zoë li", "r003": "=Bo"}


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    rows = assign_assessors(random, simulate_items(random, 30, 30, 3), np.array([1.0, 0, 0, -1]))
    rows.loc[(rows["assessor"] == "r000") & (rows["phone"] == "P1"), "impression"] -= 2
    table = mark(random, rows, np.linspace(-3, 3, 8))
    return table.assign(assessor=table["assessor"].map(NAMES), score=table["score"] / 2, speaker="=" + table["speaker"])


def run(*arguments):
    return CliRunner().invoke(audit, list(map(str, arguments)), catch_exceptions=False).stdout


def test_spreadsheet_spellings_give_the_same_json(table, tmp_path):
    table.to_csv(tmp_path / "plain.csv", index=False)
    german = table.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "german.csv").write_text("Prüfung 2024\n\n" + german, encoding="utf-8-sig")
    result = json.loads(run(tmp_path / "plain.csv", "--json"))
    assert json.loads(run(tmp_path / "german.csv", "--json")) == result
    assert result["assessors"][0].keys() >= {"assessor", "ratings", "severity", "low", "high"}
    finding = result["findings"][0]
    assert [finding[key] for key in ("assessor", "factor", "level")] == ["<b>Ann</b>", "phone", "P1"]
    assert finding["low"] < finding["effect"] < finding["high"] and finding["p_adjusted"] < 0.001


def test_sheets_keep_names_as_text_and_name_no_other_assessor(table, tmp_path):
    table.to_csv(tmp_path / "ratings.csv", index=False)
    text = run(tmp_path / "ratings.csv", "--html", tmp_path / "panel.html", "--out-dir", out := tmp_path / "out")
    assert "<b>Ann</b> is harsher on P1 than elsewhere" in text
    panel = (tmp_path / "panel.html").read_text()
    assert "&lt;b&gt;Ann" in panel and "<b>Ann" not in panel
    sheets = {path.name.casefold(): path.read_text() for path in (out / "assessors").iterdir()}
    named = [[name for name in ("Ann", "Zoë/Li", "zoë li", "=Bo") if name in sheet] for sheet in sheets.values()]
    assert sorted(named) == [["=Bo"], ["Ann"], ["Zoë/Li"], ["zoë li"]]
    assert pd.read_csv(out / "fair_speakers.csv")["speaker"][0] == "'=s00000"
