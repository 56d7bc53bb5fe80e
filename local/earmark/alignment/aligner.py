"""Where each phone of a text lies in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.alignment.graph import Pronunciation, TextGraph, Variants, text_graph
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.alignment.viterbi import best_path
from earmark.corpus.phones import PhoneSet
from earmark.errors import InputError


@dataclass(frozen=True)
class Alignment:
    pronunciations: list[Pronunciation]  # the variant that was said, for each word
    starts: np.ndarray  # (phones,) in frames
    ends: np.ndarray  # (phones,) exclusive

    @cached_property
    def symbols(self) -> list[str]:
        return [symbol for word in self.pronunciations for symbol in word]

    @cached_property
    def word_of_phone(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.pronunciations)), [len(word) for word in self.pronunciations])

    @cached_property
    def word_bounds(self) -> np.ndarray:
        """Word w is the phones word_bounds[w]:word_bounds[w + 1]."""
        return np.cumsum([0, *map(len, self.pronunciations)])

    @property
    def as_said(self) -> list[Variants]:
        """The words, each with only the variant that was chosen."""
        return [[chosen] for chosen in self.pronunciations]

    def word_frames(self) -> np.ndarray:
        """(words, 2) starts and ends."""
        return np.stack([self.starts[self.word_bounds[:-1]], self.ends[self.word_bounds[1:] - 1]], axis=1)

    def phone_of_frame(self, frames: int) -> np.ndarray:
        """(frames,) with -1 in silence."""
        phone = np.searchsorted(self.starts, np.arange(frames), side="right") - 1
        return np.where(np.arange(frames) < self.ends[phone], phone, -1)


def fewest_frames(words: Sequence[Variants]) -> int:
    return STATES_PER_PHONE * sum(min(map(len, variants)) for variants in words)


class Aligner:
    """Forced alignment of one text, to as many sets of scores as you like."""

    def __init__(self, words: Sequence[Variants], phones: PhoneSet) -> None:
        self._words = words
        self._text: TextGraph = text_graph(words, phones)

    def __call__(self, scores: np.ndarray) -> tuple[Alignment, np.ndarray]:
        """From (frames, classes) log likelihoods, the alignment and the class of every frame."""
        path, score = best_path(self._text.graph, scores)
        if not np.isfinite(score):
            raise InputError("The text cannot be fitted to the recording. Check that it is whole, and of this text.")
        spoken = np.flatnonzero(self._text.place[path, 0] >= 0)
        places = self._text.place[path[spoken]]
        firsts = np.flatnonzero(np.diff(places, axis=0, prepend=-1).any(axis=1))
        lasts = np.append(firsts[1:], len(spoken)) - 1
        variants = {word: variant for word, variant, _ in places[firsts]}
        pronunciations = [self._words[word][variant] for word, variant in variants.items()]
        return Alignment(pronunciations, spoken[firsts], spoken[lasts] + 1), self._text.graph.emits[path]
