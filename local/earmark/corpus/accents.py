"""Differences between standard accents of English, which a pronouncing dictionary of one accent does not list."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, get_args

from earmark.corpus.british import british
from earmark.corpus.lexicon import Pronunciation, fold
from earmark.corpus.phones import SILENCE, VOWELS, split_stress, without_stress
from earmark.corpus.sound_rules import SAME, Rule, apply_rules

Accent = Literal["any", "us", "uk"]
ACCENTS: tuple[Accent, ...] = get_args(Accent)

MAX_VARIANTS = 8  # each one more lets a real mistake through

_NORTH_AMERICAN = [
    Rule(r"", r"AO(\d)(?! R\b)", [SAME, r"AA\1"]),  # caught as cot
    Rule(r"", r"\bI[HY]([12])(?= R\b)", [SAME, r"IH\1"]),  # here
    Rule(r"poor|sure|tour|moor|your", r"\bU[HW](1)(?= R\b)", [SAME, r"AO\1"]),
    Rule(r"", r"\bAE([12])(?= R\b)", [SAME, r"EH\1"]),  # marry as merry
]
# What function words shrink to in a sentence.
_WEAK_FORMS = {
    "am": "AH0 M",
    "an": "AH0 N",
    "and": "AH0 N D, AH0 N, AE0 N",
    "are": "ER0",
    "as": "AH0 Z",
    "at": "AH0 T",
    "because": "B IH0 K AH0 Z",
    "been": "B IH0 N",
    "but": "B AH0 T",
    "can": "K AH0 N",
    "could": "K AH0 D",
    "do": "D AH0",
    "does": "D AH0 Z",
    "for": "F ER0",
    "from": "F R AH0 M, F ER0 M",
    "had": "HH AH0 D, AH0 D",
    "has": "HH AH0 Z, AH0 Z",
    "have": "HH AH0 V, AH0 V",
    "he": "IY0",
    "her": "HH ER0, ER0",
    "him": "IH0 M",
    "his": "IH0 Z",
    "into": "IH1 N T AH0",
    "just": "JH AH0 S T, JH AH0 S",
    "must": "M AH0 S T, M AH0 S",
    "of": "AH0 V, AH0",
    "onto": "AA1 N T AH0",
    "or": "ER0",
    "our": "AA1 R",
    "shall": "SH AH0 L",
    "should": "SH AH0 D",
    "some": "S AH0 M",
    "than": "DH AH0 N",
    "that": "DH AH0 T",
    "their": "DH ER0",
    "them": "DH AH0 M, AH0 M",
    "there": "DH ER0",
    "to": "T AH0",
    "us": "AH0 S",
    "was": "W AH0 Z",
    "were": "W ER0",
    "will": "W AH0 L",
    "would": "W AH0 D",
    "you": "Y AH0",
    "you're": "Y ER0",
    "your": "Y ER0",
}


def pronunciations(word: str, variants: Sequence[Pronunciation], accent: Accent) -> list[Pronunciation]:
    """The ways to say a word in an accent, the usual one first, given the ways that CMUdict lists."""
    return list(_pronunciations(fold(word), tuple(map(tuple, variants)), accent))


def has_weak_form(word: str) -> bool:
    return fold(word) in _WEAK_FORMS


def said_alone(word: str, variants: Sequence[Pronunciation]) -> list[Pronunciation]:
    """Without the weak forms, which belong in a sentence. Alone, they would let "add" pass for "had"."""
    strong = [variant for variant in variants if any(phone.endswith("1") for phone in variant)]
    return strong if strong and has_weak_form(word) else list(variants)


def without_linking_r(variants: Sequence[Pronunciation]) -> list[Pronunciation]:
    """British speakers sound a final R only before a vowel."""
    return [variant for variant in variants if variant[-1] != "R"] or list(variants)


@lru_cache(maxsize=20_000)
def _pronunciations(word: str, variants: tuple[Pronunciation, ...], accent: Accent) -> tuple[Pronunciation, ...]:
    listed = [" ".join(variant) for variant in variants]
    weak = _WEAK_FORMS[word].split(", ") if word in _WEAK_FORMS else []
    ranked: list[tuple[int, str]] = []
    if accent != "uk":
        forms = apply_rules(_NORTH_AMERICAN, word, dict.fromkeys(listed + weak, 0))
        ranked += [(rank, form) for form, rank in forms.items()]
    if accent != "us":
        for american in listed + weak:
            forms = british(word, american, short_bath=accent == "any")
            ranked += [(rank, form) for form, rank in forms.items()]

    accepted: dict[Pronunciation, None] = {}
    for rank, form in sorted(ranked, key=lambda pair: pair[0]):
        phones = tuple(form.split())
        is_new = without_stress(phones) not in map(without_stress, accepted)
        if (rank == 0 and form in listed) or (is_new and (rank == 0 or len(accepted) < MAX_VARIANTS)):
            accepted[phones] = None
    return tuple(accepted)


def also_right(said: Sequence[str], variants: Sequence[Pronunciation], accent: Accent) -> list[set[str]]:
    """For each phone of the variant that was said, what else would be right there. SILENCE stands for nothing at all.

    That is whatever makes another of the word's variants, since a sound may lie between the two, and what is too
    common to list as variants.
    """
    plain, others = without_stress(said), set(map(without_stress, variants))
    sounds = [("", None), *map(split_stress, said), ("", None)]
    alternatives = []
    for place, (phone, stress) in enumerate(sounds[1:-1]):
        head, tail, before = plain[:place], plain[place + 1 :], sounds[place][0]
        right = {other[place] for other in others if len(other) == len(plain) and (*head, other[place], *tail) == other}
        if (*head, *tail) in others:
            right.add(SILENCE)
        if phone in ("AH", "IH") and stress == 0:  # weak vowels merge: "Rosa's", "roses"
            right |= {"AH", "IH"}
        if accent != "uk" and phone == "T" and before in (*VOWELS, "R") and sounds[place + 2][1] == 0:
            right.add("D")  # the flap in "city"
        alternatives.append(right - {phone})
    return alternatives
