"""A recogniser's characters, and text as people type it spelt in them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np

from earmark.corpus import numerals
from earmark.corpus.abbreviations import SYMBOLS
from earmark.corpus.lexicon import Lexicon, fold
from earmark.corpus.pronouncer import is_spoken
from earmark.corpus.text import in_brackets, written_words
from earmark.errors import InputError

_FIGURES = re.compile(r"[^\sa-z]*\d[^\sa-z]*(?:st|nd|rd|th|s)?(?![a-z])|\d+")


class SpeltWord(NamedTuple):
    written: str
    spelt: list[str]  # a figure or a compound is several words to the recogniser
    optional: bool  # it is in brackets, and may be a note such as [laughs]


def all_spelt(words: Iterable[SpeltWord]) -> list[str]:
    return [part for word in words for part in word.spelt]


class Alphabet:
    def __init__(self, vocabulary: Mapping[str, int], blank: int, english: bool) -> None:
        """Figures and symbols can be read out only in English."""
        self.blank, self._english = blank, english
        self._columns = {" " if token == "|" else token.lower(): number for token, number in vocabulary.items()}
        self._letters = {number: letter for letter, number in self._columns.items() if len(letter) == 1}

    def spell(self, text: str) -> list[str]:
        """The words in lower case, without punctuation."""
        return all_spelt(self.words_of(text))

    def words_of(self, text: str) -> list[SpeltWord]:
        """Those that have letters. A note in another script cannot have been read, so it is left out."""
        words = []
        for written, is_aside in zip(written_words(text, Lexicon({})), in_brackets(text, Lexicon({})), strict=True):
            with suppress(*[InputError] if is_aside else []):
                if spelt := "".join(self._letters_of(written)).split():
                    words.append(SpeltWord(written, spelt, is_aside))
        if all(word.optional for word in words):
            raise InputError("The text has no words. Give the words that the speaker was asked to read.")
        return words

    def columns(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The characters to align, with any word separators, and which of them are letters."""
        characters = (" " if " " in self._columns else "").join(words)
        return np.array([self._columns[letter] for letter in characters]), np.array(list(characters)) != " "

    def letter(self, column: int) -> str:
        """Empty for the blank."""
        return "" if column == self.blank else self._letters.get(column, "")

    def decode(self, log_probabilities: np.ndarray) -> list[tuple[str, int, int]]:
        """Greedy CTC decoding: each word, with the frames of its first letter and its last."""
        best = log_probabilities.argmax(axis=1)
        spikes = [(self.letter(best[frame]), frame) for frame in np.flatnonzero(np.diff(best, prepend=-1)).tolist()]
        runs = groupby((spike for spike in spikes if spike[0]), lambda spike: spike[0].isspace())
        words = [list(run) for is_space, run in runs if not is_space]
        return [("".join(letter for letter, _ in word), word[0][1], word[-1][1]) for word in words]

    def _letters_of(self, written: str) -> Iterator[str]:
        for character in self._read_out(fold(written)) if self._english else fold(written):
            bare = unicodedata.normalize("NFKD", character)[0]
            if known := next((form for form in (character, bare) if form in self._columns), None):
                yield known
            elif is_spoken(character):
                raise InputError(
                    f"The recogniser has no character for {character!r}, in {written!r}. "
                    "Write the word out in letters, or name a recogniser for its language."
                )
            elif character in "- ":
                yield " "

    @staticmethod
    def _read_out(word: str) -> str:
        def reading(figure: re.Match[str]) -> str:
            parts = [figure[0]] if numerals.readings(figure[0]) else re.split(r"(\d+)", figure[0])
            return " ".join(["", *((numerals.readings(part) or [part])[0] for part in parts), ""])

        return "".join(f" {SYMBOLS[sign][0]} " if sign in SYMBOLS else sign for sign in _FIGURES.sub(reading, word))
