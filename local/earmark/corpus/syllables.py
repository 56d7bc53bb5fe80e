"""English syllables. Between two vowels, the later takes as many consonants as can start a word."""

from collections.abc import Sequence
from itertools import pairwise

from earmark.corpus.phones import CONSONANTS, VOWELS, without_stress

_CLUSTERS = """
P R, P L, P Y, B R, B L, B Y, T R, T W, D R, D W, K R, K L, K W, K Y, G R, G L, G W, G Y, F R, F L, F Y, V Y, TH R,
SH R, HH W, HH Y, M Y, S P, S T, S K, S M, S N, S L, S W, S F, S P R, S P L, S P Y, S T R, S K R, S K W, S K Y,
T Y, D Y, N Y, S T Y
"""
_ONSETS = {(), *((phone,) for phone in CONSONANTS if phone != "NG"), *(tuple(c.split()) for c in _CLUSTERS.split(","))}
_GLIDES = {(start, end) for start in ("IH", "EH", "UH") for end in ("AH", "ER")}


def syllabify(symbols: Sequence[str]) -> list[Sequence[str]]:
    """ARPAbet, with or without stress, in runs that each have one vowel. With no vowel, there is one run.

    The British vowels of "near", "square" and "cure" are one each, though ARPAbet writes them as two.
    """
    phones = without_stress(symbols)
    vowels = [place for place, phone in enumerate(phones) if phone in VOWELS]
    starts = [
        next(start for start in range(before + 1, vowel + 1) if phones[start:vowel] in _ONSETS)
        for before, vowel in pairwise(vowels)
        if phones[before : vowel + 1] not in _GLIDES or symbols[vowel].endswith(("1", "2"))
    ]
    return [symbols[start:end] for start, end in pairwise([0, *starts, len(symbols)])]
