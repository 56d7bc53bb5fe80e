"""Phone symbols. Any set will do; ARPAbet's stress digits are the only convention known here."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from earmark.io.files import write_text

SILENCE = "<sil>"
VOWELS = ("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW")
CONSONANTS = (*"BDFGKLMNPRSTVWYZ", "CH", "DH", "HH", "JH", "NG", "SH", "TH", "ZH")
ARPABET = frozenset(VOWELS + CONSONANTS)
STRESSED_ARPABET = frozenset(CONSONANTS) | {vowel + stress for vowel in VOWELS for stress in "012"}
_OTHER_VOWEL = re.compile(r"(?![AIU]X|E[LMN]\b)[AEIOUaeiou]")  # AX, EL and the like extend ARPAbet
_IPA_LETTER, _NOT_IPA = re.compile("[\u0250-\u02ffæðŋøθ]"), re.compile("[A-Z@]")


@cache
def split_stress(symbol: str) -> tuple[str, int | None]:
    """AH0 is (AH, 0). Other digits, such as tones, are part of the phone."""
    if symbol[:-1] in VOWELS and symbol[-1] in "012":
        return symbol[:-1], int(symbol[-1])
    return symbol, None


def base_phone(symbol: str) -> str:
    return split_stress(symbol)[0]


def without_stress(symbols: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(base_phone, symbols))


def is_english(symbols: Iterable[str]) -> bool:
    """Whether the phones include all of ARPAbet, or are mostly from it.

    The vowels must be too, since capital letters are the consonants of many languages' phone sets.
    """
    phones = set(without_stress(symbols))
    other_vowels = [phone for phone in phones - ARPABET if _OTHER_VOWEL.match(phone)]
    has_its_vowels = len(phones.intersection(VOWELS)) >= 3 * len(other_vowels)
    return phones >= ARPABET or (has_its_vowels and len(phones & ARPABET) > len(phones - ARPABET))


class PhoneSet:
    """Numbers the stress-free phones. Silence is 0."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.names = [SILENCE, *sorted({base_phone(symbol) for symbol in symbols} - {SILENCE})]
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self.is_english = is_english(self.names[1:])
        self.is_ipa = any(map(_IPA_LETTER.search, self.names)) and not any(map(_NOT_IPA.search, self.names[1:]))

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, symbol: str) -> bool:
        return base_phone(symbol) in self._numbers

    def numbers(self, symbols: Sequence[str]) -> list[int]:
        return [self._numbers[base_phone(symbol)] for symbol in symbols]

    @classmethod
    def read(cls, path: Path) -> PhoneSet:
        return cls(line.split()[0] for line in path.read_text(encoding="utf-8").splitlines())

    def write(self, path: Path) -> None:
        """As a Kaldi symbol table."""
        write_text(path, "".join(f"{name} {number}\n" for number, name in enumerate(self.names)))
