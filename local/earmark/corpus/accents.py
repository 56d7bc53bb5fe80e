"""Differences between standard accents of English, which a pronouncing dictionary of one accent does not list."""

from collections.abc import Sequence
from typing import Literal

from earmark.corpus.british import british
from earmark.corpus.lexicon import Pronunciation, fold
from earmark.corpus.phones import SILENCE, VOWELS, split_stress, without_stress
from earmark.corpus.sound_rules import SAME, Rule, apply_rules

Accent = Literal["any", "us", "uk"]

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
    "and": "AH0 N D, AH0 N, AE1 N",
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
    word = fold(word)
    listed = [" ".join(variant) for variant in variants]
    weak = _WEAK_FORMS[word].split(", ") if word in _WEAK_FORMS else []
    ranked: list[tuple[int, str]] = []
    if accent != "uk":
        forms = apply_rules(_NORTH_AMERICAN, word, dict.fromkeys(listed + weak, 0))
        ranked += [(rank, form) for form, rank in forms.items()]
    if accent != "us":
        for american in listed + weak:
            forms = british(word, american, short_bath=accent == "any", linking=True)
            ranked += [(rank, form) for form, rank in forms.items()]

    accepted: dict[Pronunciation, None] = {}
    for rank, form in sorted(ranked, key=lambda pair: pair[0]):
        phones = tuple(form.split())
        is_new = without_stress(phones) not in map(without_stress, accepted)
        if (rank == 0 and form in listed) or (is_new and (rank == 0 or len(accepted) < MAX_VARIANTS)):
            accepted[phones] = None
    return list(accepted)


_BEFORE_R = {"IY": ["IH"], "IH": ["IY"], "UW": ["UH", "AO"], "UH": ["AO"], "AE": ["EH"]}  # here, poor, marry


def also_right(word: Sequence[str]) -> list[list[str]]:
    """For each phone, what else a native speaker may say in its place. SILENCE stands for nothing at all."""
    sounds = [("", None), *map(split_stress, word), ("", None)]
    alternatives = []
    for (before, _), (phone, stress), (after, next_stress) in zip(sounds, sounds[1:], sounds[2:], strict=False):
        follows_vowel, precedes_vowel = before in VOWELS, after in VOWELS
        rules = [
            (phone == "AH" and stress == 0, ["IH"]),  # weak vowels merge: "Rosa's", "roses"
            (phone == "IH" and stress == 0, ["AH"]),
            (phone == "AO" and after != "R", ["AA"]),  # "caught" as "cot"
            (after == "R", _BEFORE_R.get(phone, [])),
            (phone == "R" and follows_vowel and not precedes_vowel, [SILENCE]),  # non-rhotic "car"
            (phone == "ER" and stress == 0, ["AH", "R"] if precedes_vowel else ["AH"]),  # "water", "around"
            (phone == "T" and (follows_vowel or before == "R") and next_stress == 0, ["D"]),  # the flap in "city"
        ]
        alternatives.append([other for applies, others in rules if applies for other in others])
    return alternatives
