"""A run's results.tsv as tables. The summary prints the headline ones, and the report shows them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from earmark.corpus.utterance import CONSOLIDATED

FOOTER = (
    "Thresholds were tuned on dev. Intervals are 95%, from a bootstrap over speakers and over any seeds. "
    "MAX, AND0 and AND1 combine the assessors: a phone is an error if most of them say so (MAX), if all do (AND0), "
    "or if any does (AND1). A blank is a figure that is undefined, such as F1 or κ where no one marked an error."
)
_BASELINES = ("most-frequent", "stratified", "gop", "gop-encoder")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str]]]  # each cell is a value, and its interval or ""
    headline: Sequence[str] = ()  # the columns whose intervals a terminal has room for

    @classmethod
    def of(
        cls,
        title: str,
        results: pd.DataFrame,
        models: Sequence[str],
        across: str,
        columns: Sequence[str],
        headline: Sequence[str] = (),
    ) -> Table:
        cells = {(row.model, getattr(row, across)): cell(row.value, row.low, row.high) for row in results.itertuples()}
        models = [model for model in models if any((model, column) in cells for column in columns)]
        columns = [column for column in columns if any((model, column) in cells for model in models)]
        rows = [[(model, ""), *(cells.get((model, column), ("", "")) for column in columns)] for model in models]
        return cls(title, ["", *columns], rows, headline)

    def markdown(self) -> str:
        def text(column: str, value: str, bounds: str) -> str:
            return f"{value} [{bounds}]" if bounds and column in self.headline else value

        rows = [[text(column, *both) for column, both in zip(self.header, row, strict=True)] for row in self.rows]
        return f"{self.title}\n\n{markdown_table([self.header, *rows])}"


def cell(value: float, low: float, high: float) -> tuple[str, str]:
    form = ".3f" if abs(value) < 10 else ".1f" if abs(value) < 1000 else ",.0f"
    return f"{value:{form}}", f"{low:{form}}, {high:{form}}" if low < high else ""


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [[text.ljust(width) for text, width in zip(row, widths, strict=True)] for row in rows]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(results: pd.DataFrame, models: Sequence[str], assessors: Sequence[str], notes: Sequence[str]) -> str:
    """`results` holds one split."""
    tables = [table.markdown() for table in headline_tables(results, models, assessors) if table.rows]
    return "\n\n".join([*tables, "\n".join([*notes, FOOTER])]) + "\n"


def headline_tables(results: pd.DataFrame, models: Sequence[str], assessors: Sequence[str]) -> Iterator[Table]:
    models, references = [*_BASELINES, *models, "assessors"], [*assessors, "all", *CONSOLIDATED, "each"]
    for level in ("segment", "phone"):
        title = f"{level.capitalize()} κ with each reference (`each` is the mean over assessors)"
        yield Table.of(title, _where(results, level=level, metric="kappa"), models, "reference", references, ["each"])
    pooled = _where(results, level="segment", reference="all")
    metrics = ["precision", "recall", "f1", "kappa", "auc", "kappa-eer", "kappa-over-gop"]
    yield Table.of("Segments, all assessors pooled", pooled, models, "metric", metrics, ["kappa-over-gop"])
    title, phones = "Phone scores against the panel's (F1 is for a mean below 0.5)", _where(results, level="phone")
    yield Table.of(title, _where(phones, reference="mean"), models, "metric", ["pcc", "mse", "f1"], ["pcc"])
    if not _where(phones, metric="diagnosis-accuracy").empty:
        title, pooled = "The verdicts on phones, and the naming of what was said", _where(phones, reference="all")
        metrics = ["precision-verdict", "recall-verdict", "f1-verdict", "diagnosis-accuracy"]
        yield Table.of(title, pooled, models, "metric", metrics, metrics[2:])
    metrics = [f"pcc-{aspect}" for aspect in ("accuracy", "stress", "fluency", "prosody")] + ["pcc"]
    for level in ("word", "sentence"):
        title = f"{level.capitalize()} scores against the panel's (`pcc` is for the total)"
        yield Table.of(title, _where(results, level=level, reference="mean"), models, "metric", metrics, ["pcc"])


def pooling_table(results: pd.DataFrame, models: Sequence[str]) -> Table:
    title = "Mean segment κ: by the model's own pooling, and with each segment as bad as its worst phone"
    each = _where(results, level="segment", reference="each")
    return Table.of(title, each, ["gop", "gop-encoder", *models], "metric", ["kappa", "kappa-pooled"])


def label_tables(results: pd.DataFrame, split: str, assessors: Sequence[str]) -> Iterator[Table]:
    """`results` holds every split."""
    references, judges = [*assessors, *CONSOLIDATED], [f"assessor-{name}" for name in assessors]
    rates = _where(results, metric="error-rate")
    rates = rates.assign(model=rates.level + "s, " + rates.split)
    yield Table.of("Each reference's error rate (Table 3.3)", rates, sorted(set(rates.model)), "reference", references)
    for metric, title in (("accuracy", "Agreement on phones (Table 3.1)"), ("kappa", "κ on phones")):
        yield Table.of(
            title, _where(results, split=split, level="phone", metric=metric), judges, "reference", references
        )


def factor_tables(results: pd.DataFrame, models: Sequence[str], assessors: Sequence[str]) -> Iterator[Table]:
    for metric, title in (
        ("kappa-over-no-factors", "Gain in segment κ over the same model with no factor"),
        ("mcnemar-p", "McNemar's p for the first seed. Segments overlap, so it is far too eager; trust the intervals."),
    ):
        rows = _where(results, level="segment", metric=metric)
        yield Table.of(title, rows, models, "reference", [*assessors, *CONSOLIDATED, "each"])


def bias_tables(results: pd.DataFrame, models: Sequence[str], assessors: Sequence[str]) -> Iterator[Table]:
    results = _where(results, level="segment")
    title, alone = "κ of L_A alone (Table 5.4)", [f"{model}-independent" for model in models]
    yield Table.of(title, _where(results, metric="kappa"), alone, "reference", [*assessors, *CONSOLIDATED])
    title = "L_b's contribution, in percent; L_A gives the rest (Eq. 5.9)"
    yield Table.of(title, _where(results, metric="bias-contribution"), models, "reference", [*assessors, "each"])
    each = _where(results, reference="each")
    title = "L_b against L_A: KL and mean information per output in bits, the CLUB bound in nats (Tables 6.7, 6.11)"
    metrics = ["cosine", "abs-cosine", "kl", "club", "club-log-likelihood", "information", "parameters"]
    yield Table.of(title, each, models, "metric", metrics)
    metrics = ["assessor-club", "assessor-club-log-likelihood", "assessor-information"]
    metrics += sorted({metric for metric in each.metric if metric.startswith("factor-information-")})
    title = "L_b against the assessor's tag (Table 6.12), and the bits that it shares with each speaker factor (7.2.2)"
    yield Table.of(title, each, models, "metric", metrics)


def speaker_tables(results: pd.DataFrame, split: str, models: Sequence[str]) -> Iterator[Table]:
    """`results` holds every split."""
    title = "How often a linear probe names a dev speaker from half a second's encoding (7.2.2)"
    yield Table.of(title, _where(results, split="dev"), models, "metric", ["speaker-probe"])
    title = "L_A's log odds over L_b's change to them, on phones that all accept, by the speaker's proficiency (7.2.4)"
    metrics = [f"independent-to-bias-{level}" for level in ("low", "middle", "high")]
    yield Table.of(title, _where(results, split=split), models, "metric", metrics)


def wrong_tag_table(results: pd.DataFrame, model: str, assessors: Sequence[str]) -> Table:
    title, tagged = "Segment F1 with each assessor, given each tag (Table 5.2)", [f"{model}-as-{a}" for a in assessors]
    return Table.of(title, _where(results, level="segment", metric="f1"), tagged, "reference", assessors)


def _where(results: pd.DataFrame, **values: str) -> pd.DataFrame:
    return results[(results[list(values)] == list(values.values())).all(axis=1)]
