"""The thesis's measures of a model, beyond its accuracy: L_A alone, wrong tags, the logits, and speaker factors."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import logit

from earmark.asim import analysis
from earmark.asim.factors import class_of
from earmark.asim.model import parameters
from earmark.asim.variants import Run
from earmark.config import changed
from earmark.corpus.utterance import Split
from earmark.evaluation.metrics import mcnemar, mean, rate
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
        if run.asim.pooling == "equation":
            results |= self.pooled(name, predictions)
        if run.asim.has_bias_network or run.asim.tags_the_input:
            results |= self.wrong_tags(name, predictions)
        if run.asim.has_bias_network:
            results |= self.independent(name, predictions) | self.ratios(name, predictions)
            results |= self.logits(name, {split: read_logits(folder, split) for split in self.splits})
        return results

    def pooled(self, name: str, predictions: BySplit) -> Results:
        """What `pooling = "overlapping"` would give, with no second training."""
        worst = {s: {"segment": self.labelled[s].windows.worst(kinds["phone"])} for s, kinds in predictions.items()}
        results = Results()
        for reference in (reference for level, reference in self._tasks if level == "segment"):
            tuned = self._tune([worst], "segment", reference, "kappa")
            results |= self._decisions(name, *tuned, "segment", reference, "-pooled")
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
            part, windows = self.labelled[split], probe["windows"].numpy()
            speakers, utterances = part.speakers("segment"), part.windows.utterance[windows]
            measures = analysis.measures(probe, probes["dev"])
            for factor in sorted({factor for utterance in part.utterances for factor in utterance.metadata}):
                _, classes = np.unique([class_of(u, [factor])[0] for u in part.utterances], return_inverse=True)
                measures[f"factor-information-{factor}"] = analysis.factor_information(probe, classes[utterances])
            columns = {
                (who, metric): own[:, k] for metric, own in measures.items() for k, who in enumerate(self.assessors)
            }
            if split == "dev":  # the probe is fitted, so it keeps off test
                columns["each", "speaker-probe"] = analysis.speaker_named(probe, speakers[windows], utterances)
            for (reference, metric), values in columns.items():
                every_window = np.full(len(speakers), np.nan)
                every_window[windows] = values
                results.add(name, reference, split, "segment", {metric: mean(every_window, speakers)})
        return results

    def ratios(self, name: str, predictions: BySplit) -> Results:
        """7.2.4, on phones that all accept: L_A's log odds that one is right, over how far L_b moves those odds."""
        results = Results()
        for split, kinds in predictions.items():
            part, speakers = self.labelled[split], self.labelled[split].speakers("phone")
            marks = part.phone_errors[:, : len(self.assessors)]
            accepted = part.phone_errors[:, part.references.index("AND1")] == 0
            alone, each = (-logit(kinds[kind].clip(1e-6, 1 - 1e-6)) for kind in ("independent_phone", "phone"))
            moved, thirds = abs(each - alone).mean(axis=1), analysis.proficiency_thirds(marks, speakers)
            for third, level in enumerate(analysis.PROFICIENCIES):
                own = accepted & (thirds == third)
                ratio = rate(alone[:, 0] * own, moved * own, speakers)
                results.add(name, "each", split, "phone", {f"independent-to-bias-{level}": ratio})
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
