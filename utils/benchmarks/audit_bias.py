#!/usr/bin/env python3
"""Measure the audit's test of bias on assessors who do not follow its models. Prints tables for docs/audit.md.

utils/benchmarks/audit_bias.py [--corpus speechocean762] [--runs 100] [panels hard halo experts]
"""

import runpy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from simulation import PANELS, criteria_panel, unruly_panel

from earmark.audit import ratings_of
from earmark.audit.bias import FALSE_DISCOVERY_RATE, estimate_biases
from earmark.audit.columns import Columns
from earmark.audit.design import build_design
from earmark.audit.halo import estimate_halo
from earmark.audit.table import read_ratings
from earmark.report.summary import markdown_table

Random = np.random.Generator
ROOT = Path(__file__).resolve().parents[2]
Cell = tuple[str, str, str]  # assessor, factor, level


def findings(ratings: pd.DataFrame) -> dict[Cell, float]:
    """With their points. This is the audit without the parts that findings do not depend on."""
    design = build_design(ratings, "simulation")
    cells = estimate_biases(design)
    found = cells.loc[cells["p_adjusted"] <= FALSE_DISCOVERY_RATE, "points"]
    return {(design.names[j], name, design.factors[name].categories[k]): x for (name, j, k), x in found.items()}


def seeded(runs: int) -> Iterator[tuple[int, Random]]:
    return ((run, np.random.default_rng(1000 + run)) for run in range(runs))


def planted(draw: Callable[[int, Random], tuple[pd.DataFrame, Cell]], runs: int) -> list[str]:
    """How often the harsh cell is found to be harsh, and how often anyone else is blamed."""
    hits, blamed = 0, 0
    for run, random in seeded(runs):
        ratings, cell = draw(run, random)
        found = findings(ratings)
        hits, blamed = hits + (found.get(cell, 0) > 0), blamed + any(other[0] != cell[0] for other in found)
    return [f"{hits} of {runs}", f"{blamed} of {runs}"]


def simulated(runs: int, **design: Any) -> None:
    rows = []
    for kind in PANELS:
        panel: Callable[..., pd.DataFrame] = partial(unruly_panel, kind=kind, **design)

        def draw(run: int, random: Random, panel: Callable[..., pd.DataFrame] = panel) -> tuple[pd.DataFrame, Cell]:
            bias = "gender", "fm"[run % 2]
            return panel(random, bias=bias), ("r000", *bias)

        alarms = sum(bool(findings(panel(random))) for _, random in seeded(2 * runs))
        rows.append([kind, f"{alarms} of {2 * runs}", *planted(draw, runs)])
    print(
        markdown_table([["Assessors", "Any finding, with no bias", "Bias found", "A colleague blamed too"], *rows]),
        end="\n\n",
        flush=True,
    )


def panels(corpus: Path | None, runs: int) -> None:
    simulated(runs)


def hard(corpus: Path | None, runs: int) -> None:
    """Double marking of one item a candidate, with the genders a whole standard deviation apart."""
    simulated(runs // 2, speakers=2500, items_each=1, per_item=2, gap=1)


def halo(corpus: Path | None, runs: int) -> None:
    rows = []
    for share in (0, 0.3, 0.7):
        counts = np.zeros(3, int)
        for _, random in seeded(runs):
            ratings = read_ratings(criteria_panel(random, share), "simulation", Columns(), None)
            named = {name for name, own in estimate_halo(ratings.criteria).items() if own.p_adjusted <= 0.05}
            counts += "r000" in named, bool(named - {"r000"}), bool(findings(ratings.overall))
        rows.append([str(share), *(f"{count} of {runs}" for count in counts)])
    print(
        markdown_table([["Halo", "Reported for that assessor", "For anyone else", "Any finding of bias"], *rows]),
        end="\n\n",
        flush=True,
    )


def experts(corpus: Path | None, runs: int) -> None:
    """Real marks, with the speakers dealt at random into two groups or four."""
    if not corpus:
        raise click.UsageError("The experts' marks need --corpus.")
    utterances = list(runpy.run_path(str(ROOT / "egs/speechocean762/prepare.py"))["read"](corpus))
    totals = [(u.id, u.speaker, name, own.sentence["total"]) for u in utterances for name, own in u.ratings.items()]
    columns = ["item", "speaker", "assessor", "score"]
    rows = []
    for level, marks, count in (
        ("sentences", pd.DataFrame(totals, columns=columns), runs),
        ("phones", ratings_of(utterances)[columns], runs // 5),
    ):

        def grouped(run: int, random: Random, marks: pd.DataFrame = marks) -> pd.DataFrame:
            speaker, speakers = pd.factorize(marks["speaker"])
            return marks.assign(group=random.choice(list("ab" if run % 2 else "abcd"), len(speakers))[speaker])

        def lowered(run: int, random: Random) -> tuple[pd.DataFrame, Cell]:
            ratings, expert = grouped(run, random), f"a{run % 5 + 1}"
            drop = np.floor(ratings["score"].std() / 2 + random.random(len(ratings)))
            inside = ratings["assessor"].eq(expert) & ratings["group"].eq("a")
            return ratings.assign(score=(ratings["score"] - drop * inside).clip(lower=0)), (expert, "group", "a")

        alarms = sum(bool(findings(grouped(*run))) for run in seeded(2 * count))
        rows.append([level, f"{len(marks):,}", f"{alarms} of {2 * count}", *planted(lowered, count // 2)])
    print(
        markdown_table(
            [["Marks", "Ratings", "Any finding, as marked", "Found, once lowered", "A colleague blamed too"], *rows]
        ),
        end="\n\n",
        flush=True,
    )


BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (panels, hard, halo, experts)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), help="The unpacked speechocean762.")
@click.option("--runs", default=100, show_default=True)
def main(names: tuple[str, ...], corpus: Path | None, runs: int) -> None:
    for name in names or BENCHMARKS:
        BENCHMARKS[name](corpus, runs)


if __name__ == "__main__":
    main()
