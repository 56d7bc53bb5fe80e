"""The thesis's figures and maps, from a run's models. Those that take `out` also write their numbers there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.asim import plots
from earmark.asim.analysis import by_output
from earmark.asim.factors import class_of
from earmark.asim.outputs import OUTPUT_LAYERS
from earmark.asim.variants import Run
from earmark.corpus.phones import PhoneSet
from earmark.corpus.tables import read_own_table, write_table
from earmark.corpus.utterance import Split
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.metrics import best_threshold, detection
from earmark.evaluation.predictions import HISTORY, read_logits, read_predictions
from earmark.report import summary
from earmark.report.sections import Picture
from earmark.report.summary import Table


def claims_table(path: Path) -> Table:
    rows = [
        [(row.claim, ""), (row.test, ""), summary.cell(row.value, row.low, row.high), (row.verdict, "")]
        for row in read_own_table(path).itertuples()
    ]
    return Table("", ["claim", "test", "value", "verdict"], rows)


def training_curves(seeds: Sequence[Run], models: Path) -> Picture:
    histories = [read_own_table(models / run.folder / HISTORY) for run in seeds]
    history = pd.concat(own.assign(network=f"{seed} " + own.network) for seed, own in enumerate(histories))
    return Picture("Training: a line for each seed and network, measured on dev", plots.training_curves(history))


def logits(
    run: Run, split: Split, assessors: list[str], phones: PhoneSet, models: Path, out: Path
) -> Iterator[Picture]:
    if run.asim and run.asim.has_bias_network:
        outputs = by_output(read_logits(models / run.folder, split), assessors)
        outputs.index = pd.Index(OUTPUT_LAYERS[run.asim.output].names(phones.names[1:]), name="output")
        write_table(out / "outputs" / f"{run.model}.tsv", outputs.round(4).reset_index())
        caption = "Each output's logits (Figure 5.11), and L_b's mutual information (Tables 6.13 to 6.15)"
        yield Picture(caption, plots.logits_by_output(outputs))


def _by_phone(truth: np.ndarray, flagged: np.ndarray, numbers: np.ndarray, phones: PhoneSet) -> pd.DataFrame:
    """A row of metrics for each phone, from (items, columns) verdicts."""
    rows = {}
    for number in np.unique(numbers):
        own, guessed = truth[numbers == number].ravel(), flagged[numbers == number].ravel()
        metrics = detection(own, guessed, np.zeros(len(own), int))
        rows[phones.names[number]] = {name: estimate[0] for name, estimate in metrics.items()}
    return pd.DataFrame(rows).T


def f1_by_phone(
    labelled: Mapping[Split, Labelled], split: Split, trained: Sequence[Run], phones: PhoneSet, models: Path, out: Path
) -> Iterator[Picture]:
    part, rows = labelled[split], {}
    assessors = slice(len(part.assessors))
    for run in trained if part.assessors else ():
        dev, scores = (read_predictions(models / run.folder, name)["phone"][:, assessors] for name in ("dev", split))
        threshold, _ = best_threshold(labelled["dev"].phone_errors[:, assessors].ravel(), dev.ravel(), "kappa")
        rows[run.model] = _by_phone(part.phone_errors[:, assessors], scores > threshold, part.phones, phones).f1
    if not (frame := pd.DataFrame(rows).dropna(how="all")).empty:
        write_table(out / "f1_by_phone.tsv", frame.round(4).reset_index(names="phone"))
        yield Picture("F1 on each phone, with all assessors pooled (Figure 6.6)", plots.heat_map(frame.T, "F1"))


def agreement_by_phone(part: Labelled, phones: PhoneSet, out: Path) -> Iterator[Picture]:
    pairs = {}
    for first, second in combinations(range(len(part.assessors)), 2):
        truth, marks = part.phone_errors[:, first], part.phone_errors[:, second]
        if not np.isnan(truth + marks).all():
            pair = f"{part.assessors[first]} with {part.assessors[second]}"
            pairs[pair] = _by_phone(np.where(np.isnan(marks), np.nan, truth), marks == 1, part.phones, phones)
    if pairs:
        frame = pd.concat(pairs, names=["pair", "phone"])[["accuracy", "kappa"]].rename(
            columns={"accuracy": "agreement"}
        )
        write_table(out / "agreement_by_phone.tsv", frame.round(4).reset_index())
        means = frame.groupby("phone").mean().T
        yield Picture("Agreement and κ on each phone, as the mean over pairs (Table 5.7)", plots.heat_map(means, ""))


def factor_classes(train: Labelled, finished: Sequence[Run]) -> Iterator[Picture]:
    speakers = {utterance.speaker: utterance for utterance in train.utterances}.values()
    counts = {}
    for factors in dict.fromkeys(run.asim.factors for run in finished if run.asim and run.asim.factors):
        classes = pd.Series([" ".join(class_of(utterance, factors)) for utterance in speakers])
        counts[".".join(factors)] = classes.value_counts().sort_index(key=lambda names: names.str.zfill(8))
    if counts:
        yield Picture("The classes of each factor (Figures 4.1, 4.2)", plots.class_counts(counts))
