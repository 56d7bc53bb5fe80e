"""A word with its accepted pronunciations, and the two ways in which those combine."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

from earmark.corpus.lexicon import Pronunciation

MAX_VARIANTS = 64


@dataclass(frozen=True)
class Word:
    text: str  # as the user wrote it, without the punctuation around it
    variants: tuple[Pronunciation, ...]  # the likeliest first
    guessed: bool = False  # from spelling, wholly or in part
    optional: bool = False  # a reader may leave it out, as they may a word in brackets
    own: bool = False  # a user listed it, or its stem, so no accent adds to its variants
    gap: str = ""  # the spaces and punctuation before it


def joined(parts: Iterable[Word]) -> Word:
    """One part after another, keeping the combinations that stray least from each part's preferred variant."""
    ranked: list[tuple[int, Pronunciation]] = [(0, ())]
    guessed = False
    for part in parts:
        longer = ((cost + rank, head + tail) for cost, head in ranked for rank, tail in enumerate(part.variants))
        ranked = sorted(longer)[:MAX_VARIANTS]
        guessed |= part.guessed
    return Word("", tuple(dict.fromkeys(phones for _, phones in ranked)), guessed)


def either(readings: Iterable[Word]) -> Word:
    """Alternatives, taken in turn so that the limit drops a reading's rarer variants before any whole reading."""
    words = list(readings)
    in_turn = chain.from_iterable(zip_longest(*(word.variants for word in words)))
    variants = tuple(dict.fromkeys(phones for phones in in_turn if phones is not None))
    return Word("", variants[:MAX_VARIANTS], any(word.guessed for word in words))
