"""Differences between standard accents of English, which a pronouncing dictionary of one accent does not list."""

from collections.abc import Sequence

from earmark.corpus.phones import SILENCE, VOWELS, split_stress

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
