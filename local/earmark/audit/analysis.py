"""The audit of a table of ratings, from end to end."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark.audit.agreement import identity_p_value, krippendorff_alpha, pairwise_kappas
from earmark.audit.assessors import add_model_figures, describe_assessors
from earmark.audit.bias import MAX_LEVELS, estimate_biases
from earmark.audit.cells import MIN_CLUSTERS
from earmark.audit.columns import Columns
from earmark.audit.design import Design, build_design
from earmark.audit.fair import add_grade_changes, fair_scores
from earmark.audit.findings import add_coverage, describe_findings
from earmark.audit.halo import estimate_halo
from earmark.audit.quality import Quality, estimate_quality
from earmark.audit.results import Assessor, Audit, Criterion, Finding, Panel
from earmark.audit.severity import estimate_severities, find_disagreements
from earmark.audit.table import read_ratings
from earmark.corpus.scales import Scale


def audit(
    ratings: pd.DataFrame,
    source: str = "The table of ratings",
    *,
    scale: str | Sequence[str | float] | None = None,
    pass_mark: str | float | None = None,
    **columns: str | Sequence[str],
) -> Audit:
    """Audit rows of item, assessor, score (higher is better) and optionally speaker. Other columns are factors.

    Any other sheet that `earmark audit` reads will do, and the keywords are its options: `item`, `assessor`, `score`,
    `speaker` and `criterion` name columns. Errors name `source`, and a row by its index, which `read_table` makes the
    line number.
    """
    table = read_ratings(ratings, source, Columns(**columns), Scale.named(scale) if scale else None)
    grades = table.scale.grades if table.scale else {}
    result = audit_design(build_design(table.overall, source), grades)
    result.notes[:0] = table.notes
    for name, rows in table.criteria.items():
        design = build_design(rows, source)
        assessors, findings, _ = _assessors_and_findings(design, grades, families=len(table.criteria))
        result.criteria.append(Criterion(name, assessors, findings, krippendorff_alpha(design)))
    if len(table.criteria) > 1:
        halo = estimate_halo(table.criteria)
        for assessor in result.assessors:
            assessor.halo = halo.get(assessor.assessor)
    if pass_mark is not None:
        add_grade_changes(result, pass_mark, table.scale)
    return result


def audit_design(design: Design, grades: dict[str, float] | None = None) -> Audit:
    assessors, findings, quality = _assessors_and_findings(design, grades or {}, families=1)
    items, speakers = fair_scores(design, quality)
    groups = [[design.names[j] for j in np.flatnonzero(design.group == g)] for g in range(design.group.max() + 1)]
    coverage = [own for assessor in assessors for own in assessor.coverage]
    panel = Panel(
        ratings=len(design.score),
        items=len(items),
        speakers=speakers["speaker"].nunique(),
        connected=len(groups) == 1 and bool(((design.group == 0) | design.constant).all()),
        groups=groups,
        alpha=krippendorff_alpha(design),
        kappas=pairwise_kappas(design),
        identity_p=identity_p_value(design),
        tests={name: sum(own.tested for own in coverage if own.factor == name) for name in design.factors},
    )
    notes = design.notes + _limits(design, panel, items)
    return Audit(assessors, findings, panel, notes, items, speakers, grades=grades or {})


def _assessors_and_findings(
    design: Design, grades: dict[str, float], families: int
) -> tuple[list[Assessor], list[Finding], Quality | None]:
    assessors, cells = describe_assessors(design, grades), estimate_biases(design, families)
    add_coverage(design, cells, assessors)
    if not design.comparable.any():
        return assessors, [], None
    severities = estimate_severities(design, find_disagreements(design))
    quality = estimate_quality(design, severities.value)
    add_model_figures(assessors, design, severities, quality)
    return assessors, describe_findings(design, cells, quality, assessors), quality


def _limits(design: Design, panel: Panel, items: pd.DataFrame) -> list[str]:
    """What these ratings cannot show."""
    if len(design.names) == 1:
        return [
            "There is only one assessor. Severity, bias, agreement and fair scores need a second on the same items."
        ]
    if not panel.groups:
        return [
            "No two assessors whose scores vary have an item in common, so a harsh assessor cannot be told from weak "
            "speakers. There are no severities, bias tests or fair scores. Have some items rated twice."
        ]
    notes = []
    if not panel.connected:
        notes.append(
            "The design is not connected: the assessors fall into groups with no item in common. Severities and fair "
            "scores compare only within a group. To link the groups, have some items rated in each."
        )
    if any(len(group) == 2 for group in panel.groups):
        notes.append(
            "Where two assessors are compared only with each other, a bias of one shows as its opposite in both."
        )
    if unscored := items["fair_score"].isna().sum():
        notes.append(f"Items with no fair score, because none of their assessors has a severity: {unscored:,}.")
    for name, tests in panel.tests.items():
        if not tests:
            notes.append(
                f"The column {name!r} was not tested. That takes an assessor who shares with colleagues at least "
                f"{MIN_CLUSTERS} speakers with one of its values, and {MIN_CLUSTERS} with the rest."
            )
        elif len(design.factors[name].categories) > MAX_LEVELS:
            notes.append(f"Only each assessor's {MAX_LEVELS} commonest values of {name!r} were tested.")
    return notes
