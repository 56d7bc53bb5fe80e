"""The rows of results.tsv."""

import zlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from earmark.evaluation.metrics import RESAMPLES, interval

KEY = ["model", "reference", "split", "level", "metric"]
FORMAT_VERSION = 1


class Results:
    """Estimates, each with its resamples, under a unique key."""

    def __init__(self) -> None:
        self.estimates: dict[tuple[str, str, str, str, str], np.ndarray] = {}

    def __ior__(self, other: Results) -> Results:
        self.estimates |= other.estimates
        return self

    def __or__(self, other: Results) -> Results:
        return Results().__ior__(self).__ior__(other)

    @classmethod
    def over_seeds(cls, model: str, by_seed: Mapping[int, Results]) -> Results:
        """The mean under the plain names, and each seed's own rows as MODEL-seedN.

        Every resample draws the seeds afresh, as well as the speakers, so an interval covers both kinds of luck.
        """
        if len(by_seed) == 1:
            return next(iter(by_seed.values()))
        results, count = cls(), len(by_seed)
        draws = np.random.default_rng(zlib.crc32(model.encode())).multinomial(count, [1 / count] * count, RESAMPLES)
        weights = np.vstack([np.ones(count), draws]).T / count
        for key in next(iter(by_seed.values())).estimates:
            if all(key in own.estimates for own in by_seed.values()):
                estimates = np.stack([own.estimates[key] for own in by_seed.values()])
                results.estimates[key] = (estimates * weights[:, : estimates.shape[1]]).sum(axis=0)
        for seed, own in by_seed.items():
            rows = ((key, estimate) for key, estimate in own.estimates.items() if key[0] == model)
            results.estimates |= {(f"{model}-seed{seed}", *key[1:]): estimate for key, estimate in rows}
        return results

    def add(
        self, model: str, reference: str, split: str, level: str, metrics: Mapping[str, np.ndarray], suffix: str = ""
    ) -> None:
        for metric, estimate in metrics.items():
            if not np.isnan(estimate[0]):  # nothing was rated
                self.estimates[model, reference, split, level, metric + suffix] = estimate

    def add_means(self, column: str, members: list[str], name: str) -> None:
        """Average the rows whose `column` is one of `members`, into rows where it is `name`."""
        position, groups = KEY.index(column), dict[tuple[str, ...], list[np.ndarray]]()
        for key, estimate in self.estimates.items():
            if key[position] in members and not key[-1].endswith("-p"):  # a mean of p-values is not one
                groups.setdefault((*key[:position], name, *key[position + 1 :]), []).append(estimate)
        for (model, reference, split, level, metric), estimates in groups.items():
            self.add(model, reference, split, level, {metric: np.mean(estimates, axis=0)})

    def add_gains(self, models: list[str], baseline: str, metric: str, label: str = "") -> None:
        """Differences on the same resamples, whose interval says whether a model really beats the baseline."""
        for (model, reference, split, level, name), estimate in list(self.estimates.items()):
            base = self.estimates.get((baseline, reference, split, level, name))
            if model in models and name == metric and base is not None:
                self.add(model, reference, split, level, {f"{metric}-over-{label or baseline}": estimate - base})

    def frame(self) -> pd.DataFrame:
        rows = [(*key, estimate[0], *interval(estimate)) for key, estimate in self.estimates.items()]
        frame = pd.DataFrame(rows, columns=[*KEY, "value", "low", "high"])
        return frame.round(4).assign(format=FORMAT_VERSION)
