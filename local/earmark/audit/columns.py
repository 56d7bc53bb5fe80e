"""Which column of a user's sheet is which. What its names and cells leave open is asked, never guessed."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from earmark.corpus import headers, layouts
from earmark.corpus.scales import Scale
from earmark.errors import InputError

MAX_ITEMS_AS_CRITERIA = 12
LOPSIDED = 3  # a sheet this many times longer than wide has its items down the side


@dataclass(frozen=True)
class Columns:
    """Names of columns, in any letter case. Those left empty are worked out."""

    item: Sequence[str] = ()  # several, if it takes several to tell the items apart
    assessor: Sequence[str] = ()  # the one that names them, or one for each of them
    score: Sequence[str] = ()  # several, for several criteria
    speaker: Sequence[str] = ()
    criterion: Sequence[str] = ()


def by_assessor(
    frame: pd.DataFrame, given: Columns, scales: Sequence[Scale], source: str, notes: list[str]
) -> tuple[pd.DataFrame, Columns]:
    """The sheet with a row for each assessor of each item, and its columns. `score` is only those that were given."""
    given = Columns(**{role: _spelt_as(frame, names, role, source) for role, names in vars(given).items()})
    taken = [name for names in vars(given).values() for name in names]
    free = [name for name in frame if name not in taken]
    ids = [*given.item, *given.speaker, *headers.columns_for("item", free), *headers.columns_for("speaker", free)]
    assessor = list(given.assessor) or headers.columns_for("assessor", free)[:1]
    rest = [name for name in free if name not in ids + assessor]

    if not given.assessor and (markings := layouts.stack_markings(frame, source)) is not None:
        frame, assessor = _with_ids(markings, ids), ["assessor"]
    elif len(assessor) == 1 and ids:
        _refuse_lone_marking(frame, assessor[0], ids, rest, given, scales, source)
    elif len(assessor) == 1:
        frame, assessor = _from_rows(frame, assessor[0], rest, given, scales, source, notes), ["assessor"]
    else:
        frame, assessor = _from_grid(frame, assessor, ids, rest, given, scales, source, notes), ["assessor"]
        given = Columns(given.item, (), [name for name in given.score if name in frame], given.speaker, given.criterion)
    return frame, _keys(frame, assessor[0], given)


def _spelt_as(frame: pd.DataFrame, names: Sequence[str], role: str, source: str) -> list[str]:
    spelling = {name.casefold(): name for name in frame}
    found = []
    for name in [names] if isinstance(names, str) else names:
        for part in [name] if name.casefold() in spelling else name.split(","):
            if (key := " ".join(part.casefold().split())) not in spelling:
                raise InputError(f"{source} has no column {part!r} for --{role}. {_listing(frame)}")
            found.append(spelling[key])
    return found


def _listing(frame: pd.DataFrame) -> str:
    return f"Its columns are {listed(list(frame), 20)}."


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _with_ids(frame: pd.DataFrame, ids: Sequence[str]) -> pd.DataFrame:
    return frame if ids else frame.assign(item="line " + frame.index.astype(str))


def _is_repeated(frame: pd.DataFrame, keys: Sequence[str], given: Columns) -> bool:
    """Are many rows alike in `keys`, and in every column that could tell two tasks or criteria apart?"""
    apart = [*given.criterion, *filter(headers.names_background, frame)]
    return bool(frame.duplicated([*keys, *apart]).mean() > 0.2)


def _refuse_lone_marking(
    frame: pd.DataFrame,
    assessor: str,
    ids: list[str],
    rest: list[str],
    given: Columns,
    scales: Sequence[Scale],
    source: str,
) -> None:
    """`Pupil, Teacher, Ann, Ben` has either a column for each assessor, or one assessor and two criteria."""
    if given.assessor or given.score or "score" in map(str.lower, rest) or frame.duplicated(ids[:1]).any():
        return
    if len(others := layouts.assessors_columns(frame, rest, scales)) > 1:
        raise InputError(
            f"{source}: are {listed(others)} assessors, or criteria that the {assessor} marked? "
            f"Say which, with --assessor '{','.join(others[:8])}' or with --assessor '{assessor}'."
        )


def _from_rows(
    frame: pd.DataFrame,
    assessor: str,
    rest: list[str],
    given: Columns,
    scales: Sequence[Scale],
    source: str,
    notes: list[str],
) -> pd.DataFrame:
    rated = frame[~frame[assessor].map(layouts.describes_items)]
    items = list(given.score) or layouts.assessors_columns(rated, rest, scales)
    if len(items) < 2 or _is_repeated(frame, [assessor], given):
        raise InputError(
            f"{source} does not say which item each mark is for. Name that column with --item. {_listing(frame)}"
        )
    notes.append(f"Each row is taken to be an assessor's, and each of {listed(items)} an item. If not, use --item.")
    return layouts.stack_rows(frame, assessor, items)


def _from_grid(
    frame: pd.DataFrame,
    assessors: list[str],
    ids: list[str],
    rest: list[str],
    given: Columns,
    scales: Sequence[Scale],
    source: str,
    notes: list[str],
) -> pd.DataFrame:
    """A column for each assessor; or, if the sheet's corner does not say, perhaps a row."""
    is_labelled, first = bool(ids), frame.columns[0]
    if not ids and first in rest and _holds_names(frame[first], scales):
        ids, rest = [first], rest[1:]
    if not assessors:
        assessors = layouts.assessors_columns(frame, rest, scales)
        is_clear = len(assessors) > 1 and all(map(headers.names_an_assessor, assessors))
        are_items = sum(map(headers.names_an_item, assessors)) > len(assessors) / 2 or len(assessors) >= LOPSIDED * len(
            frame
        )
        if (
            ids
            and not is_labelled
            and not is_clear
            and (are_items or frame[first].map(headers.names_an_assessor).all())
        ):
            return _from_rows(frame, first, rest, given, scales, source, notes)
        is_plain = not _is_repeated(frame, ids, given) if is_labelled else len(frame) >= LOPSIDED * len(assessors)
        if len(assessors) < 2 or not (is_clear or (is_plain and not any(map(headers.names_an_item, assessors)))):
            raise InputError(
                f"{source} does not say who gave each mark. With --assessor, name the column that holds the assessors' "
                f"names, or each assessor's own column; --item and --score name the others. {_listing(frame)}"
            )
        notes.append(f"The assessors' columns are taken to be {listed(assessors)}. If not, name them with --assessor.")
    summaries = [name for name in rest if name not in assessors and _summarises(name)]
    if summaries:
        notes.append(f"These columns look like results, and are not used: {listed(summaries)}.")
    if ids and not is_labelled:
        frame = frame.rename(columns={first: "item"})
    return _with_ids(layouts.stack_columns(frame.drop(columns=summaries), assessors, source), ids)


