"""The rows of results.tsv."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from earmark.evaluation.metrics import interval

KEY = ["model", "reference", "split", "level", "metric"]
FORMAT_VERSION = 1


class Results:
    """Estimates, each with its resamples, under a unique key."""

    def __init__(self) -> None:
        self.estimates: dict[tuple[str, str, str, str, str], np.ndarray] = {}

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
            if key[position] in members:
                groups.setdefault((*key[:position], name, *key[position + 1 :]), []).append(estimate)
        for (model, reference, split, level, metric), estimates in groups.items():
            self.add(model, reference, split, level, {metric: np.mean(estimates, axis=0)})

    def add_gains(self, models: list[str], baseline: str, metric: str) -> None:
        """Differences on the same resamples, whose interval says whether a model really beats the baseline."""
        for (model, reference, split, level, name), estimate in list(self.estimates.items()):
            base = self.estimates.get((baseline, reference, split, level, name))
            if model in models and name == metric and base is not None:
                self.add(model, reference, split, level, {f"{metric}-over-{baseline}": estimate - base})

    def frame(self) -> pd.DataFrame:
        rows = [(*key, estimate[0], *interval(estimate)) for key, estimate in self.estimates.items()]
        frame = pd.DataFrame(rows, columns=[*KEY, "value", "low", "high"])
        return frame.round(4).assign(format=FORMAT_VERSION)
