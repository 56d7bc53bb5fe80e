"""Which column of a user's sheet is which. What its names and cells leave open is asked, never guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from earmark.corpus import headers, layouts
from earmark.corpus.scales import Scale
from earmark.errors import InputError

MAX_TASKS = 50
MAX_ITEMS_AS_CRITERIA = 12
MANY_REPEATS = 0.2  # of the rows: too many to be slips
LOPSIDED = 3  # a sheet this many times longer than wide has its items down the side
UNNAMED = "column 1"  # a corner that was left blank, as R leaves it over its row names


@dataclass(frozen=True)
class Columns:
    """Names of columns, in any letter case. Those left empty are worked out."""

    item: Sequence[str] = ()  # several, if it takes several to tell the items apart
    assessor: Sequence[str] = ()  # the one that names them, or one for each of them
    score: Sequence[str] = ()  # several, for several criteria
    speaker: Sequence[str] = ()
    criterion: Sequence[str] = ()

    def others(self, frame: pd.DataFrame) -> list[str]:
        return [name for name in frame if not any(name in names for names in vars(self).values())]


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


class Layout:
    def __init__(self, sheet: pd.DataFrame, given: Columns, scales: Sequence[Scale], source: str) -> None:
        self._sheet, self._scales, self._source = sheet, scales, source
        self._given = given = Columns(**{role: self._spelt(names, role) for role, names in vars(given).items()})
        free = given.others(sheet)
        self._ids = [
            *given.item,
            *given.speaker,
            *headers.columns_for("item", free),
            *headers.columns_for("speaker", free),
        ]
        self._assessors = list(given.assessor) or headers.columns_for("assessor", free)[:1]
        self._rest = [name for name in free if name not in (*self._ids, *self._assessors, UNNAMED)]
        self.notes: list[str] = []

    def by_assessor(self) -> tuple[pd.DataFrame, Columns]:
        """The sheet with a row for each assessor of each item, and its columns. `score` is only what was given."""
        assessor = "assessor"
        if not self._given.assessor and (markings := layouts.stack_markings(self._sheet, self._source)) is not None:
            frame = markings if self._ids else _numbered(markings)
        elif len(self._assessors) != 1:
            frame = self._from_grid()
        elif self._ids:
            self._refuse_lone_marking()
            frame, assessor = self._sheet, self._assessors[0]
        else:
            frame = self._from_rows(self._assessors[0])
        score = [name for name in self._given.score if name in frame]
        return frame, _keys(frame, replace(self._given, assessor=[assessor], score=score), self.notes)

    def _spelt(self, names: Sequence[str], role: str) -> list[str]:
        spelling = {name.casefold(): name for name in self._sheet}
        found = []
        for name in [names] if isinstance(names, str) else names:
            for part in [name] if name.casefold() in spelling else name.split(","):
                if (key := " ".join(part.casefold().split())) not in spelling:
                    raise self._error(f"has no column {part!r} for --{role}.")
                found.append(spelling[key])
        return found

    def _error(self, complaint: str) -> InputError:
        return InputError(f"{self._source} {complaint} Its columns are {listed(list(self._sheet), 20)}.")

    def _repeats(self, keys: Sequence[str]) -> bool:
        """Are many rows alike in `keys`, and in every column that is named as a task or a criterion is?"""
        apart = [*self._given.criterion, *filter(headers.names_background, self._sheet)]
        return bool(self._sheet.duplicated([*keys, *apart]).mean() > MANY_REPEATS)

    def _refuse_lone_marking(self) -> None:
        """`Pupil, Teacher, Ann, Ben` has either a column for each assessor, or one assessor and two criteria."""
        if self._given.assessor or self._given.score or "score" in map(str.lower, self._rest):
            return
        others = self._sheet[self._ids[0]].is_unique and layouts.assessors_columns(
            self._sheet, self._rest, self._scales
        )
        if others and len(others) > 1:
            raise self._error(
                f"does not say if {listed(others)} are assessors or criteria. Name them in --assessor or --score."
            )

    def _from_rows(self, assessor: str) -> pd.DataFrame:
        rated = self._sheet[~self._sheet[assessor].map(layouts.describes_items)]
        rest = [name for name in self._rest if name != assessor]
        # An item may have any marks, even all the lowest, so its name alone rules a column out.
        is_other = headers.names_background, headers.names_a_summary, headers.names_a_criterion
        rest = [name for name in rest if not any(test(name) for test in is_other)]
        marked = [name for name in rest if layouts.typical_marks(rated[name], self._scales) is not None]
        items = list(self._given.score) or marked
        if len(items) < 2 or self._repeats([assessor]):
            raise self._error("does not say which item each mark is for. Name that column with --item.")
        self.notes.append(f"Each row is taken to be an assessor's, and {listed(items)} items. If not, use --item.")
        return layouts.stack_rows(self._sheet, assessor, items)

    def _from_grid(self) -> pd.DataFrame:
        """A column for each assessor; or, if the sheet's corner does not say, perhaps a row."""
        sheet, first = self._sheet, self._sheet.columns[0]
        side = [first] if not self._ids and first in (*self._rest, UNNAMED) and self._holds_names(first) else []
        rest = [name for name in self._rest if name not in side]
        columns = self._assessors or list(self._given.score)
        if len(columns) < 2:
            columns = layouts.assessors_columns(sheet, rest, self._scales)
            are_people = len(columns) > 1 and all(map(headers.names_an_assessor, columns))
            are_items = any(map(headers.names_an_item, columns))
            is_flat = are_items or len(columns) >= LOPSIDED * len(sheet)
            if side and not are_people and (is_flat or sheet[first].map(headers.names_an_assessor).all()):
                return self._from_rows(first)
            is_tall = not self._repeats(self._ids) if self._ids else len(sheet) >= LOPSIDED * len(columns)
            if not are_people and (len(columns) < 2 or are_items or not is_tall):
                raise self._error(
                    "does not say who gave each mark. With --assessor, name the column that holds the assessors' "
                    "names, or each assessor's own column; --item and --score name the others."
                )
            self.notes.append(f"The assessors' columns are taken to be {listed(columns)}. If not, use --assessor.")
        sheet = sheet.rename(columns=dict.fromkeys(side, "item"))
        return layouts.stack_columns(sheet if self._ids or side else _numbered(sheet), columns, self._source)

    def _holds_names(self, name: str) -> bool:
        marks = layouts.typical_marks(self._sheet[name], self._scales)
        are_names = marks is None or name == UNNAMED or (len(marks) > 10 and not (marks % 1).any())
        return are_names and self._sheet[name].is_unique


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(item="line " + frame.index.astype(str))