def _summarises(header: str) -> bool:
    is_score = bool(headers.columns_for("score", [header])) and not headers.names_background(header)
    return is_score or headers.names_a_summary(header)


def _holds_names(cells: pd.Series, scales: Sequence[Scale]) -> bool:
    marks = layouts.typical_marks(cells, scales)
    return cells.is_unique and (
        marks is None or cells.name == "column 1" or bool((marks % 1 == 0).all() and len(marks) > 5)
    )


def _keys(frame: pd.DataFrame, assessor: str, given: Columns) -> Columns:
    free = [
        name for name in frame if name not in (assessor, *given.item, *given.speaker, *given.score, *given.criterion)
    ]
    speaker = list(given.speaker) or headers.columns_for("speaker", free)[:1]
    items = headers.columns_for("item", free)
    # An `id` may only number the rows.
    item = list(given.item) or [n for n in items if n.casefold() == "item" or not frame[n].is_unique][:1]
    item = item or ([] if speaker else items[:1])
    criterion = (
        list(given.criterion)
        or [name for name in headers.columns_for("criterion", free) if _varies(frame, name, speaker + item)][:1]
    )
    if item and speaker and not (criterion or given.item or speaker[0].casefold() == "speaker"):
        # To a psychometrician, the items are what every candidate is marked on.
        is_few = frame[item[0]].nunique() <= MAX_ITEMS_AS_CRITERIA < frame[speaker[0]].nunique()
        if is_few and item[0].casefold() == "item" and not any(map(headers.names_a_criterion, free)):
            item, criterion = [], item
    if not given.item:
        tasks = [name for name in headers.columns_for("task", free) if _varies(frame, name, speaker + item)]
        repeats = frame.duplicated([*speaker, *item, *criterion, assessor]).sum()
        for task in tasks:
            fewer = frame.duplicated([*speaker, *item, task, *criterion, assessor]).sum()
            is_shared = not item and _varies(frame, assessor, [*speaker, task])
            if fewer < repeats or is_shared:
                item, repeats = [*(item or speaker), task], fewer
    if not item:
        item, speaker = speaker, list(given.speaker)
    return Columns(item, [assessor], given.score, speaker, criterion)


def _varies(frame: pd.DataFrame, name: str, within: list[str]) -> bool:
    return bool(frame.duplicated(within).sum() > frame.duplicated([*within, name]).sum())
