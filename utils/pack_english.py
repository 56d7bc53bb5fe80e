"""Rebuild the English lexicon and the spelling model in local/earmark/data from their sources.

Usage: python utils/pack_english.py cmudict.dict checkpoint20.npz

The first is the CMU Pronouncing Dictionary; the second is the weights file of g2p_en 2.1.0.
"""

import gzip
import sys
from pathlib import Path

import numpy as np

from earmark.corpus.g2p import WEIGHTS_PATH
from earmark.corpus.lexicon import ENGLISH_PATH, Lexicon
from earmark.corpus.phones import without_stress

# Readings that CMUdict lacks. They go into the lexicon, not the text rules, so that a user's lexicon can replace them.
ABBREVIATIONS = {
    "approx": "approximately",
    "apr": "april",
    "aug": "august",
    "ave": "avenue",
    "blvd": "boulevard",
    "capt": "captain",
    "cm": "centimeter|centimeters",
    "co": "company",
    "corp": "corporation",
    "dec": "december",
    "dept": "department",
    "e.g.": "for example",
    "feb": "february",
    "ft": "foot|feet|fort",
    "gov": "governor",
    "hr": "hour|h. r.",
    "hrs": "hours",
    "i.e.": "i. e.|that is",
    "inc": "incorporated",
    "jan": "january",
    "kg": "kilogram|kilograms",
    "km": "kilometer|kilometers",
    "lb": "pound|pounds",
    "lbs": "pounds",
    "lt": "lieutenant",
    "ltd": "limited",
    "mg": "milligram|milligrams",
    "ml": "milliliter|milliliters",
    "mm": "millimeter|millimeters",
    "mph": "miles per hour",
    "nov": "november",
    "oct": "october",
    "oz": "ounce|ounces",
    "prof": "professor",
    "rd": "road",
    "sep": "september",
    "sept": "september",
    "sgt": "sergeant",
    "sr": "senior",
    "vs": "versus",
}
# British words that are not said as their American spellings are, or that CMUdict has wrong.
BRITISH = {
    "aeroplane": "EH1 R AH0 P L EY2 N",
    "colouring": "K AH1 L ER0 IH0 NG",
    "furore": "F Y UH0 R AO1 R IY0",
    "gaol": "JH EY1 L",
    "jewellery": "JH UW1 AH0 L R IY0",
    "leant": "L EH1 N T",
    "maths": "M AE1 TH S",
    "nought": "N AO1 T",
    "odours": "OW1 D ER0 Z",
    "pyjamas": "P AH0 JH AA1 M AH0 Z",
    "spelt": "S P EH1 L T",
    "titbit": "T IH1 T B IH2 T",
    "tyre": "T AY1 ER0",
    "yoghurt": "Y OW1 G ER0 T",
}
# CMUdict also spells these out, which the text rules do only where the capitals or a figure call for it.
NOT_INITIALS = ("am", "cod", "us")


def pack_lexicon(source: Path) -> None:
    cmudict = Lexicon.read(source)
    entries = {word: cmudict.variants(word) for word in cmudict.entries}
    for word, readings in ABBREVIATIONS.items():
        for reading in readings.split("|"):
            phones = tuple(phone for part in reading.split() for phone in cmudict.entries[part][0])
            entries.setdefault(word, []).append(phones)
    for word, written in BRITISH.items():
        entries.setdefault(word, []).insert(0, tuple(written.split()))
    for word in NOT_INITIALS:
        spelt = without_stress(phone for letter in word for phone in entries[f"{letter}."][0])
        entries[word] = [phones for phones in entries[word] if without_stress(phones) != spelt]
    ENGLISH_PATH.write_bytes(gzip.compress(Lexicon(entries).as_text().encode("ascii"), mtime=0))


def pack_weights(source: Path) -> None:
    """Round each row of each matrix to eight bits, a quarter of the size."""
    packed = {}
    for name, weights in np.load(source).items():
        if weights.ndim == 1:
            packed[name] = weights
        else:
            step = np.abs(weights).max(axis=1, keepdims=True) / 127
            packed[name], packed[f"{name}.step"] = np.round(weights / step).astype(np.int8), step
    np.savez_compressed(WEIGHTS_PATH, allow_pickle=False, **packed)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    pack_lexicon(Path(sys.argv[1]))
    pack_weights(Path(sys.argv[2]))
