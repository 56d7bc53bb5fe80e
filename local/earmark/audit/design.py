"""Who rated what: a table of ratings, checked and turned into integer codes."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from earmark.corpus.tables import to_dates, to_numbers
from earmark.errors import InputError

REQUIRED = ("item", "assessor", "score")
TIME_COLUMNS = ("date", "order")
EARLIER, LATER = "earlier", "later"
MAX_RATINGS = 5_000_000
MAX_ASSESSORS = 2_000
MAX_STEPS = 41  # finer scales are grouped by quantile
MAX_UNBINNED_NUMBERS = 10
NUMBER_BINS = 4


@dataclass(frozen=True)
class Design:
    """Arrays hold one entry per rating, sorted by cluster, item and assessor, unless they say otherwise."""

    names: list[str]  # [assessor]
    items: pd.DataFrame  # [item]: the columns item and speaker, as the user wrote them
    assessor: np.ndarray
    item: np.ndarray
    cluster: np.ndarray  # the speaker, or the item where the speaker is unknown
    score: np.ndarray
    step: np.ndarray  # the score's position on the scale, from 0
    factors: dict[str, pd.Categorical]
    constant: np.ndarray  # [assessor]: gives only one score, which says nothing about the items
    group: np.ndarray  # [assessor]: assessors linked by shared items; -1 for one who cannot be compared
    notes: list[str]

    @property
    def comparable(self) -> np.ndarray:
        return self.group[self.assessor] >= 0

    def by_item_and_assessor(self, values: np.ndarray) -> sparse.csr_array:
        shape = len(self.items), len(self.names)
        return sparse.csr_array((values.astype(float), (self.item, self.assessor)), shape=shape)

    def others_mean(self, values: np.ndarray, counted: np.ndarray | bool = True) -> np.ndarray:
        """For each rating, the mean of `values` over the item's other `counted` ratings; NaN if there are none."""
        weight = np.ones(len(values)) * counted
        total, others = (np.bincount(self.item, x)[self.item] - x for x in (weight * values, weight))
        return total / np.where(others, others, np.nan)


def build_design(ratings: pd.DataFrame, source: str) -> Design:
    notes: list[str] = []
    table = _scored_rows(ratings, source, notes)
    table = _with_speakers(table, notes)
    table = _without_repeats(table, notes).sort_values(["speaker", "item", "assessor"])

    assessor, names = pd.factorize(table["assessor"], sort=True)
    if len(names) > MAX_ASSESSORS:
        raise InputError(f"{source} has {len(names):,} assessors; the limit is {MAX_ASSESSORS:,}. Audit it in parts.")
    if names.str.casefold().has_duplicates:
        notes.append("Some assessors' names differ only in letter case. They are taken to be different people.")
    starts_item = ~table.duplicated(["speaker", "item"]).to_numpy()
    item = starts_item.cumsum() - 1
    starts_cluster = ~table["speaker"].duplicated().to_numpy() | (starts_item & table["speaker"].eq("").to_numpy())
    if starts_cluster.sum() == 1 < starts_item.sum():
        notes.append("There is one speaker, so the intervals hold for that speaker alone.")
        starts_cluster = starts_item
    constant = table["score"].groupby(assessor).nunique().to_numpy() == 1
    score = table["score"].to_numpy()
    return Design(
        names=list(names),
        items=table.loc[starts_item, ["item", "speaker"]].reset_index(drop=True),
        assessor=assessor,
        item=item,
        cluster=starts_cluster.cumsum() - 1,
        score=score,
        step=_steps(score),
        factors={name: _levels(table, name, source) for name in sorted(set(table) - {*REQUIRED, "speaker"})},
        constant=constant,
        group=_linked_groups(item, assessor, constant),
        notes=notes,
    )


