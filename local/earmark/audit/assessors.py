"""Each assessor's own figures: use of the scale, agreement, severity, consistency and surprising ratings."""

import numpy as np
import pandas as pd

from earmark.audit.agreement import exact_agreement
from earmark.audit.design import Design
from earmark.audit.quality import Quality
from earmark.audit.results import Assessor, Interval, ScaleUse, Shared, Surprise, or_none
from earmark.audit.severity import Severities

SURPRISES = 8
MAX_SCORES_SHOWN = 21
SCORE_RANGES = 10


def describe_assessors(design: Design, grades: dict[str, float]) -> list[Assessor]:
    """What the scores show without a model."""
    score, names = design.score, {points: name for name, points in reversed(grades.items())}
    others, others_squares, agreement = design.others_mean(score), design.others_mean(score**2), exact_agreement(design)
    labels, shown = _score_ranges(score, names)
    others_shares = [
        pd.Series(design.others_mean((shown == k).astype(float))).groupby(design.assessor).mean()
        for k in range(len(labels))
    ]
    assessors = []
    for j, own in pd.Series(score).groupby(design.assessor).indices.items():
        shared = own[np.isfinite(others[own])]
        both_vary = len(shared) > 2 and np.ptp(score[shared]) > 0 and np.ptp(others[shared]) > 1e-9
        uses = np.bincount(shown[shared if len(shared) else own], minlength=len(labels))
        assessor = Assessor(
            assessor=design.names[j],
            ratings=len(own),
            mean_score=float(score[own].mean()),
            exact_agreement=float(agreement[shared].mean()) if len(shared) else None,
            correlation=float(np.corrcoef(score[shared], others[shared])[0, 1]) if both_vary else None,
            scale_use=[
                ScaleUse(x, float(uses[k] / uses.sum()), or_none(others_shares[k][j])) for k, x in enumerate(labels)
            ],
        )
        if len(shared):
            mean, others_mean, others_square = (float(x[shared].mean()) for x in (score, others, others_squares))
            others_spread = max(others_square - others_mean**2, 0) ** 0.5
            assessor.shared = Shared(len(shared), mean, others_mean, float(score[shared].std()), others_spread)
        if design.constant[j]:
            assessor.notes.append(
                f"{assessor.assessor} gives only one score, {names.get(score[own[0]], f'{score[own[0]]:g}')}, so has "
                "no severity and is left out of the fair scores and the bias tests."
            )
        elif design.group[j] < 0:
            assessor.notes.append(
                f"{assessor.assessor} has no item in common with another assessor whose scores vary, "
                "so has no severity."
            )
        assessors.append(assessor)
    return assessors


def add_model_figures(assessors: list[Assessor], design: Design, severities: Severities, quality: Quality) -> None:
    squared_error, others = (design.score - quality.expected) ** 2, design.others_mean(design.score)
    misfit, stands_out = squared_error / quality.variance, differs(design, design.score, others, quality.expected)
    for j, own in pd.Series(design.score).groupby(design.assessor).indices.items():
        if design.group[j] < 0:
            continue
        assessor, logits = assessors[j], severities.value[j] + np.array([0, -1, 1]) * severities.margin[j]
        assessor.severity, assessor.low, assessor.high = logits.tolist()
        assessor.points = Interval(*quality.points(logits).tolist())
        assessor.group = int(design.group[j]) + 1
        assessor.infit = float(squared_error[own].sum() / quality.variance[own].sum())
        assessor.outfit = float(misfit[own].mean())
        unusual = own[stands_out[own]]
        furthest = unusual[np.lexsort((-misfit[unusual], -abs(design.score[unusual] - others[unusual])))[:SURPRISES]]
        for k, item in zip(furthest, design.items.iloc[design.item[furthest]].to_dict("records"), strict=True):
            score, expected = float(design.score[k]), float(quality.expected[k])
            assessor.surprises.append(Surprise(score=score, expected=expected, others=float(others[k]), **item))
        if severities.one_sided[j]:
            assessor.notes.append(
                f"Whenever {assessor.assessor} differs from the others it is in the same direction. "
                "That direction is clear, but the true severity may lie further out than its interval."
            )


def differs(design: Design, score: np.ndarray, others: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Is a mark a step or more from the others' mean, and on that side of what was expected of its assessor too?"""
    step = np.diff(design.step_scores).min(initial=np.inf)
    return (abs(score - others) > step - 1e-9) & ((score - others) * (score - expected) > 0)


def _score_ranges(score: np.ndarray, names: dict[float, str]) -> tuple[list[str], np.ndarray]:
    values, position = np.unique(score, return_inverse=True)
    if len(values) <= MAX_SCORES_SHOWN:
        return [names.get(value, f"{value:g}") for value in values], position
    starts = np.linspace(values[0], values[-1], SCORE_RANGES, endpoint=False)
    return [f"{start:.3g}+" for start in starts], np.searchsorted(starts, score, side="right") - 1
