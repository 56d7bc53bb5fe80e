"""A table's other columns, as groups of ratings to compare."""

from contextlib import suppress

import numpy as np
import pandas as pd

from earmark.corpus.tables import NO_VALUE, to_dates, to_numbers
from earmark.errors import InputError

TIME_COLUMNS = ("date", "order")
EARLIER, LATER = "earlier", "later"
MAX_UNBINNED_NUMBERS = 10
NUMBER_BINS = 4
MAX_SLIPS = 0.02  # the share of items whose rows may disagree about them, before the column is about something else


def factors_of(
    table: pd.DataFrame, item: np.ndarray, assessor: np.ndarray, source: str, notes: list[str]
) -> dict[str, pd.Categorical]:
    """Only when a rating was made may differ between an item's assessors. Anything else that does is about them."""
    factors, varying = {}, []
    for name in sorted(table):
        if name in TIME_COLUMNS:
            factors[name] = _halves((to_dates if name == "date" else to_numbers)(table[name], source), assessor)
            continue
        levels = _levels(table[name], source)
        if name != "batch":
            known = (
                pd.Series(np.where(levels.codes < 0, np.nan, levels.codes)).groupby(item).agg(["min", "max", "count"])
            )
            disputed = known["min"] < known["max"]
            if disputed.sum() > MAX_SLIPS * (known["count"] > 1).sum():
                varying.append(name)
                continue
            if disputed.any():
                line = table.index[disputed.to_numpy()[item]].min()
                notes.append(
                    f"Items whose rows disagree on {name} are not tested by it: {disputed.sum():,}, as on line {line}."
                )
            codes = known["min"].mask(disputed).fillna(-1).to_numpy(int)[item]
            levels = pd.Categorical.from_codes(codes, levels.categories)
        if len(levels.categories) > 1:
            factors[name] = levels
    if varying:
        notes.append(
            f"These columns differ between the assessors of one item, so are not tested: {', '.join(varying)}."
        )
    return factors


def _halves(times: pd.Series, assessor: np.ndarray) -> pd.Categorical:
    position = times.reset_index(drop=True).groupby(assessor).rank()
    is_later = position > position.groupby(assessor).transform("mean")
    return pd.Categorical.from_codes(np.where(position.isna(), -1, is_later), [EARLIER, LATER])


def _levels(column: pd.Series, source: str) -> pd.Categorical:
    """Many numbers become ranges. Names that differ only in letter case are one, spelt as most rows have it."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if column.name != "batch" and len(counts) > MAX_UNBINNED_NUMBERS:
        with suppress(InputError):  # not numbers, so names
            numbers = to_numbers(column, source).reset_index(drop=True)
            edges = numbers.quantile(np.arange(1, NUMBER_BINS) / NUMBER_BINS, interpolation="lower").unique()
            bins = pd.Series(np.searchsorted(edges, numbers)).mask(numbers.isna())
            ranges = numbers.groupby(bins).agg(["min", "max"]).itertuples()
            return pd.Categorical(bins.map({k: f"{a:g}" if a == b else f"{a:g} to {b:g}" for k, a, b in ranges}))
    usual: dict[str, str] = {}
    fold = str if column.name == "phone" else str.lower  # phone sets such as SAMPA tell sounds apart by case
    spelt = {
        name: usual.setdefault(fold(name), name) for name in counts.index if name.lower() not in NO_VALUE - {"none"}
    }
    return pd.Categorical(column.map(spelt))
