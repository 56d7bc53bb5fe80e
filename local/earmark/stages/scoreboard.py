"""Models measured against every reference. Thresholds are chosen on dev, and then applied to each split."""

from collections.abc import Mapping, Sequence
from itertools import permutations, product

import numpy as np
from sklearn.dummy import DummyClassifier

from earmark.acoustic.gop import Thresholds
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS, Split
from earmark.evaluation.metrics import auc, best_threshold, detection, regression, severe_errors
from earmark.evaluation.results import Results
from earmark.stages.labelled import Labelled
from earmark.stages.predictions import Predictions

LEVELS = ("segment", "phone")
_ALPHAS = (0.0, -0.1, 0.05, 0.1, 0.2, 0.4, 0.8)  # of Eq. 2.30; β is searched exactly

ErrorScores = Mapping[Split, Predictions]  # by level, (items, references); higher is worse


class Scoreboard:
    def __init__(self, labelled: Mapping[Split, Labelled], splits: list[Split]) -> None:
        self.labelled, self.splits, self.results = labelled, splits, Results()
        train = labelled["train"]
        self._columns = {name: [column] for column, name in enumerate(train.references)}
        self._columns["all"] = list(range(len(train.assessors)))
        # A reference that rated nothing in train or dev has no model, or no threshold.
        self._tasks = [
            (level, reference)
            for level, reference in product(LEVELS, self._columns)
            if not any(np.isnan(self._truth(split, level, reference)[0]).all() for split in ("train", "dev"))
        ]

    def add_model(self, name: str, predictions: Mapping[Split, Predictions]) -> None:
        self._add_detector(name, [predictions])
        self._add_scores(name, predictions)

    def add_gop(self, name: str, scores: Mapping[Split, np.ndarray]) -> None:
        classes = 1 + max(part.phones.max() for part in self.labelled.values())
        thresholds = Thresholds.fit(scores["train"], self.labelled["train"].phones, classes)

        def excess(split: Split, alpha: float) -> Predictions:
            part = self.labelled[split]
            phone = thresholds.excess(scores[split], part.phones, alpha)
            levels = {"phone": phone, "segment": phone[part.windows.phones()[0]].max(axis=1)}
            return {level: np.broadcast_to(x[:, None], part.errors(level).shape) for level, x in levels.items()}

        candidates = [{split: excess(split, alpha) for split in self.splits} for alpha in _ALPHAS]
        self._add_detector(name, candidates)
        self._add_scores(name, {split: {"phone_quality": scores[split]} for split in self.splits})
        for level, reference in self._tasks:
            if level == "segment":  # the thesis's baseline: the phones' equal error rate, applied to segments
                self._add_decisions(
                    name, *self._tune(candidates, "phone", reference, "eer"), level, reference, "-phone-eer"
                )

    def add_dummies(self) -> None:
        for strategy, (level, reference), split in product(("most_frequent", "stratified"), self._tasks, self.splits):
            (learnt, _), (truth, speakers) = (
                self._truth("train", level, reference),
                self._truth(split, level, reference),
            )
            learnt = learnt[~np.isnan(learnt)]
            guess = DummyClassifier(strategy=strategy, random_state=0).fit(learnt, learnt).predict(truth)
            metrics = detection(truth, guess == 1, speakers) | {"auc": auc(truth, guess)}
            self.results.add(strategy.replace("_", "-"), reference, split, level, metrics)

    def add_assessors(self) -> None:
        """Each assessor as a model of each other one, on the items that both rated."""
        assessors = self.labelled["train"].assessors
        for split, level, (judge, reference) in product(self.splits, LEVELS, permutations(assessors, 2)):
            (truth, speakers), (marks, _) = self._truth(split, level, reference), self._truth(split, level, judge)
            metrics = detection(np.where(np.isnan(marks), np.nan, truth), marks == 1, speakers)
            self.results.add(f"assessor-{judge}", reference, split, level, metrics)
        self.results.add_means("model", [f"assessor-{name}" for name in assessors], "assessors")

    def _add_detector(self, name: str, candidates: Sequence[ErrorScores]) -> None:
        for (level, reference), (criterion, suffix) in product(self._tasks, (("kappa", ""), ("eer", "-eer"))):
            self._add_decisions(name, *self._tune(candidates, level, reference, criterion), level, reference, suffix)

    def _tune(
        self, candidates: Sequence[ErrorScores], level: str, reference: str, criterion: str
    ) -> tuple[ErrorScores, float]:
        truth, _ = self._truth("dev", level, reference)
        tuned = [best_threshold(truth, self._of(scores["dev"][level], reference), criterion) for scores in candidates]
        best = int(np.argmax([merit for _, merit in tuned]))
        return candidates[best], tuned[best][0]

    def _add_decisions(
        self, name: str, scores: ErrorScores, threshold: float, level: str, reference: str, suffix: str
    ) -> None:
        for split in self.splits:
            (truth, speakers), values = self._truth(split, level, reference), self._of(scores[split][level], reference)
            metrics = detection(truth, values > threshold, speakers) | ({} if suffix else {"auc": auc(truth, values)})
            self.results.add(name, reference, split, level, metrics, suffix)

    def _add_scores(self, name: str, predictions: Mapping[Split, Predictions]) -> None:
        """Against the panel's scores. A word's or sentence's plain metric is for its total."""
        kind = "phone_score" if "phone_score" in predictions["dev"] else "phone_quality"
        dev_errors = severe_errors(self.labelled["dev"].panel.phone[:, 0])
        threshold, _ = best_threshold(dev_errors, -predictions["dev"][kind], "f1")
        for split in self.splits:
            part, kinds = self.labelled[split], predictions[split]
            marks, speakers = part.panel.phone[:, 0], part.speakers("phone")
            metrics = regression(marks, kinds[kind], speakers)
            metrics = metrics if kind == "phone_score" else {"pcc": metrics["pcc"]}
            metrics["f1"] = detection(severe_errors(marks), -kinds[kind] > threshold, speakers)["f1"]
            self.results.add(name, "mean", split, "phone", metrics)
            for level, aspects in (("word", WORD_ASPECTS), ("sentence", SENTENCE_ASPECTS)):
                for column, aspect in enumerate(aspects if f"{level}_score" in kinds else ()):
                    marks, predicted = getattr(part.panel, level)[:, column, 0], kinds[f"{level}_score"][:, column]
                    suffix = "" if aspect == "total" else f"-{aspect}"
                    self.results.add(
                        name, "mean", split, level, regression(marks, predicted, part.speakers(level)), suffix
                    )

    def _truth(self, split: Split, level: str, reference: str) -> tuple[np.ndarray, np.ndarray]:
        """The reference's verdicts, and the speaker of each."""
        part = self.labelled[split]
        return self._of(part.errors(level), reference), part.speakers(level).repeat(len(self._columns[reference]))

    def _of(self, by_reference: np.ndarray, reference: str) -> np.ndarray:
        return by_reference[:, self._columns[reference]].ravel()
