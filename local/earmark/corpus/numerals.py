"""The ways in which English speakers read figures aloud: numbers, years, times, money and fractions."""

import re
from itertools import product

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_MAX_DIGITS = 15  # anything longer is read digit by digit
_MAGNITUDES = {"k": "thousand", "m": "million", "bn": "billion"}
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


def readings(figure: str) -> list[str]:
    """Every accepted reading of a lower-case figure, the likeliest first; none if it is not a figure."""
    if re.fullmatch(NUMBER, figure):
        return _number(figure) + (readings(figure.replace(".", ":")) if "." in figure else [])  # 9.30 may be a time
    if match := re.fullmatch(rf"({_WHOLE})(?:st|nd|rd|th)", figure):
        return _ordinals(match[1])
    if match := re.fullmatch(r"'?([0-9]*0)'?s", figure):
        return [re.sub("ys$", "ies", f"{reading}s") for reading in _number(match[1])]
    if match := re.fullmatch(r"([01]?[0-9]|2[0-4]):([0-5][0-9])", figure):
        return _time(int(match[1]), int(match[2]))
    if match := re.fullmatch(rf"({_SIGN})({NUMBER})(k|m|bn)?", figure):
        return _money(match[1], match[2], _MAGNITUDES.get(match[3]))
    if match := re.fullmatch(rf"({NUMBER})({_SIGN})", figure):
        return _money(match[2], match[1], None)
    if match := re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", figure):
        return _fraction(match[1], match[2])
    if match := re.fullmatch(rf"({NUMBER})-({NUMBER})", figure):
        return _phrases(_number(match[1]), ["to", ""], _number(match[2]))
    if figure.startswith("-"):
        return _phrases(["minus", "negative"], readings(figure[1:]))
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


def _phrases(*choices: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(filter(None, words)) for words in product(*choices)))


def _digit_by_digit(digits: str) -> list[str]:
    reading = " ".join(_SMALL[int(digit)] for digit in digits)
    return _phrases([reading, reading.replace("zero", "oh")])


def _quantity(digits: str) -> list[str]:
    digits = digits.replace(",", "")
    if len(digits) > _MAX_DIGITS:
        return _digit_by_digit(digits)
    full = [cardinal(int(digits)), cardinal(int(digits), with_and=True)]
    return _phrases(full + [re.sub("^one ", "a ", reading) for reading in full])


def _last_two_digits(number: int) -> str:
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def _number(figure: str) -> list[str]:
    whole, point, decimals = figure.partition(".")
    if point:
        before = _quantity(whole) if whole.strip("0") else ["zero", "", "oh", "nought"]
        return _phrases(before, ["point"], _digit_by_digit(decimals))
    if "," in whole:
        return _quantity(whole)
    if whole.startswith("0"):
        return _digit_by_digit(whole) + (_quantity(whole) if len(whole) == 2 else [])
    found = _quantity(whole)
    if len(whole) in (3, 4) and int(whole) % 1000:  # years, and the numbers of rooms and flights
        hundreds, rest = divmod(int(whole), 100)
        paired = f"{cardinal(hundreds)} {_last_two_digits(rest) if rest else 'hundred'}"
        found.insert(0 if 11 <= hundreds <= 20 else len(found), paired)
    return _phrases(found + (_digit_by_digit(whole) if len(whole) > 2 and int(whole) % 100 else []))


def _ordinals(digits: str) -> list[str]:
    def ordinal(last: re.Match[str]) -> str:
        return _ORDINALS.get(last[0]) or re.sub("y$", "ie", last[0]) + "th"

    return [re.sub(r"\w+$", ordinal, reading) for reading in _quantity(digits)]


def _time(hours: int, minutes: int) -> list[str]:
    on_the_dial = [cardinal(hours % 12 or 12)]
    hour = _phrases([cardinal(hours), *on_the_dial])
    if minutes == 0:
        return _phrases(on_the_dial, ["o'clock"]) + hour + _phrases(hour[:1], ["hundred"])
    found = _phrases(hour, [_last_two_digits(minutes)])
    if minutes == 45:
        return found + _phrases(["quarter to", "a quarter to"], [cardinal(hours % 12 + 1)])
    return found + _phrases({15: ["quarter past", "a quarter past"], 30: ["half past"]}.get(minutes, []), on_the_dial)


def _money(sign: str, amount: str, magnitude: str | None) -> list[str]:
    unit, units, hundredth, hundredths = CURRENCIES[sign]
    whole, _, decimals = amount.partition(".")
    if magnitude or len(decimals) not in (0, 2):
        return _phrases(_number(amount), [magnitude or ""], [units])
    count, cents = _quantity(whole or "0"), int(decimals or 0)
    notes = _phrases(count, [unit] if whole == "1" else [units, unit])  # "a five dollar note"
    if not cents:
        return notes
    coins = [f"{cardinal(cents)} {hundredth if cents == 1 else hundredths}"]
    if not whole.strip("0"):
        return coins
    short = _phrases(count, [_last_two_digits(cents)])
    return _phrases(notes[:1], ["and", ""], coins) + _phrases(notes[:1], [cardinal(cents)]) + short


def _fraction(above: str, below: str) -> list[str]:
    parts = {"2": ["half"], "4": ["quarter", "fourth"]}.get(below) or _ordinals(below)
    if above == "1":
        found = _phrases(["one", "a", ""] if below == "2" else ["one", "a"], parts)
    else:
        found = _phrases(_quantity(above), ["halves" if part == "half" else f"{part}s" for part in parts])
    return found + _phrases(_quantity(above), ["", "over", "out of"], _quantity(below))
