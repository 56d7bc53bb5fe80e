"""Readings that depend on a word's neighbours: dates, units, sums of money, ranges and Roman numerals.

A reading is a phrase of plain words, in which ITSELF stands for the piece as it would be read alone. An empty phrase
means that the piece may go unsaid. No rule is sure of its case, so nearly all keep ITSELF among their readings.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from earmark.corpus import numerals
from earmark.corpus.abbreviations import (
    BEFORE_NUMBERS,
    CALENDAR,
    CURRENCY_CODES,
    DOLLAR_COUNTRIES,
    ITSELF,
    NUMBERED,
    UNITS,
    WEEKDAYS,
)
from earmark.corpus.numerals import CURRENCIES, MAGNITUDES, MONTHS, phrases

_DAY = re.compile(r"(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?")
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})/([0-9]{1,2})")
_DASHES = ("-", "–", "--")
_LENGTHS = ("mm", "cm", "m", "km", "ft", "yd", "mi")
_POWERS = {"2": ("square", "squared"), "3": ("cubic", "cubed")}
_WORLD_WARS = {"ww": "world war", "wwi": "world war one", "wwii": "world war two"}


class Piece(NamedTuple):
    """A word, or a part of one such as "9.30am-5pm"."""

    text: str
    gap: str  # the spaces and punctuation before it

    @property
    def key(self) -> str:
        return self.text.lower()

    @property
    def is_figure(self) -> bool:
        return any(map(str.isdigit, self.text))

    @property
    def runs_on(self) -> bool:
        """Whether it belongs with the piece before, which may be an abbreviation with its stop."""
        return self.gap.strip() in ("", ".", *_DASHES)

    @property
    def calendar_name(self) -> str:
        return CALENDAR.get(self.key, self.key)


Around = Callable[[int], Piece]  # the piece so many places after this one


def readings(pieces: Sequence[Piece], index: int) -> tuple[list[str], list[str]]:
    """What may be said for the gap before a piece, and for the piece. The likeliest are first."""

    def at(offset: int) -> Piece:
        return pieces[index + offset] if 0 <= index + offset < len(pieces) else Piece("", "|")

    rules = (_money, _day, _month, _telephone, _calendar, _unit, _roman, _short_form)
    return _link(at), next(filter(None, (rule(at) for rule in rules)), [ITSELF])


def _link(at: Around) -> list[str]:
    before, piece, gap = at(-1), at(0), at(0).gap.strip(" .")
    is_measure = before.is_figure or before.key in UNITS or before.key in ("%", "°", "°c", "°f")
    if gap in _DASHES and (is_measure or before.calendar_name in MONTHS + WEEKDAYS):
        if piece.is_figure or piece.calendar_name in MONTHS + WEEKDAYS:
            return ["to", "", "minus" if before.is_figure and piece.is_figure and " " in piece.gap else "through"]
    elif gap == "/" and is_measure and not piece.is_figure:
        return ["per", "a", "an", ""]
    elif before.is_figure and piece.is_figure:
        is_mixed_number = not gap and "/" in piece.text
        return ["and", ""] if is_mixed_number else {":": ["", "to"], "'": ["foot", "feet", ""]}.get(gap, [""])
    return [""]


def _beyond_range(at: Around, step: int) -> int:
    """The offset of the nearest piece that way which is not the rest of a range, as in "5 to 7 May"."""
    if at(step).key in ("to", "and", "or") and at(2 * step).is_figure:
        return 3 * step
    return 2 * step if at(step).is_figure and at(max(step, 0)).gap.strip() in _DASHES else step


def _day(at: Around) -> list[str]:
    if date := _DAY_AND_MONTH.fullmatch(at(0).key):
        is_date = at(-1).calendar_name in ("on", "by", "from", "to", "until", "due", *WEEKDAYS)
        return [*numerals.days_of_the_year(int(date[1]), int(date[2])), ITSELF] if is_date else []
    if not (day := _DAY.fullmatch(at(0).key)):
        return []
    before, after = at(_beyond_range(at, -1)), at(2 if at(1).key == "of" else _beyond_range(at, 1))
    if before.calendar_name not in MONTHS + WEEKDAYS and after.calendar_name not in MONTHS:
        return []
    (nth,) = numerals.ordinals(day[1])
    if at(1).calendar_name in MONTHS:
        return [f"{nth} of", f"the {nth} of", nth, ITSELF, f"the {nth}", at(1).calendar_name]
    return [nth, f"the {nth}", ITSELF, *[at(-1).calendar_name] * (at(-1).calendar_name in MONTHS)]


def _month(at: Around) -> list[str]:
    """A day and its month are often said in the other order, so each can stand for the other."""
    if (name := at(0).calendar_name) not in MONTHS:
        return []
    days = [(day[1], link) for side, link in ((1, "of"), (-1, "")) if (day := _DAY.fullmatch(at(side).key))]
    swapped = [said for day, link in days for said in phrases(["the", ""], numerals.ordinals(day), [link])]
    return [name, ITSELF, *swapped] if days else []


def _telephone(at: Around) -> list[str]:
    """Each group has several readings, and the limit on variants would drop this one first."""
    is_group = re.fullmatch("[0-9]{3,}", at(0).key) and "-" in (at(0).gap, at(1).gap)
    return [ITSELF, *numerals.digit_by_digit(at(0).key)] if is_group else []


def _calendar(at: Around) -> list[str]:
    if (piece := at(0)).key not in CALENDAR:
        return []
    if piece.key not in ("sun", "sat", "wed", "mar", "jan") or at(-1).is_figure or at(1).is_figure:
        return [piece.calendar_name, ITSELF]
    return [ITSELF, piece.calendar_name] if piece.text.istitle() or at(0).gap in _DASHES else []


def _money(at: Around) -> list[str]:
    """The sign is written first and said last: "US$5-10 million" is "five to ten million US dollars"."""
    piece = at(0)
    if _names_currency(at, 0):
        return ["", " ".join(f"{letter}." for letter in piece.key), *DOLLAR_COUNTRIES.get(piece.key, [])]
    if piece.key in MAGNITUDES and at(-1).is_figure and piece.runs_on:
        sign, names = _currency(lambda offset: at(offset - 1))
        return phrases([MAGNITUDES[piece.key]], names, CURRENCIES[sign][1::-1]) if sign else []
    sign, names = _currency(at) if piece.is_figure else ("", [])
    amount = piece.key.removeprefix(sign)
    if not (sign and (bare := numerals.readings(amount))):
        return []
    following = _beyond_range(at, 1)
    if at(following).key in MAGNITUDES and at(following).runs_on:
        return bare
    unit, plain = CURRENCIES[sign][0], numerals.readings(sign + amount)
    sums = [said.replace(unit, f"{name} {unit}".lstrip(), 1) for said in plain for name in names]
    return bare + sums if following > 1 else [*sums, ITSELF]


def _names_currency(at: Around, offset: int) -> bool:
    name, amount = at(offset), at(offset + 1)
    if name.key in DOLLAR_COUNTRIES:
        return amount.text.startswith("$") and (not amount.gap or name.text == "US")
    return name.key in CURRENCY_CODES and amount.is_figure and amount.runs_on


def _currency(at: Around) -> tuple[str, list[str]]:
    """The sign of a figure or of its range, and the ways to say whose dollars they are."""
    start = _beyond_range(at, -1) + 1
    for offset in (0, start):
        name = at(offset - 1).key if _names_currency(at, offset - 1) else ""
        if (sign := CURRENCY_CODES.get(name, at(offset).text[:1])) in CURRENCIES:
            return sign, [*DOLLAR_COUNTRIES.get(name.removesuffix("d"), []), ""]
    return "", []


def _unit(at: Around) -> list[str]:
    """After a figure, as in "5 min" and "50 m2", or after a slash, as in "km/h"."""
    before, piece, after = at(-1), at(0), at(1)
    if piece.key in _POWERS and not piece.gap and before.key in _LENGTHS and at(-2).is_figure:
        return ["", _POWERS[piece.key][1], ITSELF]
    if piece.key not in UNITS:
        return []
    is_counted = piece.runs_on and (before.is_figure or (piece.key == "am" and before.key in numerals.NUMBER_WORDS))
    is_rate = piece.gap == "/" and (before.is_figure or before.key in UNITS)
    endings = (r"", r"\1") if before.key in ("1", "one") or is_rate else (r"\1", r"")
    names = [re.sub(r"\((\w+)\)", ending, name) for name in UNITS[piece.key] for ending in endings]
    if not (is_counted or is_rate):
        return [*names, ITSELF] if len(piece.key) > 2 and piece.text.islower() else []
    powers = [_POWERS[after.key][0], ""] if piece.key in _LENGTHS and after.key in _POWERS and not after.gap else [""]
    return [*phrases(powers, names), ITSELF]


def _roman(at: Around) -> list[str]:
    before, (letters, apostrophe, ending) = at(-1), at(0).text.partition("'")
    if not (number := numerals.roman(letters.upper())) or ending not in ("", "s"):
        return []
    is_numbered = before.key in NUMBERED and at(0).runs_on and "." not in at(0).gap
    is_plainly_roman = len(letters) > 1 and set(letters.upper()) <= set("IVX") and not letters.istitle()
    may_be_roman = is_numbered or len(letters) > 3 or (len(letters) > 1 and set(letters) <= set("IVXL"))  # not CD, MIX
    if not (is_plainly_roman or (may_be_roman and letters.isupper())):
        return []
    cardinals, ordinals = numerals.readings(str(number))[:3], numerals.ordinals(str(number))[:1]
    said = [phrase + apostrophe + ending for phrase in cardinals + phrases(["the", ""], ordinals)]
    return [*said, ITSELF] if is_plainly_roman or (is_numbered and letters != "I") else [ITSELF, *said]


def _short_form(at: Around) -> list[str]:
    before, piece, after = at(-1), at(0), at(1)
    if piece.key in BEFORE_NUMBERS and after.is_figure and ("." in after.gap or not piece.text.islower()):
        return [BEFORE_NUMBERS[piece.key], ITSELF]
    if piece.key == "us" and before.key == "the":
        return ["u. s.", ITSELF]
    return [_WORLD_WARS[piece.key], ITSELF] if piece.key in _WORLD_WARS else []
