"""Copies of native speech for the phone classifier: in other conditions, with spliced errors, and as words alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earmark.corpus.phones import PhoneSet, without_stress
from earmark.training.conditions import degraded
from earmark.training.speech_store import Segment, SpeechStore
from earmark.training.splicing import Splicer, joined, likeness_of

_SPLICE_RATE = 0.2
_DEGRADED_SHARE = 0.4  # of spliced copies and words alone
_SHORTEST_WORD_FRAMES = 30  # a shorter one is too reduced to stand alone
_PAUSE_SAMPLES = 3200


class Copy(NamedTuple):
    kind: str
    samples: np.ndarray
    words: slice = slice(None)  # of the segment's
    expected: list[list[str]] | None = None  # [word][phone], where the audio has errors
    said: list[list[str | None]] | None = None  # the same, with "" for nothing


class Perturber:
    def __init__(self, store: SpeechStore, phones: PhoneSet) -> None:
        self._store, self._phones = store, phones
        self._splicer = Splicer(store.spans(), likeness_of(store.confusion))

    def copies(self, segment: Segment, rounds: int, generator: np.random.Generator) -> Iterator[Copy]:
        """The segment as it is, and then `rounds` of each kind."""
        audio, spans = self._store.audio, self._splicer.spans
        first, end = np.searchsorted(spans.starts, [segment.start, segment.end])
        opening = first + np.flatnonzero(self._store.labels.opens_word[spans.starts[first:end]])
        word_starts, word_ends = spans.starts[opening], spans.ends[np.append(opening[1:], end) - 1]

        def by_word(numbers: np.ndarray) -> list[list[str]]:
            return [[self._phones.names[number] for number in word] for word in np.split(numbers, opening[1:] - first)]

        def now_and_then_degraded(samples: np.ndarray) -> np.ndarray:
            return self.degraded(samples, generator) if generator.random() < _DEGRADED_SHARE else samples

        expected = [
            next(variant for variant in variants if list(without_stress(variant)) == names)
            for variants, names in zip(segment.words, by_word(spans.phones[first:end]), strict=True)
        ]
        yield Copy("clean", whole := joined(audio, np.arange(segment.start, segment.end)))
        for _ in range(rounds):
            yield Copy("degraded", self.degraded(whole, generator))
            if end - first > 1 and (edits := self._splicer.draw(first, end, _SPLICE_RATE, generator)):
                samples = joined(audio, self._splicer.frames(segment.start, segment.end, edits))
                said = by_word(self._splicer.said(first, end, edits))
                nothing = self._phones.names[0]
                heard: list[list[str | None]] = [["" if name == nothing else name for name in word] for word in said]
                yield Copy("spliced", now_and_then_degraded(samples), expected=expected, said=heard)
            if len(opening) > 1 and len(long := np.flatnonzero(word_ends - word_starts >= _SHORTEST_WORD_FRAMES)):
                word = generator.choice(long)
                samples = np.pad(joined(audio, np.arange(word_starts[word], word_ends[word])), _PAUSE_SAMPLES)
                yield Copy("word", now_and_then_degraded(samples), slice(word, word + 1))

    def degraded(self, samples: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        return degraded(samples, lambda length: self._store.any_speech(length, generator), generator)
