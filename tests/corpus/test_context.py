"""Whole texts, against the ways in which people read them aloud."""

import re

import pytest

from earmark.corpus import abbreviations
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress
from earmark.corpus.text import pronounce

ENGLISH = Lexicon.english()
READINGS = """
US$5 = five u. s. dollars | five dollars | u. s. five dollars
US $5 = five u. s. dollars | five dollars
HK$2.50 = two hong kong dollars and fifty cents | two fifty
USD 20 = twenty u. s. dollars | twenty dollars
$5-$10 = five to ten dollars | five dollars to ten dollars
£5–£10 = five to ten pounds | five pounds to ten pounds
€5-10 = five to ten euros
from $5 to $10 = from five to ten dollars | from five dollars to ten dollars
US$5-10 million = five to ten million u. s. dollars | five to ten million dollars
a $2bn deal = a two billion dollar deal
50p = fifty p. | fifty pence
5€ = five euros
$12/hour = twelve dollars an hour | twelve dollars per hour
May 5 = may fifth | may the fifth | may five | the fifth of may
on 5 May 2020 = on the fifth of may twenty twenty | on fifth may two thousand and twenty
3 Oct = october the third
Tue, 21st Jan. = tuesday the twenty first of january
Sept. 11, 2001 = september eleventh two thousand one
5-7 June = the fifth to the seventh of june | five to seven june | fifth to seventh of june
July 4–6 = july fourth to sixth | july fourth through sixth
10/12/2020 = the tenth of december twenty twenty | october twelfth two thousand twenty | ten twelve twenty twenty
31.01.99 = the thirty first of january nineteen ninety nine | january thirty first ninety nine
2024-03-05 = march fifth twenty twenty four | the fifth of march twenty twenty four
on 25/12 = on the twenty fifth of december
Mon-Fri = monday to friday | monday through friday
Thurs or Sat = thursday or saturday
9.30am = nine thirty a. m. | half past nine a. m.
9:00 a.m. = nine a. m. | nine o'clock a. m.
at nine am = at nine a. m.
9am-5.15pm = nine a. m. to five fifteen p. m.
09:30 - 10:50 = nine thirty to ten fifty | oh nine thirty to ten to eleven
1914-18 = nineteen fourteen to eighteen
the 1980s-90s = the nineteen eighties to nineties
555-1234 = five five five one two three four
10-20% = ten to twenty percent
-5°C = minus five degrees celsius | minus five degrees
World War II = world war two
WWII and WW1 = world war two and world war one
Richard III's horse = richard the third's horse
Elizabeth I = elizabeth the first
Chapter XIV = chapter fourteen
Part V, (iii) = part five three
Super Bowl XLII = super bowl forty two
size XL = size x. l.
5 min = five minutes
1 hr 30 mins = one hour thirty minutes
a 10 km run = a ten kilometer run
5-10kg = five to ten kilos
100m = a hundred meters
60 km/h = sixty kilometers per hour | sixty kilometers an hour
50 m² = fifty square meters | fifty meters squared
2 1/2 tsp = two and a half teaspoons
5'10" = five foot ten
3 x 4 = three times four | three by four
16GB = sixteen gigabytes
No. 7, pp. 3-4 = number seven pages three to four
THE US = the u. s.
Room 4A = room four a.
a B-52 = a b. fifty two
colourful neighbourhoods = colorful neighborhoods
millilitres travelled = milliliters traveled
apologising, paralysed, anaemic = apologizing paralyzed anemic
skilful manoeuvres, centred = skillful maneuvers centered
"""


def accepts(text, speech):
    phones = without_stress(phone for word in speech.split() for phone in ENGLISH.variants(word)[0])
    places = {0}
    for word in pronounce(text, ENGLISH, "any"):
        variants = [*map(without_stress, word.variants), *[()] * word.optional]
        places = {at + len(said) for at in places for said in variants if phones[at : at + len(said)] == said}
    return len(phones) in places


@pytest.mark.parametrize(("text", "speeches"), [line.split(" = ") for line in READINGS.strip().splitlines()])
def test_right_readings_are_accepted(text, speeches):
    assert [speech for speech in speeches.split(" | ") if not accepts(text, speech)] == []


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("I am here", "I a. m. here"),
        ("I AM HERE", "I a. m. here"),
        ("give us $5", "give five dollars"),
        ("tell us", "tell u. s."),
        ("so I went", "so one went"),
        ("after the war, I went", "after the war one went"),
        ("the sun sat", "the sunday saturday"),
        ("5 cats", "fifth cats"),
        ("May 5", "may sixth"),
        ("no 5-star hotels", "number five star hotels"),
        ("aeroplane", "airplane"),
    ],
)
def test_wrong_readings_are_not(text, speech):
    assert not accepts(text, speech)


def test_the_rules_guess_nothing():
    assert not any(word.guessed for word in pronounce("Thu: aeroplanes, Henry VIII, US$5, savoury, 5 kph", ENGLISH))
    for unit in abbreviations.UNITS:
        assert not pronounce(f"5 {unit}", ENGLISH)[1].guessed, unit


def test_a_users_lexicon_settles_an_abbreviation():
    mine = ENGLISH.overridden_by(Lexicon({"min": [("M", "IY1", "N")]}))
    assert pronounce("5 Min", mine)[1].variants == (("M", "IY1", "N"),)


@pytest.mark.parametrize(
    ("text", "optional"),
    [
        ("[noise] I see (he laughs), <cough> yes {um}", "noise he laughs cough um"),
        ("a (b [c] d) e （f）", "b c d f"),
        ("1) one ( two", ""),
        ("(all of it)", ""),
    ],
)
def test_words_in_brackets_are_optional(text, optional):
    assert [word.text for word in pronounce(text, ENGLISH) if word.optional] == re.findall(r"\w+", optional)
