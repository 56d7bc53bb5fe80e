"""Pronouncing dictionaries: the built-in English one, and users' own in any language and phone set."""

import gzip
import re
import unicodedata
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from earmark.corpus.ipa import from_ipa, is_ipa
from earmark.corpus.phones import ARPABET, STRESSED_ARPABET, is_english, without_stress
from earmark.errors import InputError
from earmark.io.files import read_text, write_text

Pronunciation = tuple[str, ...]

ENGLISH_PATH = Path(__file__).parents[1] / "data" / "cmudict.txt.gz"
MAX_FILE_BYTES = 100_000_000

_APOSTROPHES_AND_HYPHENS = str.maketrans("’‘ʼ`´′‐‑–−", "''''''----")
_COMMENT = re.compile(r"^\s*;;;.*|(^|\s)#.*")
_SEPARATOR = re.compile(r"[\s;]+|,(?!\d)")
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_PLAIN_LETTERS, _LIKE_ITS_SPELLING = re.compile("[a-z]{3,}"), 0.5
_PROSE = re.compile("[A-Za-z][a-z]{3,}")
_NUMBER = re.compile(r"(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")


def fold(word: str) -> str:
    """The spelling under which a word is filed: lower case, with plain apostrophes and hyphens."""
    return with_plain_marks(word).lower()


def with_plain_marks(word: str) -> str:
    return unicodedata.normalize("NFKC", word.translate(_APOSTROPHES_AND_HYPHENS))


class Lexicon:
    """Words with their accepted pronunciations, the preferred one first."""

    def __init__(self, entries: Mapping[str, Sequence[Pronunciation]]) -> None:
        merged: dict[str, list[Pronunciation]] = {}
        for word, variants in entries.items():
            known = merged.setdefault(fold(word), [])
            known[:] = dict.fromkeys([*known, *map(tuple, variants)])
        self.entries: Mapping[str, list[Pronunciation]] = merged
        self._own_words = frozenset(merged)
        self.phones = frozenset(phone for variants in merged.values() for variant in variants for phone in variant)

    @staticmethod
    def read(path: Path | str, *, as_arpabet: bool = False) -> Lexicon:
        """Read lines of a word and then its phones, in Kaldi's style or CMUdict's.

        With `as_arpabet`, the language is English, and IPA is converted. Otherwise it is a phone set of its own.
        """
        path = Path(path)
        if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: a lexicon may have {MAX_FILE_BYTES:,} bytes. Keep only the words in use.")
        text = list(map(_without_notes, read_text(path).splitlines()))
        lines = {number: fields for number, fields in enumerate(map(_fields, text), start=1) if fields}
        is_weighted = all(fields[1:] and _is_probability(fields[1]) for fields in lines.values())
        entries: dict[str, list[Pronunciation]] = {}
        for number, (word, *columns) in lines.items():
            if not (phones := _phones(columns, is_weighted)):
                raise InputError(f"{path}, line {number}: {word!r} has no phones. Write it as 'see S IY1'.")
            try:
                is_converted = as_arpabet and is_ipa(" ".join(phones))
                variants = _converted(word, phones, text[number - 1]) if is_converted else [phones]
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
            entries.setdefault(fold(_VARIANT_NUMBER.sub("", word)), []).extend(variants)
        if not entries:
            raise InputError(f"{path}: the lexicon has no words. Write one on each line, as 'see S IY1'.")
        lexicon = Lexicon(entries)
        if lexicon.is_english and (prose := sorted(filter(_PROSE.fullmatch, lexicon.phones))):
            raise InputError(f"{path}: {prose[0]!r} is not a phone. Start titles and notes with '#'.")
        return lexicon

    @staticmethod
    @cache
    def english() -> Lexicon:
        """CMUdict, in ARPAbet with stress digits."""
        text = gzip.decompress(ENGLISH_PATH.read_bytes()).decode("ascii")
        return Lexicon._over(_SortedLines(text), STRESSED_ARPABET)

    @staticmethod
    def _over(entries: Mapping[str, list[Pronunciation]], phones: frozenset[str]) -> Lexicon:
        """Wrap entries that are already folded, without reading through them."""
        lexicon = Lexicon({})
        lexicon.entries, lexicon.phones = entries, phones
        return lexicon

    def overridden_by(self, other: Lexicon) -> Lexicon:
        """Both lexicons' words and phones. A word in both has only the other's pronunciations."""
        layers: list[Any] = [other.entries, self.entries]  # ChainMap's type asks for mappings that it may write to
        both = Lexicon._over(ChainMap(*layers), self.phones | other.phones)
        both._own_words = self._own_words | other._own_words
        return both

    @property
    def is_english(self) -> bool:
        return is_english(self.phones)

    def completed(self) -> Lexicon:
        """An English lexicon overrides the built-in one. Another language's stands alone."""
        return Lexicon.english().overridden_by(self) if self.is_english else self

    def variants(self, word: str) -> list[Pronunciation]:
        return list(self.entries.get(fold(word), ()))

    def is_own(self, word: str) -> bool:
        """Whether a user listed the word, and not the built-in dictionary."""
        return fold(word) in self._own_words

    def as_text(self) -> str:
        """Kaldi's lexicon.txt, sorted by word."""
        return "".join(f"{word} {' '.join(phones)}\n" for word in sorted(self.entries) for phones in self.entries[word])

    def write(self, path: Path | str) -> None:
        write_text(Path(path), self.as_text())


