"""The crowd-votes study's tables and figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from earmark.comparison.measures import MEASURES
from earmark.comparison.votes.study import PUBLISHED
from earmark.report.figures import BLUE, RED, figure
from earmark.report.summary import Table

_MOST_POINTS = 20_000

Scores = Mapping[str, np.ndarray]  # by scorer, of every character


def tables(results: pd.DataFrame) -> list[Table]:
    published = pd.DataFrame({"model": list(PUBLISHED), "metric": "the paper's", "value": list(PUBLISHED.values())})
    accuracies = ["accuracy", "accuracy-by-pair", "the paper's", "auc"]
    rates = [metric + clips for metric in ("wer", "cer") for clips in ("", "-downvoted", "-others")]
    title = "Detecting a down-vote, split by speaker and by pair (Table 3). `auc` is of the mean score, unclassified."
    return [
        Table.of(title, pd.concat([results, published]), [*PUBLISHED, "scorer"], "metric", accuracies, accuracies),
        Table.of("Word and character error rates (Table 2)", results, ["recogniser"], "metric", rates, ["wer", "cer"]),
    ]


def histograms(scores: Scores) -> Figure:
    """Figure 2. Cross entropy has no upper bound, and is shown up to 2."""
    drawn = figure(2.6)
    panels = drawn.subplots(1, len(scores), sharey=True)
    for panel, (name, values) in zip(panels, scores.items(), strict=True):
        top = 2 if name == "cross-entropy" else 1
        weights = np.full(len(values), 100 / len(values))
        panel.hist(values, np.linspace(0, top, 10 * top + 1), weights=weights, color=BLUE, rwidth=0.9)
        panel.set(title=name, xlabel="score")
    panels[0].set_ylabel("% of characters")
    return drawn


def scatters(scores: Scores) -> Figure:
    """Figure 3. The two scorers agree on the diagonal."""
    drawn, shown = figure(3.3), np.random.default_rng(0).permutation(len(scores["baseline"]))[:_MOST_POINTS]
    for panel, name in zip(drawn.subplots(1, len(MEASURES)), MEASURES, strict=True):
        panel.scatter(scores["baseline"][shown], scores[name][shown], 3, BLUE, alpha=0.25, lw=0, rasterized=True)
        if name != "cross-entropy":
            panel.plot([0, 1], [1, 0], color=RED, linewidth=0.8)
        panel.set(xlabel="baseline", ylabel=name)
    return drawn
