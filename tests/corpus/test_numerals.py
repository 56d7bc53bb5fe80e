import random

import pytest

from earmark.corpus.numerals import cardinal, readings


def test_cardinals_and_ordinals_agree_with_inflect():
    engine = pytest.importorskip("inflect").engine()
    rng = random.Random(0)

    def plain(words):
        return words.replace(",", "").replace("-", " ")

    for number in [*range(130), 1001, 10**6, *(rng.randrange(10 ** rng.randint(3, 15)) for _ in range(200))]:
        assert cardinal(number) == plain(engine.number_to_words(number, andword=""))
        assert cardinal(number, with_and=True) == plain(engine.number_to_words(number))
        assert plain(engine.number_to_words(engine.ordinal(number))) in readings(f"{number}th")


@pytest.mark.parametrize(
    ("figure", "first", "another"),
    [
        ("1984", "nineteen eighty four", "one thousand nine hundred and eighty four"),
        ("1905", "nineteen oh five", "one nine zero five"),
        ("2000", "two thousand", "two thousand"),
        ("100", "one hundred", "a hundred"),
        ("1,250", "one thousand two hundred fifty", "a thousand two hundred and fifty"),
        ("007", "zero zero seven", "oh oh seven"),
        ("0.05", "zero point zero five", "point oh five"),
        ("-3", "minus three", "negative three"),
        ("1980s", "nineteen eighties", "nineteen eighties"),
        ("9.30", "nine point three zero", "half past nine"),
        ("7:05", "seven oh five", "seven oh five"),
        ("14:00", "two o'clock", "fourteen hundred"),
        ("12:45", "twelve forty five", "quarter to one"),
        ("$1", "one dollar", "one dollar"),
        ("$3.50", "three dollars and fifty cents", "three fifty"),
        ("£0.01", "one penny", "one penny"),
        ("€2.5m", "two point five million euros", "two point five million euros"),
        ("3/4", "three quarters", "three over four"),
        ("5-10", "five to ten", "five ten"),
    ],
)
def test_readings(figure, first, another):
    assert readings(figure)[0] == first
    assert another in readings(figure)
