"""An assessor's marks in a table: a row for each recording, or a row for each word or phone.

audio    word_total   fluency           audio    word    phone   score
01.wav   10 4         8                 01.wav   think           4
                                        01.wav   think   TH      0
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from earmark.corpus.lexicon import fold
from earmark.corpus.phones import base_phone
from earmark.corpus.tables import NO_VALUE, to_numbers
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS, Rating, Utterance
from earmark.errors import InputError

_LISTS = ("phone_scores", "word_scores", *(f"word_{aspect}" for aspect in WORD_ASPECTS))
COLUMNS = (*_LISTS, "score", *dict.fromkeys(SENTENCE_ASPECTS + WORD_ASPECTS))
PLACES = ("word", "phone")
_PLAIN = {"score": "total", "scores": "total"}

Slots = list[float | None]


def has_marks(frame: pd.DataFrame) -> bool:
    return any(not frame[column].str.lower().isin(NO_VALUE).all() for column in COLUMNS if column in frame)


class Marks:
    """The marks of a table from `read_table`. A cell that is not a number is refused at once, with its line."""

    def __init__(self, frame: pd.DataFrame, table: Path) -> None:
        self._rows = frame.to_dict("index")
        self._numbers: dict[str, dict[str, float | None]] = {}
        for column in (column for column in COLUMNS if column in frame):
            cells = frame[column]
            if column in _LISTS:
                cells = cells.str.replace("|", " ").str.split().explode().dropna().astype(str)
            numbers = to_numbers(cells, table)
            self._numbers[column] = {cell: None if pd.isna(x) else x for cell, x in zip(cells, numbers, strict=True)}
        # A column of whole numbers gives positions: from 1, or from 0 if it holds a 0.
        named = {place: frame[place][frame[place] != ""] for place in PLACES if place in frame}
        self._first = {place: int("0" not in set(own)) for place, own in named.items() if own.str.isdecimal().all()}

    def add(self, line: int, rating: Rating, utterance: Utterance) -> None:
        """Put one row's marks into `rating`."""
        row = self._rows[line]
        for column, numbers in self._numbers.items():
            if row[column].lower() in NO_VALUE:
                continue
            if column in _LISTS:
                self._add_list(column, [[numbers[x] for x in part.split()] for part in row[column].split("|")], rating)
            else:
                self._add_one(row, _PLAIN.get(column, column), numbers[row[column]] or 0.0, rating, utterance)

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

    def _add_one(self, row: dict[str, str], aspect: str, mark: float, rating: Rating, utterance: Utterance) -> None:
        words = utterance.words
        if not row.get("word"):
            if row.get("phone") or aspect in rating.sentence:
                raise InputError("this is a second mark for the whole recording. Name its word, or keep one row.")
            rating.sentence[aspect] = mark
            return
        places = self._places("word", row["word"], words)
        if not row.get("phone"):
            marks = rating.words.setdefault(aspect, [None] * len(words))
            candidates = [(marks, word) for word in places]
        elif utterance.phones and len(utterance.phones) == len(words):
            rating.phones = rating.phones or [[None] * len(word) for word in utterance.phones]
            within = ((word, self._places("phone", row["phone"], utterance.phones[word])) for word in places)
            candidates = [(rating.phones[word], phone) for word, phones in within for phone in phones]
        else:
            raise InputError("a phone's mark needs every word's phones. Add a phones column.")
        # A word that occurs twice takes its marks in order.
        free = [(slots, place) for slots, place in candidates if place < len(slots) and slots[place] is None]
        if not free:
            raise InputError("this assessor has marked that already. Keep one row.")
        slots, place = free[0]
        slots[place] = mark

    def _places(self, kind: str, cell: str, items: Sequence[str]) -> list[int]:
        def plain(item: str) -> str:
            return fold(base_phone(item.upper()) if kind == "phone" else item).strip('.,;:!?"“”')

        if kind in self._first:
            found = [place for place in [int(cell) - self._first[kind]] if place < len(items)]
        else:
            found = [place for place, item in enumerate(items) if item == cell and kind == "phone"]
            found = found or [place for place, item in enumerate(items) if plain(item) == plain(cell)]
        if not found:
            raise InputError(f"'{' '.join(items)}' has no {kind} {cell!r}. Give its spelling, or its position from 1.")
        return found
