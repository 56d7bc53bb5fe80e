"""The audit of a table of ratings, from end to end."""

import numpy as np
import pandas as pd

from earmark.audit.agreement import exact_agreement, identity_p_value, krippendorff_alpha, pairwise_kappas
from earmark.audit.bias import MAX_LEVELS, MIN_CLUSTERS, estimate_biases
from earmark.audit.design import LATER, TIME_COLUMNS, Design, build_design
from earmark.audit.findings import describe_findings
from earmark.audit.quality import Quality, estimate_quality
from earmark.audit.results import Assessor, Audit, Drift, Interval, Panel, ScaleUse, Surprise
from earmark.audit.severity import Severities, estimate_severities, find_disagreements

SURPRISES = 8
MAX_SCORES_SHOWN = 21
SCORE_RANGES = 10


def audit(ratings: pd.DataFrame, source: str = "The table of ratings") -> Audit:
    """Audit rows of item, assessor, score (higher is better) and optionally speaker. Other columns are factors.

    Errors name `source`, and a row by its index, which `read_table` makes the line number.
    """
    return audit_design(build_design(ratings, source))


def audit_design(design: Design) -> Audit:
    pairs = find_disagreements(design)
    severities = estimate_severities(design, pairs)
    quality = estimate_quality(design, severities.value) if design.comparable.any() else None
    cells = estimate_biases(design, pairs, severities.dispersion)

    assessors = _describe_assessors(design)
    if quality:
        _add_model_figures(assessors, design, severities, quality)
    for (column, assessor, level), cell in cells[cells.index.isin(TIME_COLUMNS, level="factor")].iterrows():
        if design.factors[column].categories[level] == LATER:
            change = Interval(*map(float, cell[["effect", "low", "high"]]))
            assessors[assessor].drift.append(Drift(column, change, float(cell["p_adjusted"])))

    items, speakers = _fair_scores(design, quality)
    groups = [[design.names[j] for j in np.flatnonzero(design.group == g)] for g in range(design.group.max() + 1)]
    panel = Panel(
        ratings=len(design.score),
        items=len(items),
        speakers=speakers["speaker"].nunique(),
        connected=len(groups) == 1 and bool(((design.group == 0) | design.constant).all()),
        groups=groups,
        alpha=krippendorff_alpha(design),
        kappas=pairwise_kappas(design),
        identity_p=identity_p_value(design),
        tests={name: int(cells.index.isin([name], level="factor").sum()) for name in design.factors},
    )
    notes = design.notes + _limits(design, panel, items)
    return Audit(assessors, describe_findings(design, cells), panel, notes, items, speakers, phone_biases=[])


def _describe_assessors(design: Design) -> list[Assessor]:
    """What the scores show without a model."""
    others, agreement = design.others_mean(design.score), exact_agreement(design)
    labels, shown = _score_ranges(design.score)
    others_shares = [
        pd.Series(design.others_mean((shown == k).astype(float))).groupby(design.assessor).mean()
        for k in range(len(labels))
    ]
    assessors = []
    for j, own in pd.Series(design.score).groupby(design.assessor).indices.items():
        shared = own[np.isfinite(others[own])]
        both_vary = len(shared) > 2 and np.ptp(design.score[shared]) > 0 and np.ptp(others[shared]) > 1e-9
        shares = np.bincount(shown[own], minlength=len(labels)) / len(own)
        assessor = Assessor(
            assessor=design.names[j],
            ratings=len(own),
            mean_score=float(design.score[own].mean()),
            exact_agreement=float(agreement[shared].mean()) if len(shared) else None,
            correlation=float(np.corrcoef(design.score[shared], others[shared])[0, 1]) if both_vary else None,
            scale_use=[ScaleUse(x, float(shares[k]), or_none(others_shares[k][j])) for k, x in enumerate(labels)],
        )
        if design.constant[j]:
            assessor.notes.append(
                f"{assessor.assessor} gives only one score, {assessor.mean_score:g}, so has no severity "
                "and is left out of the fair scores and the bias tests."
            )
        elif design.group[j] < 0:
            assessor.notes.append(
                f"{assessor.assessor} has no item in common with another assessor whose scores vary, "
                "so has no severity."
            )
        assessors.append(assessor)
    return assessors


def _score_ranges(score: np.ndarray) -> tuple[list[str], np.ndarray]:
    values, position = np.unique(score, return_inverse=True)
    if len(values) <= MAX_SCORES_SHOWN:
        return [f"{value:g}" for value in values], position
    starts = np.linspace(values[0], values[-1], SCORE_RANGES, endpoint=False)
    return [f"{start:.3g}+" for start in starts], np.searchsorted(starts, score, side="right") - 1


def _add_model_figures(assessors: list[Assessor], design: Design, severities: Severities, quality: Quality) -> None:
    squared_error, others = (design.score - quality.expected) ** 2, design.others_mean(design.score)
    misfit = squared_error / quality.variance
    for j, own in pd.Series(design.score).groupby(design.assessor).indices.items():
        if design.group[j] < 0:
            continue
        assessor, logits = assessors[j], severities.value[j] + np.array([0, -1, 1]) * severities.margin[j]
        assessor.severity, assessor.low, assessor.high = logits.tolist()
        assessor.points = Interval(*quality.points(logits).tolist())
        assessor.group = int(design.group[j]) + 1
        assessor.infit = float(squared_error[own].sum() / quality.variance[own].sum())
        assessor.outfit = float(misfit[own].mean())
        for k in own[np.argsort(-misfit[own], kind="stable")[:SURPRISES]]:
            item, speaker = design.items.iloc[design.item[k]]
            score, expected = float(design.score[k]), float(quality.expected[k])
            assessor.surprises.append(Surprise(item, speaker, score, expected, or_none(others[k])))
        if severities.one_sided[j]:
            assessor.notes.append(
                f"Whenever {assessor.assessor} differs from the others it is in the same direction. "
                "That direction is clear, but the true severity may lie further out than its interval."
            )


def _fair_scores(design: Design, quality: Quality | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    group = pd.Series(design.group[design.assessor] + 1, dtype="Int64").groupby(design.item).max()
    items = design.items.assign(
        ratings=np.bincount(design.item),
        raw_mean=np.bincount(design.item, design.score) / np.bincount(design.item),
        fair_score=quality.fair if quality else np.nan,
        group=group.mask(group == 0),
    )
    # Groups have no common scale, so a speaker who was rated in two of them gets a row for each.
    by_speaker = items[items["speaker"] != ""].groupby(["speaker", "group"], dropna=False, as_index=False)
    speakers = by_speaker.agg(
        items=("item", "size"),
        ratings=("ratings", "sum"),
        raw_mean=("raw_mean", "mean"),
        fair_score=("fair_score", "mean"),
    )
    return items, speakers[["speaker", "items", "ratings", "raw_mean", "fair_score", "group"]]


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
                f"The column {name!r} was not tested. That takes an assessor who differs from the others on at least "
                f"{MIN_CLUSTERS} speakers with one of its values, and on {MIN_CLUSTERS} with the rest."
            )
        elif len(design.factors[name].categories) > MAX_LEVELS:
            notes.append(f"Only each assessor's {MAX_LEVELS} most disputed values of {name!r} were tested.")
    return notes


def or_none(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
