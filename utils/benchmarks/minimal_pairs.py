"""Dictionary words that are one sound apart."""

import re
from collections import defaultdict
from collections.abc import Iterator

from earmark.corpus.accents import pronunciations
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import without_stress

FUNCTION_WORD = re.compile(
    "and|are|but|can|did|does|for|from|had|has|have|her|him|his|its|not|shall|she|than|that|the|their|them|then|there|"
    "these|they|this|those|was|were|what|when|which|who|will|with|would|you|your",
    re.IGNORECASE,
)


class MinimalPairs:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._words = lexicon, defaultdict(list)
        for word, *symbols in map(str.split, lexicon.as_text().splitlines()):
            if word.isalpha() and len(word) > 1:
                for pattern in self._patterns(without_stress(symbols)):
                    self._words[pattern].append(word)

    def of(self, word: str, shortest: int = 3) -> list[str]:
        """Words that differ from this content word in one phone, and sound like it in no standard accent."""
        listed = self._lexicon.variants(word)
        if FUNCTION_WORD.fullmatch(word) or not listed or len(listed[0]) < shortest:
            return []
        near = {other for pattern in self._patterns(without_stress(listed[0])) for other in self._words[pattern]}
        sounds = self._sounds(word)
        return sorted(o for o in near if len(self._lexicon.variants(o)) == 1 and sounds.isdisjoint(self._sounds(o)))

    def _sounds(self, word: str) -> set[tuple[str, ...]]:
        return set(map(without_stress, pronunciations(word, self._lexicon.variants(word), "any")))

    @staticmethod
    def _patterns(sounds: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        return ((*sounds[:place], "?", *sounds[place + 1 :]) for place in range(len(sounds)))