def _keys(frame: pd.DataFrame, given: Columns, notes: list[str]) -> Columns:
    free = given.others(frame)
    speaker, items = list(given.speaker) or headers.columns_for("speaker", free)[:1], headers.columns_for("item", free)
    # An `id` may only number the rows.
    item = list(given.item) or [name for name in items if name.lower() == "item" or not frame[name].is_unique][:1]
    item = item or ([] if speaker else items[:1])
    criteria = (name for name in headers.columns_for("criterion", free) if _varies(frame, name, speaker + item))
    criterion = list(given.criterion) or list(criteria)[:1]
    if speaker and [*map(str.lower, item)] == ["item"] and speaker[0].lower() != "speaker" and not given.item:
        # To a psychometrician, the items are the few things that every candidate is marked on.
        is_few = frame[item[0]].nunique() <= MAX_ITEMS_AS_CRITERIA < frame[speaker[0]].nunique()
        if is_few and not criterion and not any(map(headers.names_a_criterion, free)):
            item, criterion = [], item
    columns = replace(given, item=item, speaker=speaker, criterion=criterion)
    if not given.item and (tasks := _tasks(frame, columns)):
        notes.append(f"Each {' and '.join(tasks)} is taken to be a separate item. If not, use --item or --criterion.")
        return replace(columns, item=[*(item or speaker), *tasks], speaker=speaker or item)
    return columns if item else replace(columns, item=speaker, speaker=given.speaker)


def _tasks(frame: pd.DataFrame, known: Columns) -> list[str]:
    """The columns that tell a candidate's several performances apart, by their names or by ending the repeats."""
    free, keys = known.others(frame), [*known.speaker, *known.item, *known.criterion, *known.assessor]
    repeats, tasks = frame.duplicated(keys).sum(), list[str]()
    for name in headers.columns_for("task", free) if repeats or not known.item else ():
        fewer = frame.duplicated([*keys, *tasks, name]).sum()
        # If no task is marked twice, only the candidate links the assessors, and must stay the item.
        is_shared = _varies(frame, name, [*known.speaker, *known.item, *tasks])
        if fewer < repeats or (is_shared and _varies(frame, known.assessor[0], [*known.speaker, *known.item, name])):
            tasks, repeats = [*tasks, name], fewer
    for name in free if repeats > MANY_REPEATS * len(frame) else ():
        is_other = any(headers.columns_for(role, [name]) for role in ("score", "date", "order"))
        if (
            not is_other
            and frame[name].nunique() <= MAX_TASKS
            and frame.duplicated([*keys, *tasks, name]).sum() < repeats / 50
        ):
            return [*tasks, name]
    return tasks


def _varies(frame: pd.DataFrame, name: str, within: list[str]) -> bool:
    return bool(frame.duplicated(within).sum() > frame.duplicated([*within, name]).sum())
