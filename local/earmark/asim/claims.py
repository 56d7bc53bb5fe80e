"""The thesis's claims, each as a test on the results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark.evaluation.metrics import interval
from earmark.evaluation.results import Results

_NO_COST = 0.01  # of κ
_ORTHOGONAL = 0.1  # a mean absolute cosine; about 6 degrees from a right angle


@dataclass(frozen=True)
class Check:
    """The model's metric, less the baseline's, should be above `bound`; or with `lower`, below it."""

    model: str
    baseline: str | None
    metric: str = "kappa"
    bound: float = 0.0
    lower: bool = False
    baseline_metric: str | None = None

    def describe(self) -> str:
        other = f" {self.baseline_metric}" if self.baseline_metric else ""
        difference = f"{self.model} − {self.baseline}{other}" if self.baseline else self.model
        return f"{self.metric}: {difference} {'<' if self.lower else '>'} {self.bound:g}"

    def estimate(self, results: Results, split: str) -> np.ndarray | None:
        own = results.estimates.get((self.model, "each", split, "segment", self.metric))
        if own is None or self.baseline is None:
            return own
        other = results.estimates.get((self.baseline, "each", split, "segment", self.baseline_metric or self.metric))
        return None if other is None else own - other

    def verdict(self, low: float, high: float) -> str:
        if not (low > self.bound or high < self.bound):
            return "cannot be told"
        return "holds" if (high < self.bound) == self.lower else "fails"


CLAIMS = {
    "ASIM beats GOP": [
        Check("asim-e3", "gop", "kappa-eer", baseline_metric="kappa-phone-eer"),  # both as the thesis ran them
        Check("asim-e3", "gop"),
        Check("asim3n", "gop"),
        Check("asim3n-encoder", "gop-encoder"),
    ],
    "E3 beats E2 beats E1": [Check("asim-e2", "asim-e1"), Check("asim-e3", "asim-e2")],
    "Metadata helps": [
        *(Check(f"asim-e3-{factors}", "asim-e3") for factors in ("age", "gender", "age-gender")),
        Check("iasimsp", "iasim"),
    ],
    "ASIM3 beats DASIM, with fewer parameters": [
        Check("asim3", "dasim"),
        Check("asim3", "dasim", "parameters", lower=True),
    ],
    "The right tag beats a wrong one": [Check(model, f"{model}-wrong-tag") for model in ("dasim", "asim3n")],
    "The cosine penalty makes the logits orthogonal, at no cost": [
        check
        for model in ("asim3n-abs", "asim3n-max")
        for check in (
            Check(model, None, "abs-cosine", _ORTHOGONAL, lower=True),
            Check(model, "asim3n", bound=-_NO_COST),
        )
    ],
    "CLUB lowers their dependence": [
        Check(model, "asim3n", metric, lower=True)
        for model in ("iasim", "iasim-strong")
        for metric in ("club", "information")
    ],
}


def judge_claims(results: Results, split: str) -> pd.DataFrame:
    """On segments, as the mean over assessors. A check is left out unless its models were trained."""
    rows = [
        (claim, check.describe(), estimate[0], *interval(estimate), check.verdict(*interval(estimate)))
        for claim, checks in CLAIMS.items()
        for check in checks
        if (estimate := check.estimate(results, split)) is not None
    ]
    return pd.DataFrame(rows, columns=["claim", "test", "value", "low", "high", "verdict"]).round(4)