def _without_notes(line: str) -> str:
    unquoted = line.replace('"', "") if line.endswith('"') else line  # elsewhere it is X-SAMPA's stress mark
    return _COMMENT.sub("", unquoted)


def _fields(line: str) -> list[str]:
    return [field for field in _SEPARATOR.split(line) if field]


def _converted(word: str, phones: Pronunciation, line: str) -> list[Pronunciation]:
    """The ARPAbet of a line's IPA. A comma or a tab may part single sounds, or whole variants."""
    if any(phone[0] in "/[" for phone in phones):
        return from_ipa(" ".join(phones))
    for prose in filter(_PLAIN_LETTERS.fullmatch, phones):  # "pen" is IPA for pen, but not in a title or a header
        if SequenceMatcher(None, fold(word), prose).ratio() < _LIKE_ITS_SPELLING:
            raise InputError(f"{prose!r} is not a phone. Start titles and notes with '#', and put IPA between slashes.")
    columns = [column.strip() for column in re.split("[,;\t]", line.partition(word)[2]) if column.strip() in phones]
    are_variants = len(columns) == len(phones) and min(map(len, columns)) > 2  # a sound has two letters at most
    return [variant for typed in (columns if are_variants else [" ".join(phones)]) for variant in from_ipa(typed)]


def _is_probability(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field)) and float(field.replace(",", ".")) <= 1


def _phones(columns: list[str], is_weighted: bool) -> Pronunciation:
    """Without the one number of Kaldi's lexiconp.txt, or the four of lexiconp_silprob.txt.

    In SAMPA, 1, 2 and 9 are phones. So a bare digit goes only if every line has a probability, or ARPAbet follows.
    """
    numbers = list(takewhile(_NUMBER.fullmatch, columns))
    rest = columns[len(numbers) :]
    if not all(map(str.isdigit, numbers[:1])) or is_weighted or (rest and set(without_stress(rest)) <= ARPABET):
        return tuple(columns[4 if len(numbers) >= 4 else min(len(numbers), 1) :])
    return tuple(columns)


class _SortedLines(Mapping[str, list[Pronunciation]]):
    """The output of `Lexicon.as_text`, searched in place: parsing it all would take longer than scoring a clip."""

    def __init__(self, text: str) -> None:
        self._text = text

    def _word_on_line_at(self, offset: int) -> str:
        start = self._text.rfind("\n", 0, offset) + 1
        return self._text[start : self._text.index(" ", start)]

    def __getitem__(self, word: str) -> list[Pronunciation]:
        start = bisect_left(range(len(self._text)), word, key=self._word_on_line_at)
        variants = []
        while start < len(self._text) and self._word_on_line_at(start) == word:
            end = self._text.index("\n", start)
            variants.append(tuple(self._text[start:end].split()[1:]))
            start = end + 1
        if not variants:
            raise KeyError(word)
        return variants

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(line.partition(" ")[0] for line in self._text.splitlines()))

    def __len__(self) -> int:
        return sum(1 for _ in self)
