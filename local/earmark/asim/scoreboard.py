"""The thesis's measures of a model, beyond its accuracy: L_A alone, wrong tags, the logits, and speaker factors."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from earmark.asim import analysis
from earmark.asim.model import parameters
from earmark.asim.variants import Run
from earmark.config import changed
from earmark.corpus.utterance import Split
from earmark.evaluation.metrics import mcnemar, mean
from earmark.evaluation.predictions import read_logits
from earmark.evaluation.results import Results
from earmark.evaluation.scoreboard import LEVELS, BySplit, Scoreboard


class AsimScoreboard(Scoreboard):
    def measure(self, run: Run, folder: Path) -> Results:
        """Every measure that applies to this kind of model."""
        name, predictions = run.model, self.read(folder)
        results = self.model(name, predictions)
        if not run.asim:
            return results
        results.add(name, "each", self.splits[-1], "segment", {"parameters": np.full(2, parameters(folder))})
        if run.asim.has_bias_network or run.asim.tags_the_input:
            results |= self.wrong_tags(name, predictions)
        if run.asim.has_bias_network:
            results |= self.independent(name, predictions)
            results |= self.logits(name, {split: read_logits(folder, split) for split in self.splits})
        return results

    def independent(self, name: str, predictions: BySplit) -> Results:
        """Table 5.4: L_A alone."""
        alone = {s: {level: kinds[f"independent_{level}"] for level in LEVELS} for s, kinds in predictions.items()}
        return self._detector(f"{name}-independent", [alone])

    def wrong_tags(self, name: str, predictions: BySplit) -> Results:
        """Table 5.2. Every cell has its own threshold, so a wrong tag loses nothing by being merely harsher."""
        results, wrong = Results(), Results()
        for (column, tag), reference in product(enumerate(self.assessors), self.assessors):
            if ("segment", reference) in self._tasks:
                tagged = {split: {"segment": kinds["segment"][:, [column]]} for split, kinds in predictions.items()}
                tuned = self._tune([tagged], "segment", reference, "kappa")
                cell = self._decisions(f"{name}-as-{tag}", *tuned, "segment", reference)
                results |= cell
                wrong |= cell if tag != reference else Results()
        wrong.add_means("model", [f"{name}-as-{tag}" for tag in self.assessors], f"{name}-wrong-tag")
        return results | wrong

    def logits(self, name: str, probes: Mapping[Split, analysis.Probe]) -> Results:
        results = Results()
        for split, probe in probes.items():
            windows, speakers = probe["windows"].numpy(), self.labelled[split].speakers("segment")
            for metric, values in analysis.measures(probe, probes["dev"]).items():
                for assessor, own in zip(self.assessors, values.T, strict=True):
                    every_window = np.full(len(speakers), np.nan)
                    every_window[windows] = own
                    results.add(name, assessor, split, "segment", {metric: mean(every_window, speakers)})
        return results

    def mcnemar(self, name: str, own: BySplit, other: BySplit) -> Results:
        results = Results()
        for (level, reference), split in product(self._tasks, self.splits):
            flagged = (
                self._of(scores[split][level], reference) > self._tune([scores], level, reference, "kappa")[1]
                for scores in (own, other)
            )
            truth, _ = self._truth(split, level, reference)
            results.add(name, reference, split, level, {"mcnemar-p": mcnemar(truth, *flagged)})
        return results


def without_factors(finished: Sequence[Run]) -> list[tuple[Run, Run]]:
    """Each model with speaker factors, beside the one that differs only in having none. Both are the first seed."""
    first = {run.asim: run for run in finished if run.asim and run.folder == run.model}
    plain = (
        (run, changed(own, {"factors": (), "factors_into": "frames"})) for own, run in first.items() if own.factors
    )
    return [(run, first[settings]) for run, settings in plain if settings in first]
