"""What an audit returns. Positive is harsher; low and high bound a 95% interval; None is "the data cannot tell"."""

from dataclasses import dataclass

import msgspec
import pandas as pd
from msgspec import Struct

FORMAT_VERSION = 1


class Interval(Struct):
    value: float
    low: float
    high: float


class Drift(Struct):
    """The change of severity from the earlier half of an assessor's ratings to the later, in logits."""

    column: str
    change: Interval
    p_adjusted: float


class ScaleUse(Struct):
    score: str  # one score, or a range of them
    share: float
    others_share: float | None  # on the same items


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


@dataclass
class Audit:
    assessors: list[Assessor]
    findings: list[Finding]
    panel: Panel
    notes: list[str]  # they name no assessor
    items: pd.DataFrame  # item, speaker, ratings, raw_mean, fair_score, group
    speakers: pd.DataFrame  # speaker, items, ratings, raw_mean, fair_score, group
    phone_biases: list[PhoneBias]

    def to_json(self) -> str:
        """Everything but the fair scores, which are tables."""
        fields = {name: value for name, value in vars(self).items() if not isinstance(value, pd.DataFrame)}
        return msgspec.json.encode({"version": FORMAT_VERSION} | fields).decode()
