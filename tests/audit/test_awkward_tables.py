"""What the data cannot show gets a statement, never a number."""

import json

import numpy as np
import pandas as pd
import pytest
from simulation import assign_assessors, mark, simulate_items

from earmark.audit import audit
from earmark.errors import InputError
from earmark.report.audit import assessor_sheet, panel_sheet, summary

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    return mark(random, assign_assessors(random, simulate_items(random, 10, 8, 3), np.array([-1.0, 0, 1])))


def audit_and_show(table):
    """The audit, and everything that it says."""
    result = audit(table)
    pages = [
        summary(result),
        panel_sheet(result, "a file"),
        *(assessor_sheet(result, a, "a file") for a in result.assessors),
    ]
    assert not any(word in page for page in pages for word in ("nan", "NaN", "None"))
    return result, " ".join(result.notes + [note for a in result.assessors for note in a.notes])


def severities(result):
    return {a.assessor: a.severity for a in result.assessors}


def test_one_assessor(table):
    result, notes = audit_and_show(table[table["assessor"] == "r000"])
    assert "only one assessor" in notes
    assert json.loads(result.to_json())["assessors"][0]["severity"] is None
    assert (result.panel.alpha, result.panel.identity_p, result.findings) == (None, None, [])
    assert result.items["fair_score"].isna().all()


def test_constant_assessor_changes_nobody_else(table):
    constant = table[table["assessor"] == "r000"].assign(assessor="flat", score=2)
    result, notes = audit_and_show(pd.concat([table, constant]))
    assert "flat gives only one score, 2" in notes
    assert severities(result) == pytest.approx(severities(audit(table)) | {"flat": None})


def test_groups_with_no_item_in_common(table):
    other = table.assign(item="x" + table["item"], assessor="x" + table["assessor"])
    result, notes = audit_and_show(pd.concat([table, other]))
    assert "not connected" in notes
    assert not result.panel.connected
    assert [a.group for a in result.assessors] == [1, 1, 1, 2, 2, 2]
    assert list(severities(result).values()) == pytest.approx(2 * list(severities(audit(table)).values()))
    assert len(result.speakers) == 20


def test_every_item_rated_once(table):
    result, notes = audit_and_show(table.groupby("item").sample(1, random_state=0))
    assert "Have some items rated twice" in notes
    assert set(severities(result).values()) == {None}


def test_repeats_blank_scores_and_row_order_change_nothing(table):
    messy = pd.concat([table, table[:30], table[:2].assign(score=np.nan)]).sample(frac=1, random_state=0)
    result, notes = audit_and_show(messy)
    assert "left out: 30" in notes and "100% of the repeats agree" in notes and "no score are left out: 2" in notes
    assert result.assessors == audit(table).assessors


def test_item_names_reused_by_every_speaker(table):
    result, notes = audit_and_show(table.assign(item=table["item"].str[1:].astype(int) % 8))
    assert "separate item" in notes
    assert severities(result) == pytest.approx(severities(audit(table)))


def test_assessor_who_is_always_lower(table):
    lowest = table.groupby(["item", "speaker"], as_index=False)["score"].min().assign(assessor="hard")
    result, notes = audit_and_show(pd.concat([table, lowest]))
    assert "Whenever hard differs" in notes
    assert result.assessors[0].low > 0


def test_perfect_agreement(table):
    result, _ = audit_and_show(table.assign(score=table.groupby("item")["score"].transform("max")))
    assert set(severities(result).values()) == {0}
    assert result.panel.alpha.ordinal == 1
    assert result.findings == []


@pytest.mark.parametrize("seed", range(12))
def test_tiny_random_tables_never_crash(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(1, 60))
    columns = {name: random.integers(random.integers(1, 9), size=rows) for name in ("item", "assessor", "speaker")}
    scores = random.integers(random.choice([1, 2, 200]), size=rows) / 2
    result, _ = audit_and_show(pd.DataFrame(columns).assign(score=scores, order=range(rows), room=""))
    assert all(a.severity is None or a.low < a.severity < a.high for a in result.assessors)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"score": "nice"}, "'nice' is not a number"), ({"score": ""}, "no scores"), ({"assessor": ""}, "no assessor")],
)
def test_bad_cells_name_the_cause(table, change, message):
    with pytest.raises(InputError, match=f"marks.csv.*{message}"):
        audit(table.assign(**change), "marks.csv")
