"""Rewrite rules over a word's ARPAbet, which its spelling can condition."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

SAME = r"\g<0>"
VOWEL = r"[A-Z]{2}\d"


class Rule(NamedTuple):
    """In words that match `spelling`, what matches `sound` becomes one of `outcomes`, the usual one first.

    Phones are separated by spaces. Every match in a word changes alike, as it does in one speaker's mouth.
    """

    spelling: str
    sound: str
    outcomes: Sequence[str]


def apply_rules(rules: Iterable[Rule], word: str, forms: dict[str, int]) -> dict[str, int]:
    """The forms that result, each with its rank: how far from the usual outcomes it strays."""
    for spelling, sound, outcomes in rules:
        if not re.search(spelling, word) or not any(re.search(sound, form) for form in forms):
            continue
        rewritten: dict[str, int] = {}
        for form, rank in forms.items():
            for extra, outcome in enumerate(outcomes):
                new = " ".join(re.sub(sound, outcome, form).split())
                rewritten[new] = min(rank + extra, rewritten.get(new, rank + extra))
        forms = rewritten
    return forms