def _scored_rows(ratings: pd.DataFrame, source: str, notes: list[str]) -> pd.DataFrame:
    if missing := [name for name in REQUIRED if name not in ratings]:
        raise InputError(f"{source} has no column named {', '.join(missing)}. It needs {', '.join(REQUIRED)}.")
    if len(ratings) > MAX_RATINGS:
        raise InputError(f"{source} has {len(ratings):,} ratings; the limit is {MAX_RATINGS:,}. Audit it in parts.")
    table = (ratings if ratings.index.is_unique else ratings.reset_index(drop=True)).astype("string").fillna("")
    table["score"] = to_numbers(table["score"], source)
    unscored = table["score"].isna()
    if unscored.all():
        raise InputError(f"{source} holds no scores. It needs one row for each rating, with a number under score.")
    if unscored.any():
        notes.append(f"Rows with no score are left out: {unscored.sum():,}, the first on line {unscored.idxmax()}.")
    table = table[~unscored]
    for name in ("item", "assessor"):
        if (empty := table[name] == "").any():
            raise InputError(f"{source}, line {empty.idxmax()}: a score has no {name}. Fill it in, or remove the row.")
    return table


def _with_speakers(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if "speaker" not in table or table["speaker"].eq("").all():
        notes.append("No speakers are named, so items count as independent. If they are not, add a speaker column.")
        return table.assign(speaker="")
    named = table.loc[table["speaker"] != "", ["item", "speaker"]].drop_duplicates()
    if named["item"].duplicated().any():
        notes.append("Some item names occur with several speakers. Each speaker's is taken to be a separate item.")
    speaker_of = named.drop_duplicates("item", keep=False).set_index("item")["speaker"]
    speaker = table["speaker"].mask(table["speaker"] == "", table["item"].map(speaker_of)).fillna("")
    if unknown := speaker.eq("").sum():
        notes.append(f"Ratings with no speaker: {unknown:,}. Each of their items counts as a speaker of its own.")
    return table.assign(speaker=speaker)


def _without_repeats(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    key = ["speaker", "item", "assessor"]
    repeated = table.duplicated(key)
    if repeated.any():
        same = table["score"] == table.groupby(key)["score"].transform("first")
        notes.append(
            f"Repeated ratings of an item by the same assessor are left out: {repeated.sum():,}, the first on line "
            f"{repeated.idxmax()}. The earliest row is used; {same[repeated].mean():.0%} of the repeats agree with it."
        )
    return table[~repeated]


def _steps(score: np.ndarray) -> np.ndarray:
    values = np.unique(score)
    if len(values) > MAX_STEPS:
        values = np.unique(np.quantile(score, np.linspace(0, 1, MAX_STEPS + 1), method="lower"))
    return np.searchsorted(values, score)


def _levels(table: pd.DataFrame, name: str, source: str) -> pd.Categorical:
    """A column as groups to compare. Times become each assessor's two halves, and many numbers become ranges."""
    column = table[name]
    if name in TIME_COLUMNS:
        times = (to_dates if name == "date" else to_numbers)(column, source)
        position = times.groupby(table["assessor"]).rank()
        is_later = position > position.groupby(table["assessor"]).transform("mean")
        return pd.Categorical(is_later.map({False: EARLIER, True: LATER}).mask(times.isna()), [EARLIER, LATER])
    if name != "batch" and column.nunique() > MAX_UNBINNED_NUMBERS:
        with suppress(InputError):  # not numbers, so names
            numbers = to_numbers(column, source)
            edges = numbers.quantile(np.arange(1, NUMBER_BINS) / NUMBER_BINS, interpolation="lower").unique()
            bins = pd.Series(np.searchsorted(edges, numbers), index=numbers.index).mask(numbers.isna())
            ranges = numbers.groupby(bins).agg(["min", "max"]).itertuples()
            return pd.Categorical(bins.map({k: f"{a:g}" if a == b else f"{a:g} to {b:g}" for k, a, b in ranges}))
    return pd.Categorical(column.mask(column == ""))


def _linked_groups(item: np.ndarray, assessor: np.ndarray, constant: np.ndarray) -> np.ndarray:
    rated = sparse.csr_array(((~constant[assessor]).astype(float), (item, assessor)))
    _, component = connected_components((rated.T @ rated) > 0, directed=False)
    has_company = np.bincount(component)[component] > 1
    return pd.factorize(np.where(has_company, component, np.nan))[0]
