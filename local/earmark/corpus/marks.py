"""An assessor's marks in a table: a row for each recording, or a row for each word or phone.

audio    word_total   fluency           audio    word    phone   score
01.wav   10 4         8                 01.wav   think           4
                                        01.wav   think   TH      0
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.console import log
from earmark.corpus.lexicon import fold
from earmark.corpus.phones import base_phone
from earmark.corpus.scales import NO_MARK, Scale, evident_scale, grades_of, is_mark, strays, to_points
from earmark.corpus.utterance import BEST_PHONE_SCORE, BEST_SCORE, SENTENCE_ASPECTS, WORD_ASPECTS, Rating, Utterance
from earmark.errors import InputError

_LISTS = ("phone_scores", "word_scores", *(f"word_{aspect}" for aspect in WORD_ASPECTS))
COLUMNS = (*_LISTS, "score", *dict.fromkeys(SENTENCE_ASPECTS + WORD_ASPECTS))
PLACES = ("word", "phone")
_PLAIN = {"score": "total", "scores": "total"}
_BEST = {"phone": BEST_PHONE_SCORE, "word": BEST_SCORE, "sentence": BEST_SCORE}
LEVELS = tuple(_BEST)

Slots = list[float | None]


class Marks:
    """The marks of some tables from `read_sheet`, brought to earmark's scales: 0 to 2 for phones, and else 0 to 10.

    A level's scale is the one `given`, or the one that its marks settle; `options` are what a message tells the user
    to set. With `assume_own`, marks that reach the top quarter of earmark's scale are taken to be on it.
    """

    def __init__(
        self,
        frames: Mapping[Path, pd.DataFrame],
        given: Mapping[str, Scale],
        options: Mapping[str, str],
        assume_own: bool = False,
    ) -> None:
        self._options, self._points = options, dict[str, dict[str, float]]()
        self.scales: dict[str, Scale] = {}
        columns = [(level, table, own) for table, frame in frames.items() for level, own in _cells(frame) if len(own)]
        unsettled = {}
        for level in (level for level in _BEST if any(level == own for own, _, _ in columns)):
            parts = [(table, cells) for own, table, cells in columns if own == level]
            cells = pd.concat(cells for _, cells in parts)
            grades = grades_of(cells, [given[level]] if level in given else [])
            points = pd.concat(to_points(own, grades, table, options[level]) for table, own in parts).to_numpy()
            self._points[level], usual = dict(zip(cells, points.tolist(), strict=True)), points[~strays(points)]
            own_scale = Scale(0, _BEST[level]) if assume_own and 0.75 < usual.max() / _BEST[level] <= 1 else None
            if scale := grades or given.get(level) or evident_scale(usual, level == "phone") or own_scale:
                self.scales[level] = scale
            else:
                unsettled[level] = parts[0][0], usual
        for level, (table, usual) in unsettled.items():
            self.scales[level] = self._borrowed_scale(level, usual, {**given, **self.scales}, table)
        for level, scale in self.scales.items():
            log(f"{level.capitalize()} marks run from {scale}. If not, set {options[level]}.")
        # A column of whole numbers gives positions: from 1, or from 0 if it holds a 0.
        named = {(t, place): f[place][f[place] != ""] for t, f in frames.items() for place in PLACES if place in f}
        self._first = {key: int("0" not in set(own)) for key, own in named.items() if own.str.isdecimal().all()}

    def add(self, table: Path, row: dict[str, str], rating: Rating, utterance: Utterance) -> None:
        """Put one row's marks into `rating`."""
        for column in (column for column in COLUMNS if row.get(column, "").lower() not in NO_MARK):
            level = _level_of(column, row)
            if column in _LISTS:
                parts = [[self._standard(cell, level) for cell in part.split()] for part in row[column].split("|")]
                self._add_list(column, parts, rating)
            else:
                mark = self._standard(row[column], level)
                self._add_one(table, row, _PLAIN.get(column, column), mark or 0.0, rating, utterance)

    def _borrowed_scale(self, level: str, marks: np.ndarray, known: Mapping[str, Scale], table: Path) -> Scale:
        """Words and sentences share a scale, if the marks allow it."""
        other = known.get({"word": "sentence", "sentence": "word"}.get(level, ""))
        if other and not other.grades and other.holds(marks).all() and other.share(marks).max() >= 0.5:
            return other
        raise InputError(
            f"{table}: its {level} marks run from {marks.min():g} to {marks.max():g}, which does not settle what scale "
            f"they are on. Give the worst mark and the best in {self._options[level]}."
        )

    def _standard(self, cell: str, level: str) -> float | None:
        if cell.lower() in NO_MARK:
            return None
        scale, points = self.scales[level], self._points[level][cell]
        if not scale.holds(points):
            raise InputError(
                f"a {level} mark of {cell} is off the scale of {scale}; correct it, or set {self._options[level]}"
            )
        return round(abs(scale.share(points)) * _BEST[level], 4)

    @staticmethod
    def _add_list(column: str, parts: list[Slots], rating: Rating) -> None:
        aspect = column.removeprefix("word_")
        aspect = _PLAIN.get(aspect, aspect)
        if rating.phones if column == "phone_scores" else aspect in rating.words:
            raise InputError(f"this assessor has given {column} for this recording already. Keep one row.")
        if column == "phone_scores":
            rating.phones = parts
        else:
            rating.words[aspect] = [mark for part in parts for mark in part]

    def _add_one(
        self, table: Path, row: dict[str, str], aspect: str, mark: float, rating: Rating, utterance: Utterance
    ) -> None:
        words = utterance.words
        if not row.get("word"):
            if row.get("phone") or aspect in rating.sentence:
                raise InputError("this is a second mark for the whole recording. Name its word, or keep one row.")
            rating.sentence[aspect] = mark
            return
        places = self._places(table, "word", row["word"], words)
        if not row.get("phone"):
            marks = rating.words.setdefault(aspect, [None] * len(words))
            candidates = [(marks, word) for word in places]
        elif utterance.phones and len(utterance.phones) == len(words):
            rating.phones = rating.phones or [[None] * len(word) for word in utterance.phones]
            within = ((word, self._places(table, "phone", row["phone"], utterance.phones[word])) for word in places)
            candidates = [(rating.phones[word], phone) for word, phones in within for phone in phones]
        else:
            raise InputError("a phone's mark needs every word's phones. Add a phones column.")
        # A word that occurs twice takes its marks in order.
        free = [(slots, place) for slots, place in candidates if place < len(slots) and slots[place] is None]
        if not free:
            raise InputError("this assessor has marked that already. Keep one row.")
        slots, place = free[0]
        slots[place] = mark

    def _places(self, table: Path, kind: str, cell: str, items: Sequence[str]) -> list[int]:
        def plain(item: str) -> str:
            return fold(base_phone(item.upper()) if kind == "phone" else item).strip('.,;:!?"“”[]')

        if (table, kind) in self._first:
            found = [place for place in [int(cell) - self._first[table, kind]] if place < len(items)]
        else:
            found = [place for place, item in enumerate(items) if item == cell and kind == "phone"]
            found = found or [place for place, item in enumerate(items) if plain(item) == plain(cell)]
        if not found:
            raise InputError(f"'{' '.join(items)}' has no {kind} {cell!r}. Give its spelling, or its position from 1.")
        return found


def _level_of(column: str, row: Mapping[str, str]) -> str:
    if column in _LISTS:
        return column.partition("_")[0]
    return "phone" if row.get("phone") else "word" if row.get("word") else "sentence"


def _cells(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each column's marks, one to a cell, with their level."""
    levels = np.array([_level_of("score", row) for row in frame.to_dict("records")])
    for column in (column for column in COLUMNS if column in frame):
        if column in _LISTS:
            cells = (
                frame[column][is_mark(frame[column])].str.replace("|", " ").str.split().explode().dropna().astype(str)
            )
            yield _level_of(column, {}), cells[is_mark(cells)]
        else:
            yield from ((level, frame[column][is_mark(frame[column]) & (levels == level)]) for level in _BEST)
