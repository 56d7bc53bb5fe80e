#!/usr/bin/env python3
"""Measure severity, fair scores and speed against planted truths. Prints tables of docs/audit.md.

    utils/benchmarks/audit.py [--work-dir egs/speechocean762] [--runs 100] [severity fair size]

The comparison with Dawid-Skene needs `pip install crowd-kit`.
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from simulation import THRESHOLDS, assign_assessors, mark, simulate_items, true_scores

from earmark.audit import ratings_of
from earmark.audit.design import build_design
from earmark.audit.quality import estimate_quality
from earmark.audit.severity import estimate_severities, find_disagreements, fit_severity

Random = np.random.Generator
Items = Callable[[Random, int, int], pd.DataFrame]  # (random, speakers, items each)

TASTE = 0.3  # logits
SCALES = {"0-2": THRESHOLDS, "binary": (-1.0,), "0-100": tuple(np.linspace(-7, 7, 100))}
AUDIT_COMMAND = "from earmark.cli.audit import audit; audit()"


def real_items(work_dir: Path) -> Items:
    """A corpus's phones with their speakers. Quality is what makes a simulated assessor give the experts' mean."""
    from earmark.corpus.supervisions import read_utterances

    ratings = ratings_of(read_utterances(work_dir / "data" / "valid"))
    items = ratings.groupby(["item", "speaker", "phone", "gender"], as_index=False)["score"].mean()
    quality = np.linspace(logit(0.01), logit(0.99), 200) + np.mean(THRESHOLDS)
    items["quality"] = np.interp(items.pop("score"), sum(expit(quality - cut) for cut in THRESHOLDS), quality)

    def draw(random: Random, speakers: int, items_each: int) -> pd.DataFrame:
        chosen = items[items["speaker"].isin(random.choice(items["speaker"].unique(), speakers, replace=False))]
        return chosen.sample(frac=1, random_state=random).groupby("speaker").head(items_each).reset_index(drop=True)

    return draw


def severities(random: Random, assessors: int) -> np.ndarray:
    severity = random.normal(0, 0.8, assessors)
    return severity - severity.mean()


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def severity(sources: dict[str, Items], runs: int) -> None:
    header("Items", "Scale", "Speakers", "Ratings", "Taste", "Mean correlation", "Lowest", "Coverage")
    cases = [("seeded", scale, 100, 60, 0.0) for scale in SCALES]
    cases += [("seeded", "0-2", 100, 60, TASTE), ("seeded", "0-2", 8, 750, TASTE)]
    cases += [("real", "0-2", 100, 60, TASTE), ("real", "0-2", 250, 100, TASTE)] if "real" in sources else []
    for name, scale, speakers, items_each, taste in cases:
        correlations, covered = [], []
        for random in map(np.random.default_rng, range(runs // 2)):
            truth = severities(random, 20)
            rows = assign_assessors(random, sources[name](random, speakers, items_each), truth, taste=taste)
            design = build_design(mark(random, rows, SCALES[scale]).drop(columns=["phone", "gender"]), name)
            found = estimate_severities(design, find_disagreements(design))
            correlations.append(np.corrcoef(truth, found.value)[0, 1])
            covered.append(abs(found.value - truth) <= found.margin)
        figures = f"{np.mean(correlations):.3f}", f"{min(correlations):.3f}", f"{np.mean(covered):.1%}"
        row(name, scale, speakers, f"{len(rows):,}", taste, *figures)


def fair(sources: dict[str, Items], runs: int) -> None:
    """Root mean squared error against the score that the whole panel of 20 is expected to give."""
    from crowdkit.aggregation import DawidSkene

    header("Items", "Error of", "Raw mean", "Dawid-Skene", "Fair score", "Fair / raw")
    for name, draw in sources.items():
        errors = []
        for random in map(np.random.default_rng, range(max(1, runs // 20))):
            truth, items = severities(random, 20), draw(random, 100, 60)
            table = mark(random, assign_assessors(random, items, truth, matching=10))
            design = build_design(table, name)
            quality = estimate_quality(design, fit_severity(design, find_disagreements(design)))
            votes = table.rename(columns={"item": "task", "assessor": "worker", "score": "label"})
            classes = DawidSkene(n_iter=30).fit_predict_proba(votes[["task", "worker", "label"]])
            estimates = {
                "raw": table.groupby("item")["score"].mean(),
                "dawid-skene": classes @ classes.columns.to_numpy(float),
                "fair": pd.Series(quality.fair, index=design.items["item"]),
            }
            error = pd.DataFrame(estimates).loc[items["item"]].sub(true_scores(items, truth).to_numpy(), axis=0)
            by_speaker = error.groupby(items["speaker"].to_numpy()).mean()
            errors.append([(by_speaker**2).mean(), (error**2).mean()])
        for unit, rmse in zip(["speakers", "items"], np.sqrt(np.mean(errors, axis=0)), strict=True):
            row(name, unit, *(f"{value:.3f}" for value in rmse), f"{rmse[2] / rmse[0]:.2f}")


def size(sources: dict[str, Items], runs: int) -> None:
    """The whole command, from a CSV file to JSON, pages and fair scores, in a process of its own.

    Run it alone: a child's peak memory starts from its parent's.
    """
    header("Ratings", "To an item", "CPU seconds", "Peak memory, MB")
    for speakers, items_each, per_item in [(333, 100, 3), (3334, 100, 3), (250, 40, 100)]:
        random = np.random.default_rng(0)
        items = simulate_items(random, speakers, items_each, phones=39)
        rows = assign_assessors(random, items, severities(random, 100), per_item, TASTE)
        rows.loc[(rows["assessor"] == "r000") & (rows["gender"] == "f"), "impression"] -= 1
        with tempfile.TemporaryDirectory() as folder:
            mark(random, rows).to_csv(path := Path(folder) / "ratings.csv", index=False)
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            command = [sys.executable, "-c", AUDIT_COMMAND, str(path), "--out-dir", f"{folder}/audit"]
            subprocess.run(command, check=True, capture_output=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        row(f"{len(rows):,}", per_item, f"{sum(after[:2]) - sum(before[:2]):.1f}", after.ru_maxrss // 1024)


BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (size, severity, fair)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--work-dir", type=click.Path(exists=True, path_type=Path), help="Also use this recipe's real items.")
@click.option("--runs", default=100, show_default=True)
def main(names: tuple[str, ...], work_dir: Path | None, runs: int) -> None:
    sources: dict[str, Items] = {"seeded": simulate_items}
    if work_dir:
        sources["real"] = real_items(work_dir)
    for name in names or BENCHMARKS:
        BENCHMARKS[name](sources, runs)


if __name__ == "__main__":
    main()
