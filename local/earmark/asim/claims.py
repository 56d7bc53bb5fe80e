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
    """The model's metric, less the baseline's, should be above `bound`; or with `lower`, below it.

    With `share_of`, that is taken as a share of the same figure for another model.
    """

    model: str
    baseline: str | None
    metric: str = "kappa"
    bound: float = 0.0
    lower: bool = False
    baseline_metric: str | None = None
    share_of: str | None = None
    level: str = "segment"
    split: str | None = None  # for a metric that only one split has

    def describe(self) -> str:
        other = f" {self.baseline_metric}" if self.baseline_metric else ""
        terms = [f"{model} − {self.baseline}{other}" if self.baseline else model for model in self._models()]
        figure = " / ".join(f"({term})" if self.baseline and self.share_of else term for term in terms)
        where = (f" on {self.level}s" if self.level != "segment" else "") + (f" on {self.split}" if self.split else "")
        return f"{self.metric}{where}: {figure} {'<' if self.lower else '>'} {self.bound:.2g}"

    def estimate(self, results: Results, split: str) -> np.ndarray | None:
        def of(model: str, metric: str) -> np.ndarray:
            return results.estimates[model, "each", self.split or split, self.level, metric]

        try:
            base = of(self.baseline, self.baseline_metric or self.metric) if self.baseline else 0
            own, *whole = (of(model, self.metric) - base for model in self._models())
        except KeyError:
            return None
        # Where the other model gained nothing there is no share to take.
        return own / np.where(whole[0] > 0, whole[0], np.nan) if whole else own

    def _models(self) -> list[str]:
        return [self.model, self.share_of] if self.share_of else [self.model]

    def verdict(self, low: float, high: float) -> str:
        if not (low > self.bound or high < self.bound):
            return "cannot be told"
        return "holds" if (high < self.bound) == self.lower else "fails"


CLAIMS = {
    "ASIM beats GOP": [
        Check("asim-e3", "gop", "kappa-eer", baseline_metric="kappa-phone-eer"),  # both as the thesis ran them
        Check("asim-e3", "gop"),
        Check("asim3n", "gop"),
        Check("asim3n-full", "gop"),
        Check("asim3n-encoder", "gop-encoder"),
    ],
    "ASIM beats GOP, once a segment is as bad as its worst phone": [
        Check("asim3n-pooled", "gop"),
        Check("asim3n-full", "gop", "kappa-pooled", baseline_metric="kappa"),
        Check("asim3n-encoder", "gop-encoder", "kappa-pooled", baseline_metric="kappa"),
        Check("asim3n-pooled-encoder", "gop-encoder"),
    ],
    "The thesis's size beats the small one": [Check("asim3n-full", "asim3n", m) for m in ("kappa", "kappa-pooled")],
    "Eq. 3.12's pooling costs accuracy": [Check("asim3n-worst", "asim3n"), Check("asim3n-pooled", "asim3n-worst")],
    "The window's edges cost accuracy": [Check("asim3n-edges", "asim3n-pooled")],
    "The rarity of errors costs accuracy": [Check("asim3n-rare", "asim3n-pooled")],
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
    "Pre-training on spliced native speech helps": [Check("asim3n-native", "asim3n-pooled")],
    "Self-training makes up for missing labels (7.2.1)": [
        Check("asim3n-pooled", "asim3n-half"),
        Check("asim3n-half-taught", "asim3n-half"),
        Check("asim3n-half-taught", "asim3n-half", bound=1 / 3, share_of="asim3n-pooled"),
    ],
    "The encoding can hide the speaker, at no cost (7.2.2)": [
        check
        for model in ("asim3n-adversarial", "asim3n-cmvn", "asim3n-invariant")
        for check in (
            Check(model, None, "speaker-probe", 0.5, lower=True, share_of="asim3n-pooled", split="dev"),
            Check(model, "asim3n-pooled", bound=-_NO_COST),
        )
    ],
    "The bias then tells more of the assessor and the speaker (7.2.2)": [
        Check("asim3n-invariant", "asim3n-pooled", metric)
        for metric in ("assessor-information", "factor-information-age", "factor-information-gender")
    ],
    "A speaker embedding helps the bias network (7.2.3)": [Check("asim3n-speaker", "asim3n-pooled")],
    "L_A outweighs the bias more in proficient speakers (7.2.4)": [
        Check(model, model, "independent-to-bias-high", baseline_metric="independent-to-bias-low", level="phone")
        for model in ("asim3n", "asim3n-centred", "iasim")
    ],
}


def judge_claims(results: Results, split: str) -> pd.DataFrame:
    """As the mean over assessors. A check is left out unless its models were trained, and its figure is defined."""
    rows = [
        (claim, check.describe(), estimate[0], *interval(estimate), check.verdict(*interval(estimate)))
        for claim, checks in CLAIMS.items()
        for check in checks
        if (estimate := check.estimate(results, split)) is not None and not np.isnan(estimate[0])
    ]
    return pd.DataFrame(rows, columns=["claim", "test", "value", "low", "high", "verdict"]).round(4)
