"""Which letters of an English word spell each of its sounds: the cheapest path through its letters and its phones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from heapq import heappop, heappush

from earmark.corpus.accents import pronunciations
from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.phones import VOWELS, without_stress
from earmark.feedback.graphemes import GRAPHEMES, LONGEST, USUAL

Span = tuple[int, int]

# Costs, beside those of the graphemes. The first four are for each phone.
_ABBREVIATED, _NOT_A_NUMBER, _ODD_VOWEL, _UNWRITTEN = 1.8, 3.0, 2.0, 4.0
_ODD_LETTER, _SILENT_E, _SILENT_LETTER = 3.5, 0.8, 2.0
_MOST_PHONES, _MOST_FIGURES = 64, 3  # the search grows with both, and a word with more is a code or a vast number
_SIGNS = r"[^a-z\s'’.,:/–°-]"
_FIGURE = re.compile(rf"°[cf]?|(?:^[-.])?{_SIGNS}(?:[.,:/–]?{_SIGNS})*(?:(?<=\d)(?:st|nd|rd|th)\b)?")
_SHORT_RUN = re.compile("(?<![a-z])[a-z]{1,5}(?![a-z])")
_VOWEL_LETTERS = re.compile("[aeiouy]+")
_NUMBER_WORDS = """
zero oh one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million point and half
first second third fifth quarter percent dollars cents pounds pence euros
"""


@lru_cache(maxsize=20_000)
def letter_spans(word: str, phones: Pronunciation) -> tuple[Span, ...]:
    """For each phone, the half-open span of the word that spells it.

    Silent letters go with their sound where they are taught so, as in "kn" and "igh", and otherwise with none. Phones
    share a span where the spelling has no finer parts: an x, a figure, an abbreviation, or a letter said by its name.
    """
    whole = ((0, len(word)),) * len(phones)
    if len(phones) > _MOST_PHONES or len(re.findall(r"\d+", word)) > _MOST_FIGURES or not any(map(str.isalpha, word)):
        return whole
    return _Speller(word, without_stress(phones)).cheapest() or whole


class _Speller:
    def __init__(self, word: str, phones: Pronunciation) -> None:
        self._word, self._phones = word, phones
        self._plain = "".join(map(_plain_letter, word))
        self._figures = dict(found.span() for found in _FIGURE.finditer(self._plain))
        self._runs = dict(found.span() for found in _SHORT_RUN.finditer(self._plain))

    def cheapest(self) -> tuple[Span, ...]:
        """Dijkstra's search, over how many letters and how many phones are accounted for."""
        queue: list[tuple[float, int, tuple[Span, ...]]] = [(0.0, 0, ())]
        reached = set()
        while queue:
            cost, letter, spans = heappop(queue)
            if (place := (letter, len(spans))) == (len(self._word), len(self._phones)):
                return spans
            if place not in reached:
                reached.add(place)
                for extra, end, added in self._steps(letter, spans):
                    heappush(queue, (cost + extra, end, spans + added))
        return ()

    def _steps(self, start: int, spans: tuple[Span, ...]) -> Iterator[tuple[float, int, tuple[Span, ...]]]:
        """Each way on: its cost, the letter that it reaches, and the spans that it adds."""
        rest = self._phones[len(spans) :]
        if rest and spans:
            yield _UNWRITTEN, start, spans[-1:]
        if start == len(self._word):
            return
        letter = self._plain[start]
        yield (_SILENT_E if letter == "e" else _SILENT_LETTER if letter.isalnum() else 0.0), start + 1, ()
        for cost, end, count in self._readings(start, rest) if rest else ():
            yield cost, end, ((start, end),) * count

    def _readings(self, start: int, rest: Pronunciation) -> Iterator[tuple[float, int, int]]:
        """What the characters from `start` can spell: the cost, where they end, and how many phones of `rest`."""
        if start in self._figures:
            yield from ((cost, self._figures[start], count) for count, cost in _as_figure(rest).items())
        if not self._plain[start].isalpha():
            return
        for end in range(start + 1, min(start + LONGEST, len(self._plain)) + 1):
            for phones, cost, before in GRAPHEMES.get(self._plain[start:end], ()):
                if rest[: len(phones)] == phones and before.match(self._plain, end):
                    yield cost, end, len(phones)
        yield _ODD_LETTER, start + 1, 1
        if rest[0] in VOWELS and (vowels := _VOWEL_LETTERS.match(self._plain, start)):
            yield from ((_ODD_VOWEL, end, 1) for end in range(start + 1, vowels.end() + 1))
        if end := self._runs.get(start, 0):  # an abbreviation has more sounds than letters, unless it is a numeral
            fewest = 1 if re.fullmatch("[IVXL]+", self._word[start:end]) else end - start + 1
            yield from ((USUAL + _ABBREVIATED * count, end, count) for count in range(fewest, len(rest) + 1))


def _plain_letter(character: str) -> str:
    """One character for one, so that spans fit the word as it was written. An accent of its own is passed over."""
    return "'" if unicodedata.combining(character) else unicodedata.normalize("NFD", character.casefold())[0]


def _as_figure(phones: Pronunciation) -> dict[int, float]:
    """The cost of a figure's taking each number of phones. Number words are cheap, so "5km" parts after "five"."""
    costs = {count: _NOT_A_NUMBER * count for count in range(len(phones) + 1)}
    for start in range(len(phones)):
        costs[start + 1] = min(costs[start + 1], costs[start] + _NOT_A_NUMBER)
        for number in _number_words().get(phones[start], ()):
            if phones[start : (end := start + len(number))] == number:
                costs[end] = min(costs[end], costs[start] + USUAL * len(number))
    del costs[0]
    return costs


@cache
def _number_words() -> dict[str, set[Pronunciation]]:
    """Under their first phones."""
    numbers = defaultdict(set)
    for word in _NUMBER_WORDS.split():
        for form in map(without_stress, pronunciations(word, Lexicon.english().variants(word), "any")):
            numbers[form[0]].add(form)
    return numbers
