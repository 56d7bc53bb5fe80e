"""Dawid and Skene's reference (thesis 5.2.1): a hidden truth, which each assessor reports with errors of their own."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

_ROUNDS = 200


@dataclass(frozen=True)
class DawidSkene:
    """`marks` are (items, assessors): 1 for an error, 0 for none, NaN where unrated."""

    prevalence: float  # of true errors
    hit_rates: np.ndarray  # (assessors,) how often each marks a true error
    false_alarm_rates: np.ndarray

    @classmethod
    def fit(cls, marks: np.ndarray) -> DawidSkene:
        """By expectation maximisation, from the share of votes. Each rate has a uniform prior."""
        if np.isnan(marks).all():
            return cls(0.5, *np.full((2, marks.shape[1]), 0.5))
        votes, counts = np.unique(
            np.nan_to_num(marks[~np.isnan(marks).all(axis=1)], nan=-1), axis=0, return_counts=True
        )
        votes = np.where(votes < 0, np.nan, votes)
        against, rated = votes == 1, ~np.isnan(votes)
        wrong = against.sum(axis=1) / rated.sum(axis=1)
        for _ in range(_ROUNDS):
            rates = ((share @ against + 1) / (share @ rated + 2) for share in (counts * wrong, counts * (1 - wrong)))
            model = cls((counts @ wrong + 1) / (counts.sum() + 2), *rates)
            wrong = model.error_probabilities(votes)
        return model

    def error_probabilities(self, marks: np.ndarray) -> np.ndarray:
        hit, alarm = self.hit_rates, self.false_alarm_rates
        evidence = (marks == 1) @ np.log(hit / alarm) + (marks == 0) @ np.log((1 - hit) / (1 - alarm))
        return expit(logit(self.prevalence) + evidence)

    def errors(self, marks: np.ndarray) -> np.ndarray:
        """Where one assessor alone has rated, nothing tells them from the truth, and their mark stands."""
        raters = (~np.isnan(marks)).sum(axis=1)
        verdicts = np.where(raters > 1, self.error_probabilities(marks) > 0.5, np.nansum(marks, axis=1))
        return np.where(raters > 0, verdicts, np.nan).astype(np.float32)
