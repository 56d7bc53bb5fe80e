"""The scales that people mark on: numbers, CEFR levels, letters, pass and fail, or any order that they name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.corpus.tables import NO_VALUE, to_numbers
from earmark.errors import InputError

NO_MARK = NO_VALUE | {".", "?", "abs", "absent", "missing", "withdrawn"}
NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_CEFR = "Pre-A1,A1,A2,B1,B2,C1,C2"
_LADDERS = (  # worst first; of those that fit equally well, the first is taken
    "fail,pass",
    "failed,passed",
    "F,P",
    "no,yes",
    "N,Y",
    "false,true",
    "incorrect,correct",
    "wrong,right",
    "fail,borderline,pass",
    "fail,pass,merit,distinction",
    "poor,fair,good,excellent",
    "poor,fair,good,very good,excellent",
    "E,D,C,B,A",
    "F,D,C,B,A",
    "F,E,D,C,B,A",
    "U,E,D,C,B,A,A*",
    "U,G,F,E,D,C,B,A,A*",
    _CEFR,
)
_MISSING_CODE = r"(7+|8+|9+|9+8)"  # as statistics packages write "no answer"


@dataclass(frozen=True)
class Scale:
    worst: float
    best: float
    grades: dict[str, float] = field(default_factory=dict)  # each one's points, if the marks are not numbers

    @classmethod
    def named(cls, marks: str | Sequence[str | float]) -> Scale:
        """From "1-5", or from any marks in order, worst first: "6,1" or "weak,fair,strong"."""
        if isinstance(marks, str):
            ends = re.fullmatch(r"\s*(-?[\d.]*\d)\s*(?:-|–|\.\.|:|to)\s*(-?[\d.]*\d)\s*", marks)
            marks = ends.groups() if ends else re.split("[,;<]" if re.search("[,;<]", marks) else r"\s+", marks)
        names = [str(mark).strip() for mark in marks if str(mark).strip()]
        if len(names) < 2 or len({_plain(name).removesuffix(".0") for name in names}) < len(names):
            raise InputError(f"{', '.join(names)!r} is not a scale. Give its marks once each, worst first, as in 1,5.")
        if all(re.fullmatch(r"-?\d*\.?\d+", name) for name in names):
            return cls(float(names[0]), float(names[-1]))
        return cls(0, len(names) - 1, {name: float(points) for points, name in enumerate(names)})

    def __str__(self) -> str:
        names = {points: name for name, points in self.grades.items()}
        return f"{names.get(self.worst, f'{self.worst:g}')} (worst) to {names.get(self.best, f'{self.best:g}')}"

    def points_of(self, cell: str) -> float:
        """NaN if it is not one of the grades."""
        return next((points for name, points in self.grades.items() if _plain(name) == _plain(cell)), np.nan)

    def upright[Points: (float, np.ndarray)](self, marks: Points) -> Points:
        """Turned round if need be, so that the best mark is the highest."""
        return marks if self.worst < self.best else self.worst + self.best - marks

    def holds(self, marks: float | np.ndarray) -> np.ndarray:
        return np.abs(self.share(np.asarray(marks)) - 0.5) <= 0.5

    def share[Points: (float, np.ndarray)](self, marks: Points) -> Points:
        """0 for the worst mark, and 1 for the best."""
        return (marks - self.worst) / (self.best - self.worst)


def is_mark(cells: pd.Series) -> pd.Series:
    return ~cells.isin([cell for cell in cells.unique() if cell.lower() in NO_MARK])


def grades_of(cells: pd.Series, given: Sequence[Scale] = ()) -> Scale | None:
    """The scale of grades, `given` or well known, that most of the cells are on."""
    counts = cells[is_mark(cells).to_numpy()].value_counts().head(100)
    scales = [scale for scale in given if scale.grades] + [_with_signs(ladder, counts.index) for ladder in _LADDERS]
    held = [sum(count for cell, count in counts.items() if not np.isnan(scale.points_of(cell))) for scale in scales]
    return scales[np.argmax(held)] if max(held) > counts.sum() / 2 else None


def to_points(cells: pd.Series, grades: Scale | None, source: Path | str, option: str) -> pd.Series:
    """Marks as numbers, NaN where there is none. `option` is what names a scale, for the message."""
    values = pd.Series(cells[is_mark(cells).to_numpy()].unique(), dtype=str)
    if grades:
        points, expected = values.map(grades.points_of).astype(float), f"on the scale of {grades}"
    else:
        points, expected = values.str.fullmatch(f"{NUMBER} ?%?").map({True: 0, False: np.nan}), "a number"
    for unknown in values[points.isna()]:
        raise InputError(
            f"{source}, line {(cells == unknown).idxmax()}: {cells.name} {unknown!r} is not {expected}. "
            f"Correct it, or leave the cell empty. If it is a grade, list all the grades in {option}, worst first."
        )
    if grades:
        return cells.map(dict(zip(values, points, strict=True))).astype(float)
    bare = dict.fromkeys(cells.unique(), "") | {cell: cell.rstrip(" %") for cell in values}
    return to_numbers(cells.map(bare), source)


def strays(marks: np.ndarray) -> np.ndarray:
    """Which marks lie far off the scale that the rest are on: slips such as 55 for 5, and codes such as 99 or -1."""
    values, counts = np.unique(marks[np.isfinite(marks)], return_counts=True)
    usual = values[values >= 0]
    if len(usual) < 2:
        return np.zeros(len(marks), bool)
    top = usual[-1]
    above = counts[::-1].cumsum()[::-1][values >= 0] / counts.sum()
    steps = np.minimum.accumulate(np.diff(usual))
    floor = min(0, np.quantile(values.repeat(counts), 0.25))
    is_gap = (usual[2:] - floor >= 1.8 * (usual[1:-1] - floor)) & (np.diff(usual)[1:] >= 3 * steps[:-1])
    for position in np.flatnonzero(is_gap & (above[2:] < 0.5)) + 2:
        if above[position] <= 0.1 or all(re.fullmatch(_MISSING_CODE, f"{value:g}") for value in usual[position:]):
            top = usual[position - 1]
            break
    # A scale that goes below 0 goes about as far as it does above.
    negative = -values[values < 0]
    is_two_sided = (negative <= 1.5 * top).sum() > 1 or (top <= 2 and (negative <= top).any())
    return (marks > top) | (marks < (-2 * top - 2 if is_two_sided else 0))


def evident_scale(marks: np.ndarray, of_phones: bool) -> Scale | None:
    """Only a top mark that people do stop at settles a scale. Marks of 1 to 4 may be out of 5, with no 5 given."""
    low, high = float(marks.min()), float(marks.max())
    if low < 0:
        return Scale(low, high) if low == -high else None
    if high == 5:
        return Scale(int(low >= 1), 5)
    if high == 10 or (high == 2 and of_phones) or (high == 1 and low < 1):
        return Scale(0, high)
    return Scale(0, 100) if 75 < high <= 100 else None


def _plain(grade: str) -> str:
    return re.sub(r"\s", "", grade.casefold()).replace("−", "-").replace("–", "-")


def _with_signs(ladder: str, cells: Sequence[str]) -> Scale:
    """With those of B1+, B1.2, A- and the like that are in use. Pre-A1 counts only if it is."""
    scale = Scale.named(ladder)
    signs = {"+": 0.5, "-": -0.25, ".1": 0, ".2": 0.5} if ladder == _CEFR else {"+": 1 / 3, "-": -1 / 3}
    grades = scale.grades | {name + s: x + step for name, x in scale.grades.items() for s, step in signs.items()}
    used = set(map(_plain, cells))
    always = scale.grades.keys() - {"Pre-A1"}
    grades = {
        name: grades[name] for name in sorted(grades, key=grades.__getitem__) if name in always or _plain(name) in used
    }
    return Scale(min(grades.values()), max(grades.values()), grades)
