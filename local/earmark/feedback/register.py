"""Who is in a class, and on which dates they read, from names and dates as a teacher typed them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

NO_NAME = "(no name)"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"([0-9]{1,9})")


class Dates(NamedTuple):
    labels: list[str]
    in_order: bool  # or else they are as the list has them, and which is the latest is not known


def usual_spellings(cells: Iterable[str | None]) -> dict[str | None, str]:
    """Cells that differ only in letter case or spacing are one, spelt as most rows have it. An empty one is ""."""
    tidied = [(cell, " ".join((cell or "").translate(_INVISIBLE).split())) for cell in cells]
    spellings = defaultdict[str, Counter[str]](Counter)
    for _, text in tidied:
        spellings[_folded(text)][text] += 1
    usual = {key: max(counts, key=lambda text: (counts[text], text.istitle())) for key, counts in spellings.items()}
    return {cell: usual[_folded(text)] for cell, text in tidied}


def ordered_dates(cells: Iterable[str | None]) -> Dates:
    """Labels that are not dates have an order too, if they differ in just one number, as "week 2" and "week 10" do."""
    labels = list(dict.fromkeys(filter(None, cells)))
    if all(map(_ISO_DATE.fullmatch, labels)):
        return Dates(sorted(labels), True)
    parts = {
        label: [int(part) if place % 2 else _folded(part).strip() for place, part in enumerate(_NUMBER.split(label))]
        for label in labels
    }
    if len({len(own) for own in parts.values()}) == 1:
        varying = [column for column in zip(*parts.values(), strict=True) if len(set(column)) > 1]
        if len(varying) <= 1 and all(isinstance(column[0], int) for column in varying):
            return Dates(sorted(labels, key=parts.__getitem__), True)
    return Dates(labels, False)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
