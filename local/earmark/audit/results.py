"""What an audit returns. Positive is harsher; low and high bound a 95% interval; None is "the data cannot tell"."""

import math
from dataclasses import dataclass, field

import msgspec
import pandas as pd
from msgspec import Struct

FORMAT_VERSION = 1


class Interval(Struct):
    value: float
    low: float
    high: float


class Drift(Struct):
    """The change of severity from the earlier half of an assessor's ratings to the later."""

    column: str
    change: Interval  # logits
    p_adjusted: float
    points: Interval | None = None


class Coverage(Struct):
    """How well one assessor could be tested on one factor."""

    factor: str
    tested: int  # levels
    untested: list[str]  # levels that they rated, but too seldom
    detectable: float | None  # points: a smaller bias on a typical tested level could well have been missed


class Halo(Struct):
    """How closely an assessor's marks on an item's criteria follow each other."""

    correlation: float
    others: float  # on the same items
    p_adjusted: float  # that the assessor's is the higher


class Shared(Struct):
    """An assessor's marks beside the others', on only the items that they have in common."""

    ratings: int
    mean: float
    others_mean: float
    spread: float  # the standard deviation
    others_spread: float


class ScaleUse(Struct):
    score: str  # one score, or a range of them
    share: float  # both on the items that others rated too, if there are any
    others_share: float | None


class Excerpt(Struct):
    """Where a rated phone lies in its recording, its sentence and its word."""

    audio: str
    start: float  # seconds
    end: float
    words: list[str]
    word: int
    phones: list[str]
    phone: int


class Surprise(Struct):
    item: str
    speaker: str
    score: float
    expected: float
    others: float | None  # their mean score
    excerpt: Excerpt | None = None
    criterion: str = ""


class Assessor(Struct, kw_only=True):
    assessor: str
    ratings: int
    severity: float | None = None  # logits from the mean of the group
    low: float | None = None
    high: float | None = None
    points: Interval | None = None  # the same, in score points
    group: int | None = None  # severities compare only within a group
    infit: float | None = None
    outfit: float | None = None
    mean_score: float
    exact_agreement: float | None
    correlation: float | None  # with the mean of the others
    scale_use: list[ScaleUse]
    shared: Shared | None = None
    coverage: list[Coverage] = []
    halo: Halo | None = None
    drift: list[Drift] = []
    surprises: list[Surprise] = []
    neural_bias: float | None = None
    notes: list[str] = []  # they name no other assessor


class Finding(Struct):
    assessor: str
    factor: str
    level: str
    effect: float  # logits, against the same assessor on the factor's other levels
    low: float
    high: float
    p_adjusted: float
    ratings: int
    sentence: str = ""
    points: Interval | None = None  # the same effect, on the scale that was marked
    mean: float | None = None  # the assessor's, on this level
    expected: float | None = None  # `mean` plus `points`: what it would have been with no bias


class Alpha(Struct):
    nominal: float
    ordinal: float
    interval: float


class PairAgreement(Struct):
    first: str
    second: str
    items: int
    kappa: float
    weighted_kappa: float


class Panel(Struct):
    ratings: int
    items: int
    speakers: int
    connected: bool
    groups: list[list[str]]  # assessors linked by shared items
    alpha: Alpha | None
    kappas: list[PairAgreement]
    identity_p: float | None
    tests: dict[str, int]  # cells tested for bias, by factor


class PhoneBias(Struct):
    assessor: str
    phone: str
    statistical: float | None  # both in logits from the panel's mean on this phone
    neural: float


class Criterion(Struct):
    criterion: str
    assessors: list[Assessor]
    findings: list[Finding]
    alpha: Alpha | None


class GradeChange(Struct):
    """A candidate whose raw mean and fair score lie on opposite sides of the pass mark."""

    candidate: str
    raw_mean: float
    fair_score: float
    passes: bool  # by the fair score


@dataclass
class Audit:
    assessors: list[Assessor]
    findings: list[Finding]
    panel: Panel
    notes: list[str]  # for the manager: they may name assessors
    items: pd.DataFrame  # item, speaker, ratings, raw_mean, fair_score, group
    speakers: pd.DataFrame  # speaker, items, ratings, raw_mean, fair_score, group
    phone_biases: list[PhoneBias] = field(default_factory=list)
    criteria: list[Criterion] = field(default_factory=list)
    grades: dict[str, float] = field(default_factory=dict)  # each one's points, if the marks were not numbers
    pass_mark: float | None = None
    grade_changes: list[GradeChange] = field(default_factory=list)
    synthetic: bool = False  # the speech that was rated

    def to_json(self) -> str:
        """Everything but the fair scores, which are tables."""
        fields = {name: value for name, value in vars(self).items() if not isinstance(value, pd.DataFrame)}
        return msgspec.json.encode({"version": FORMAT_VERSION} | fields).decode()


def or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
