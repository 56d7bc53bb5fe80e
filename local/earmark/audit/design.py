"""Who rated what: a table of ratings, checked and turned into integer codes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from earmark.audit.factors import factors_of
from earmark.errors import InputError

KEYS = ("item", "speaker", "assessor")
MAX_ASSESSORS = 2_000
MAX_STEPS = 41  # finer scales are grouped by quantile


@dataclass(frozen=True)
class Design:
    """Arrays hold one entry per rating, sorted by cluster, item and assessor, unless they say otherwise."""

    names: list[str]  # [assessor]
    items: pd.DataFrame  # [item]: item, speaker and any criterion, as the user wrote them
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

    @property
    def step_scores(self) -> np.ndarray:
        return np.bincount(self.step, self.score) / np.bincount(self.step)

    def by_item_and_assessor(self, values: np.ndarray) -> sparse.csr_array:
        shape = len(self.items), len(self.names)
        return sparse.csr_array((values.astype(float), (self.item, self.assessor)), shape=shape)

    def others_mean(self, values: np.ndarray, counted: np.ndarray | bool = True) -> np.ndarray:
        """For each rating, the mean of `values` over the item's other `counted` ratings; NaN if there are none."""
        weight = np.ones(len(values)) * counted
        total, others = (np.bincount(self.item, x)[self.item] - x for x in (weight * values, weight))
        return total / np.where(others, others, np.nan)


def build_design(table: pd.DataFrame, source: str) -> Design:
    """From rows of item, speaker ("" if unknown), assessor and score. Each criterion of an item is an item."""
    if table.empty:
        raise InputError(f"{source} holds no ratings, so there is nothing to audit.")
    notes: list[str] = []
    unit = ["speaker", "item", "criterion"] if "criterion" in table else ["speaker", "item"]
    table = _with_speakers(table, notes)
    codes = pd.DataFrame({name: pd.factorize(table[name], sort=True)[0] for name in [*unit, "assessor"]})
    order = codes[_first_ratings(table, codes, notes)].sort_values(list(codes)).index
    table, codes = table.iloc[order], codes.iloc[order]

    assessor, names = pd.factorize(table["assessor"], sort=True)
    if len(names) > MAX_ASSESSORS:
        raise InputError(f"{source} has {len(names):,} assessors; the limit is {MAX_ASSESSORS:,}. Audit it in parts.")
    if names.str.casefold().has_duplicates:
        notes.append("Some assessors' names differ only in letter case. They are taken to be different people.")
    starts_item, starts_name = (~codes.duplicated(key).to_numpy() for key in (unit, unit[:2]))
    item = starts_item.cumsum() - 1
    starts_cluster = ~codes["speaker"].duplicated().to_numpy() | (starts_name & table["speaker"].eq("").to_numpy())
    if starts_cluster.sum() == 1 < starts_name.sum():
        notes.append("There is one speaker, so the intervals hold for that speaker alone.")
        starts_cluster = starts_name
    score = table["score"].to_numpy(float)
    constant = pd.Series(score).groupby(assessor).nunique().to_numpy() == 1
    return Design(
        names=list(names),
        items=table.loc[starts_item, ["item", "speaker", *unit[2:]]].reset_index(drop=True),
        assessor=assessor,
        item=item,
        cluster=starts_cluster.cumsum() - 1,
        score=score,
        step=_steps(score),
        factors=factors_of(table.drop(columns=[*KEYS, "score"]), item, assessor, source, notes),
        constant=constant,
        group=_linked_groups(item, assessor, constant),
        notes=notes,
    )


def _with_speakers(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    unknown = table["speaker"].eq("").to_numpy()
    if unknown.all():
        notes.append("Each item counts as a different candidate's. If some share one, name that column with --speaker.")
        return table
    named = table.loc[~unknown, ["item", "speaker"]].drop_duplicates()
    if named["item"].duplicated().any():
        notes.append("Some item names occur with several speakers. Each speaker's is taken to be a separate item.")
    if not unknown.any():
        return table
    speaker_of = named.drop_duplicates("item", keep=False).set_index("item")["speaker"]
    speaker = np.where(unknown, table["item"].map(speaker_of).fillna(""), table["speaker"])
    if missing := (speaker == "").sum():
        notes.append(f"Ratings with no speaker: {missing:,}. Each of their items counts as a speaker of its own.")
    return table.assign(speaker=speaker)


def _first_ratings(table: pd.DataFrame, codes: pd.DataFrame, notes: list[str]) -> np.ndarray:
    repeated = codes.duplicated().to_numpy()
    if repeated.any():
        score = table["score"].reset_index(drop=True)
        same = score == score.groupby([codes[name] for name in codes]).transform("first")
        notes.append(
            f"Repeated ratings of an item by the same assessor are left out: {repeated.sum():,}, the first on line "
            f"{table.index[repeated].min()}. The earliest row is used; {same[repeated].mean():.0%} of the repeats "
            "agree with it. If another column tells them apart, name it too with --item, or with --criterion."
        )
    return ~repeated


def _steps(score: np.ndarray) -> np.ndarray:
    values = np.unique(score)
    if len(values) > MAX_STEPS:
        values = np.unique(np.quantile(score, np.linspace(0, 1, MAX_STEPS + 1), method="lower"))
    return np.searchsorted(values, score)


def _linked_groups(item: np.ndarray, assessor: np.ndarray, constant: np.ndarray) -> np.ndarray:
    rated = sparse.csr_array(((~constant[assessor]).astype(float), (item, assessor)))
    _, component = connected_components((rated.T @ rated) > 0, directed=False)
    has_company = np.bincount(component)[component] > 1
    return pd.factorize(np.where(has_company, component, np.nan))[0]
