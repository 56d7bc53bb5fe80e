"""The tests of bias as results: what was found, which way people drifted, and what could have been missed."""

import numpy as np
import pandas as pd

from earmark.audit.bias import FALSE_DISCOVERY_RATE
from earmark.audit.design import Design
from earmark.audit.factors import EARLIER, TIME_COLUMNS
from earmark.audit.quality import Quality
from earmark.audit.results import Assessor, Coverage, Drift, Finding, Interval

MAX_UNTESTED_NAMED = 50


def describe_findings(
    design: Design, cells: pd.DataFrame, quality: Quality, assessors: list[Assessor]
) -> list[Finding]:
    """Strongest evidence first. Drift, found or not, is also added to `assessors`."""
    is_time = cells.index.isin(TIME_COLUMNS, level="factor")
    cells = cells[(cells["p_adjusted"] <= FALSE_DISCOVERY_RATE) | is_time]
    rates = quality.logits_per_point((cells["mean"] + cells["points"] / 2).to_numpy())
    findings = []
    for ((factor, assessor, code), cell), rate in zip(cells.to_dict("index").items(), rates.tolist(), strict=True):
        level, p = design.factors[factor].categories[code], cell["p_adjusted"]
        points, logits = ([x * cell[name] for name in ("points", "low", "high")] for x in (1, rate))
        if factor in TIME_COLUMNS:
            if level == EARLIER:
                continue  # the later half tells the same story
            assessors[assessor].drift.append(Drift(factor, Interval(*logits), p, Interval(*points)))
        if p <= FALSE_DISCOVERY_RATE:
            effect, low, high = logits
            finding = Finding(design.names[assessor], factor, level, effect, low, high, p, int(cell["ratings"]))
            finding.points, finding.mean, finding.expected = Interval(*points), cell["mean"], cell["mean"] + points[0]
            finding.sentence = sentence(finding, is_paired=list(design.group).count(design.group[assessor]) == 2)
            findings.append(finding)
    return sorted(findings, key=lambda finding: (finding.p_adjusted, -finding.effect))


def add_coverage(design: Design, cells: pd.DataFrame, assessors: list[Assessor]) -> None:
    tested = dict(list(cells.reset_index().groupby(["factor", "assessor"])))
    for name, factor in design.factors.items():
        for j, rated in pd.Series(factor.codes).groupby(design.assessor).unique().items():
            own = tested.get((name, j), cells[:0].reset_index())
            untested = factor.categories[np.setdiff1d(rated[rated >= 0], own["level"])[:MAX_UNTESTED_NAMED]]
            detectable = float(own["detectable"].median()) if len(own) else None
            assessors[j].coverage.append(Coverage(name, len(own), list(untested), detectable))


def subject_of(finding: Finding) -> str:
    return finding.level if finding.factor in ("phone", "criterion") else f"items with {finding.factor} {finding.level}"


def decimals(points: float) -> int:
    """Two, or enough that a small number of points does not read as none."""
    return int(np.clip(-np.floor(np.log10(abs(points) + 1e-9)), 2, 4))


def sentence(finding: Finding, is_paired: bool) -> str:
    """The words, the size and the expected mean all come from one rounded number, so they cannot disagree."""
    assert finding.points and finding.mean is not None
    digits = decimals(finding.points.value)
    mean, points = round(finding.mean, digits), round(finding.points.value, digits)
    name, side = finding.assessor, "harsher" if points > 0 else "milder"
    claim, usual = f"is {side} on {subject_of(finding)} than elsewhere", "other"
    if finding.factor in TIME_COLUMNS:
        claim, usual = f"became {side} in the later half of the ratings by {finding.factor}", "earlier"
    return (
        f"{name} {claim}, by {abs(points):.{digits}f} points: a mean of "
        f"{mean:.{digits}f}, where {mean + points:.{digits}f} is expected from colleagues' marks on the same items "
        f"and from {name}'s {usual} marking."
    ) + " With only one colleague to compare with, the difference may lie with either." * is_paired
