"""results.tsv as a few Markdown tables, which also read well in a terminal."""

from collections.abc import Sequence

import pandas as pd

from earmark.corpus.references import CONSOLIDATED


def summary(results: pd.DataFrame, assessors: Sequence[str], notes: Sequence[str]) -> str:
    """`results` holds one split."""
    results = results[~results.model.str.startswith("assessor-")]
    references = [*assessors, "all", *CONSOLIDATED, "each"]
    parts = []
    for level in ("segment", "phone"):
        kappas = results[(results.level == level) & (results.metric == "kappa")]
        table = _table(kappas, "reference", references, with_interval=["each"])
        parts.append((f"{level.capitalize()} κ with each reference (`each` is the mean over assessors)", table))
    pooled = results[(results.level == "segment") & (results.reference == "all")]
    metrics = ["precision", "recall", "f1", "kappa", "auc", "kappa-eer", "kappa-over-gop"]
    parts.append(("Segments, all assessors pooled", _table(pooled, "metric", metrics, ["kappa-over-gop"])))
    panel = results[results.reference == "mean"]
    phones = _table(panel[panel.level == "phone"], "metric", ["pcc", "mse", "f1"], ["pcc"])
    parts.append(("Phone scores against the panel's (F1 is for a mean below 0.5)", phones))
    longer = panel[(panel.level != "phone") & panel.metric.str.startswith("pcc")]
    longer = longer.assign(model=longer.model + ", " + longer.level, aspect=longer.metric.str[4:].replace("", "total"))
    aspects = ["accuracy", "stress", "fluency", "prosody", "total"]
    parts.append(("Word and sentence PCC with the panel", _table(longer, "aspect", aspects, ["total"])))
    footer = "Thresholds were tuned on dev. Brackets are 95% intervals from a bootstrap over speakers."
    return (
        "\n\n".join([*(f"{title}\n\n{table}" for title, table in parts if table), "\n".join([*notes, footer])]) + "\n"
    )


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [[cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _table(results: pd.DataFrame, across: str, columns: Sequence[str], with_interval: Sequence[str]) -> str:
    cells: dict[str, dict[str, str]] = {}
    for row in results.itertuples():
        column = getattr(row, across)
        bounds = f" [{row.low:.3f}, {row.high:.3f}]" if column in with_interval and pd.notna(row.low) else ""
        cells.setdefault(row.model, {})[column] = f"{row.value:.3f}{bounds}"
    rows = [[model, *(values.get(column, "") for column in columns)] for model, values in cells.items()]
    return markdown_table([["model", *columns], *rows]) if rows else ""
