"""The ways in which English speakers read figures aloud: numbers, dates, times, money and fractions."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise, product

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_MAX_DIGITS = 15  # anything longer is read digit by digit
_ROMAN = re.compile("M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
MAGNITUDES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
MAGNITUDES |= {name: name for name in ("thousand", "million", "billion", "trillion")}
NUMBER_WORDS = frozenset([*_SMALL, *_TENS[2:], *_SCALES.values(), "o'clock"])
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
CURRENCIES = {  # unit, units, hundredth, hundredths
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "sen", "sen"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
}

_WHOLE = r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+"
NUMBER = rf"(?:{_WHOLE})(?:\.[0-9]+)?|\.[0-9]+"
_SIGN = f"[{''.join(CURRENCIES)}]"
_DATE = r"(?:[0-9]{4}|[0-9]{1,2})(?P<mark>[-/.])[0-9]{1,2}(?P=mark)(?:[0-9]{4}|[0-9]{1,2})"
_TIME = r"([01]?[0-9]|2[0-4]):([0-5][0-9])"
_FRACTION = r"([0-9]{1,3})/([0-9]{1,3})"
# The longest figure that starts at a place in a word. `readings` can read every match.
FIGURE = (
    rf"(?:{_DATE}|{_TIME}|{_FRACTION})(?![0-9])|(?:(?:{_WHOLE})(?:st|nd|rd|th)|[0-9]*0'?s)(?![a-z])"
    rf"|(?:^-)?(?:{_SIGN}(?:{NUMBER})|(?:(?<![a-z0-9])|(?!\.))(?:{NUMBER})(?:{_SIGN}(?![0-9]))?)"
)


def readings(figure: str) -> list[str]:
    """Every accepted reading of a lower-case figure, the likeliest first; none if it is not a figure."""
    if re.fullmatch(NUMBER, figure):
        return _number(figure) + (readings(figure.replace(".", ":")) if "." in figure else [])  # 9.30 may be a time
    if match := re.fullmatch(rf"({_WHOLE})(?:st|nd|rd|th)", figure):
        return ordinals(match[1])
    if match := re.fullmatch(r"'?([0-9]*0)'?s", figure):
        return [re.sub("ys$", "ies", f"{reading}s") for reading in _number(match[1])]
    if re.fullmatch(_DATE, figure):
        return _date(*re.split("[-/.]", figure))
    if match := re.fullmatch(_TIME, figure):
        return _time(match[1], int(match[2]))
    if match := re.fullmatch(rf"({_SIGN})({NUMBER})(k|m|bn)?", figure):
        return _money(match[1], match[2], MAGNITUDES.get(match[3]))
    if match := re.fullmatch(rf"({NUMBER})({_SIGN})", figure):
        return _money(match[2], match[1], None)
    if match := re.fullmatch(_FRACTION, figure):
        return _fraction(match[1], match[2])
    if match := re.fullmatch(rf"({NUMBER})-({NUMBER})", figure):
        return phrases(_number(match[1]), ["to", ""], _number(match[2]))
    if figure.startswith("-"):
        return phrases(["minus", "negative"], readings(figure[1:]))
    return []


def cardinal(number: int, with_and: bool = False) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10], number % 10
    else:
        scale = next(scale for scale in _SCALES if scale <= number)
        head, rest = f"{cardinal(number // scale, with_and)} {_SCALES[scale]}", number % scale
        if with_and and 0 < rest < 100:
            head += " and"
    return f"{head} {cardinal(rest, with_and)}" if rest else head


def roman(letters: str) -> int:
    """The value of a Roman numeral in capitals, or 0 if it is not one."""
    digits = [_ROMAN_DIGITS[letter] for letter in letters] if _ROMAN.fullmatch(letters) else []
    return sum(-digit if digit < following else digit for digit, following in pairwise([*digits, 0]))


def days_of_the_year(first: int, second: int) -> list[str]:
    """With the day first and with the month first, as far as each is possible."""
    orders = [_day_and_month(first, second), _day_and_month(second, first)]
    return list(dict.fromkeys(chain.from_iterable(zip(*filter(None, orders), strict=True))))


def phrases(*choices: Sequence[str]) -> list[str]:
    """One of each choice in turn. Those that stray least from the first choices come first."""
    ranked = sorted(product(*map(enumerate, choices)), key=lambda picks: sum(rank for rank, _ in picks))
    return list(dict.fromkeys(" ".join(word for _, word in picks if word) for picks in ranked))


def digit_by_digit(digits: str) -> list[str]:
    reading = " ".join(_SMALL[int(digit)] for digit in digits)
    return phrases([reading, reading.replace("zero", "oh")])


def _quantity(digits: str) -> list[str]:
    digits = digits.replace(",", "")
    if len(digits) > _MAX_DIGITS:
        return digit_by_digit(digits)
    full = [cardinal(int(digits)), cardinal(int(digits), with_and=True)]
    return phrases(full + [re.sub("^one ", "a ", reading) for reading in full])


def _last_two_digits(number: int) -> str:
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def _number(figure: str) -> list[str]:
    whole, point, decimals = figure.partition(".")
    if point:
        before = _quantity(whole) if whole.strip("0") else ["zero", "", "oh", "nought"]
        return phrases(before, ["point"], digit_by_digit(decimals))
    if "," in whole:
        return _quantity(whole)
    if whole.startswith("0"):
        return digit_by_digit(whole) + (_quantity(whole) if len(whole) == 2 else [])
    found = _quantity(whole)
    if len(whole) in (3, 4) and int(whole) % 1000:  # years, and the numbers of rooms and flights
        hundreds, rest = divmod(int(whole), 100)
        paired = f"{cardinal(hundreds)} {_last_two_digits(rest) if rest else 'hundred'}"
        found.insert(0 if 11 <= hundreds <= 20 else len(found), paired)
    return phrases(found + (digit_by_digit(whole) if len(whole) > 2 and int(whole) % 100 else []))


def ordinals(digits: str) -> list[str]:
    def ordinal(last: re.Match[str]) -> str:
        return _ORDINALS.get(last[0]) or re.sub("y$", "ie", last[0]) + "th"

    return [re.sub(r"\w+$", ordinal, reading) for reading in _quantity(digits)]


def _day_and_month(day: int, month: int) -> list[str]:
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return []
    (nth,), name = ordinals(str(day)), MONTHS[month - 1]
    return [f"{name} {nth}", f"the {nth} of {name}", f"{name} the {nth}", f"{nth} of {name}", f"{nth} {name}"]


def _date(first: str, second: str, third: str) -> list[str]:
    as_figures = phrases(*(_number(part.lstrip("0") or part)[:1] for part in (first, second, third)))
    if len(first) == 4:
        return phrases(_day_and_month(int(third), int(second)), _year(first)) + as_figures
    return phrases(days_of_the_year(int(first), int(second)), _year(third)) + as_figures


def _year(digits: str) -> list[str]:
    if len(digits) == 4:
        return _number(digits)[: 3 if digits.startswith("20") else 1]
    return [_last_two_digits(int(digits)), *_number(f"{'20' if int(digits) < 69 else '19'}{digits:0>2}")[:2]]


def _time(hour_digits: str, minutes: int) -> list[str]:
    hours = int(hour_digits)
    on_the_dial, coming = [cardinal(hours % 12 or 12)], [cardinal(hours % 12 + 1)]
    hour = phrases([cardinal(hours), *on_the_dial, *[f"oh {cardinal(hours)}"] * hour_digits.startswith("0")])
    if minutes == 0:
        named = {0: ["midnight"], 12: ["noon"]}.get(hours % 24, [])
        return phrases(on_the_dial, ["o'clock"]) + hour + phrases(hour, ["hundred"]) + named
    found, nearest = phrases(hour, [_last_two_digits(minutes)]), min(minutes, 60 - minutes)
    spans = {15: ["quarter", "a quarter"], 30: ["half"]}.get(nearest, [] if minutes % 5 else [cardinal(nearest)])
    return found + (phrases(spans, ["to"], coming) if minutes > 30 else phrases(spans, ["past"], on_the_dial))


def _money(sign: str, amount: str, magnitude: str | None) -> list[str]:
    unit, units, hundredth, hundredths = CURRENCIES[sign]
    whole, _, decimals = amount.partition(".")
    if magnitude or len(decimals) not in (0, 2):
        return phrases(_number(amount), [magnitude or ""], [units])
    count, cents = _quantity(whole or "0"), int(decimals or 0)
    notes = phrases(count, [unit] if whole == "1" else [units, unit])  # "a five dollar note"
    if not cents:
        return notes
    coins = [f"{cardinal(cents)} {hundredth if cents == 1 else hundredths}"]
    if not whole.strip("0"):
        return coins
    short = phrases(count, [_last_two_digits(cents)])
    return phrases(notes[:1], ["and", ""], coins) + phrases(notes[:1], [cardinal(cents)]) + short


def _fraction(above: str, below: str) -> list[str]:
    parts = {"2": ["half"], "4": ["quarter", "fourth"]}.get(below) or ordinals(below)
    if above == "1":
        found = phrases(["one", "a", ""] if below == "2" else ["one", "a"], parts)
    else:
        found = phrases(_quantity(above), ["halves" if part == "half" else f"{part}s" for part in parts])
    return found + phrases(_quantity(above), ["", "over", "out of"], _quantity(below))
