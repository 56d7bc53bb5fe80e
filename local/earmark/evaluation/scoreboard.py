"""Models measured against every reference. Thresholds are chosen on dev, and then applied to each split."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.dummy import DummyClassifier

from earmark.alignment.gop import GopThresholds
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS, Split
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.metrics import auc, best_threshold, detection, mean, regression, severe_errors
from earmark.evaluation.predictions import Predictions, read_predictions
from earmark.evaluation.results import Results

LEVELS = ("segment", "phone")
_ALPHAS = (0.0, -0.1, 0.05, 0.1, 0.2, 0.4, 0.8)  # of Eq. 2.30; β is searched exactly

BySplit = Mapping[Split, Predictions]  # error scores are by level, (items, references), and higher is worse


class Scoreboard:
    def __init__(self, labelled: Mapping[Split, Labelled], splits: list[Split]) -> None:
        self.labelled, self.splits, self.assessors = labelled, splits, labelled["train"].assessors
        self._columns = {name: [column] for column, name in enumerate(labelled["train"].references)}
        self._columns["all"] = list(range(len(self.assessors)))
        # A reference that rated nothing in train or dev has no model, or no threshold.
        self._tasks = [
            (level, reference)
            for level, reference in product(LEVELS, self._columns)
            if not any(np.isnan(self._truth(split, level, reference)[0]).all() for split in ("train", "dev"))
        ]

    def read(self, folder: Path) -> BySplit:
        return {split: read_predictions(folder, split) for split in self.splits}

    def model(self, name: str, predictions: BySplit) -> Results:
        results = self._detector(name, [predictions]) | self.scores(name, predictions)
        if "flagged" in predictions["dev"]:
            results |= self._verdicts(name, predictions)
        return results

    def gop(self, name: str, scores: Mapping[Split, np.ndarray]) -> Results:
        classes = 1 + max(part.phones.max() for part in self.labelled.values())
        thresholds = GopThresholds.fit(scores["train"], self.labelled["train"].phones, classes)

        def excess(split: Split, alpha: float) -> Predictions:
            part = self.labelled[split]
            phone = thresholds.excess(scores[split], part.phones, alpha)
            return {"phone": phone[:, None], "segment": part.windows.worst(phone)[:, None]}

        candidates = [{split: excess(split, alpha) for split in self.splits} for alpha in _ALPHAS]
        results = self._detector(name, candidates)
        results |= self.scores(name, {split: {"phone_quality": scores[split]} for split in self.splits})
        for level, reference in self._tasks:
            if level == "segment":  # the thesis's baseline: the phones' equal error rate, applied to segments
                tuned = self._tune(candidates, "phone", reference, "eer")
                results |= self._decisions(name, *tuned, level, reference, "-phone-eer")
        return results

    def dummies(self) -> Results:
        results = Results()
        for strategy, (level, reference), split in product(("most_frequent", "stratified"), self._tasks, self.splits):
            learnt, (truth, speakers) = self._truth("train", level, reference)[0], self._truth(split, level, reference)
            learnt = learnt[~np.isnan(learnt)]
            guess = DummyClassifier(strategy=strategy, random_state=0).fit(learnt, learnt).predict(truth)
            metrics = detection(truth, guess == 1, speakers) | {"auc": auc(truth, guess)}
            results.add(strategy.replace("_", "-"), reference, split, level, metrics)
        return results

    def labels(self) -> Results:
        """Each reference's error rate (Table 3.3), and each assessor as a model of every other reference."""
        results, references = Results(), self.labelled["train"].references
        for split, level, reference in product(self.labelled, LEVELS, references):
            truth, speakers = self._truth(split, level, reference)
            results.add("labels", reference, split, level, {"error-rate": mean(truth, speakers)})
            for judge in (name for name in self.assessors if name != reference and split in self.splits):
                marks, _ = self._truth(split, level, judge)
                metrics = detection(np.where(np.isnan(marks), np.nan, truth), marks == 1, speakers)
                results.add(f"assessor-{judge}", reference, split, level, metrics)
        results.add_means("model", [f"assessor-{name}" for name in self.assessors], "assessors")
        return results

    def scores(self, name: str, predictions: BySplit) -> Results:
        """Against the panel's scores, and each assessor's of words and sentences. A plain metric is the total's."""
        results, kind = Results(), "phone_score" if "phone_score" in predictions["dev"] else "phone_quality"
        dev_errors = severe_errors(self.labelled["dev"].panel.phone[:, 0])
        threshold, _ = best_threshold(dev_errors, -predictions["dev"][kind], "f1")
        for split in self.splits:
            part, kinds = self.labelled[split], predictions[split]
            marks, speakers = part.panel.phone[:, 0], part.speakers("phone")
            metrics = regression(marks, kinds[kind], speakers)
            metrics = metrics if kind == "phone_score" else {"pcc": metrics["pcc"]}
            metrics["f1"] = detection(severe_errors(marks), -kinds[kind] > threshold, speakers)["f1"]
            results.add(name, "mean", split, "phone", metrics)
            for level, aspects in (("word", WORD_ASPECTS), ("sentence", SENTENCE_ASPECTS)):
                for column, aspect in enumerate(aspects if f"{level}_score" in kinds else ()):
                    marks = np.hstack([getattr(scores, level)[:, column] for scores in (part.panel, part.each)])
                    for reference, own in zip(["mean", *self.assessors], marks.T, strict=True):
                        metrics = regression(own, kinds[f"{level}_score"][:, column], part.speakers(level))
                        results.add(name, reference, split, level, metrics, "" if aspect == "total" else f"-{aspect}")
        return results

    def _detector(self, name: str, candidates: Sequence[BySplit]) -> Results:
        results = Results()
        for (level, reference), (criterion, suffix) in product(self._tasks, (("kappa", ""), ("eer", "-eer"))):
            tuned = self._tune(candidates, level, reference, criterion)
            results |= self._decisions(name, *tuned, level, reference, suffix, ranked=not suffix)
        return results

    def _tune(self, candidates: Sequence[BySplit], level: str, reference: str, criterion: str) -> tuple[BySplit, float]:
        truth, _ = self._truth("dev", level, reference)
        tuned = [best_threshold(truth, self._of(scores["dev"][level], reference), criterion) for scores in candidates]
        best = int(np.argmax([merit for _, merit in tuned]))
        return candidates[best], tuned[best][0]

    def _decisions(
        self,
        name: str,
        scores: BySplit,
        threshold: float,
        level: str,
        reference: str,
        suffix: str = "",
        ranked: bool = False,
    ) -> Results:
        results = Results()
        for split in self.splits:
            (truth, speakers), values = self._truth(split, level, reference), self._of(scores[split][level], reference)
            metrics = detection(truth, values > threshold, speakers) | ({"auc": auc(truth, values)} if ranked else {})
            results.add(name, reference, split, level, metrics, suffix)
        return results

    def _verdicts(self, name: str, predictions: BySplit) -> Results:
        """The flags that users see; and, of the errors caught, how often the phone that was said is named rightly."""
        results = Results()
        for split, reference in product(self.splits, (name for level, name in self._tasks if level == "phone")):
            (truth, speakers), kinds = self._truth(split, "phone", reference), predictions[split]
            flagged = self._of(kinds["flagged"][:, None], reference) > 0
            told, heard = (self._of(x[:, None], reference) for x in (self.labelled[split].heard, kinds["heard"]))
            results.add(name, reference, split, "phone", detection(truth, flagged, speakers), "-verdict")
            named = np.where((truth == 1) & flagged & ~np.isnan(told), told == heard, np.nan)
            results.add(name, reference, split, "phone", {"diagnosis-accuracy": mean(named, speakers)})
        return results

    def _truth(self, split: Split, level: str, reference: str) -> tuple[np.ndarray, np.ndarray]:
        """The reference's verdicts, and the speaker of each."""
        part, columns = self.labelled[split], self._columns[reference]
        return part.errors(level)[:, columns].ravel(), part.speakers(level).repeat(len(columns))

    def _of(self, scores: np.ndarray, reference: str) -> np.ndarray:
        """A model that did not learn a reference answers for it with its mean over the assessors."""
        columns = self._columns[reference]
        if max(columns) < scores.shape[1]:
            return scores[:, columns].ravel()
        return scores[:, : len(self.assessors)].mean(axis=1).repeat(len(columns))
