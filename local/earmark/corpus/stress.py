"""Which syllable of a pronunciation in ARPAbet bears the main stress."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.phones import VOWELS, base_phone, split_stress
from earmark.corpus.syllables import syllabify

MAIN, SECONDARY = 1, 2


class SyllableShape(NamedTuple):
    phones: range  # places in the word
    nucleus: range
    stress: int | None  # as the pronunciation marks it


def syllables_of(pronunciation: Sequence[str]) -> tuple[SyllableShape, ...]:
    """A word with no vowel has none."""
    return _shapes(tuple(pronunciation))


def main_stresses(pronunciation: Sequence[str]) -> list[int]:
    """The syllables that are marked 1. A compound or a number has several."""
    return [index for index, syllable in enumerate(syllables_of(pronunciation)) if syllable.stress == MAIN]


def accepted_stresses(said: Sequence[str], variants: Sequence[Sequence[str]]) -> list[int]:
    """The syllables of `said` that may bear the main stress: its own first, then those of variants as long as it."""
    alike = (variant for variant in (said, *variants) if len(syllables_of(variant)) == len(syllables_of(said)))
    return list(dict.fromkeys(index for variant in alike for index in main_stresses(variant)))


def with_stress_on(pronunciation: Sequence[str], syllable: int) -> Pronunciation:
    """Any other main stress becomes none."""
    symbols, shapes = list(pronunciation), syllables_of(pronunciation)
    for index, mark in (dict.fromkeys(main_stresses(symbols), 0) | {syllable: MAIN}).items():
        place = shapes[index].nucleus.start
        symbols[place] = f"{base_phone(symbols[place])}{mark}"
    return tuple(symbols)


def with_main_stress(word: str, pronunciation: Sequence[str]) -> Pronunciation:
    """Where a corpus marks stress and leaves out the main one, as speechocean762 often does, it is CMUdict's."""
    marks = [stress for _, stress in map(split_stress, pronunciation) if stress is not None]
    if len(marks) > 1 and MAIN not in marks:
        for variant in Lexicon.english().variants(word):
            if listed := main_stresses(variant):
                return with_stress_on(pronunciation, min(listed[0], len(syllables_of(pronunciation)) - 1))
    return tuple(pronunciation)


@lru_cache(maxsize=20_000)
def _shapes(pronunciation: Pronunciation) -> tuple[SyllableShape, ...]:
    shapes, first = [], 0
    for syllable in syllabify(pronunciation):
        places = range(first, first := first + len(syllable))
        if vowels := [place for place in places if base_phone(pronunciation[place]) in VOWELS]:
            stress = split_stress(pronunciation[vowels[0]])[1]
            shapes.append(SyllableShape(places, range(vowels[0], vowels[-1] + 1), stress))
    return tuple(shapes)
