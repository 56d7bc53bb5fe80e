"""The clips that the stress network learns from, each with the syllables that are stressed in its audio."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from earmark.alignment.graph import Variants
from earmark.corpus.lexicon import Lexicon, Pronunciation
from earmark.corpus.stress import accepted_stresses, syllables_of
from earmark.corpus.utterance import BEST_SCORE, Utterance
from earmark.io.audio import SAMPLE_RATE
from earmark.scoring.results import WordResult
from earmark.training.moved_stress import another_syllable, restressed, say_with_stress
from earmark.training.synthetic_errors import VOICES

Kind = Literal["native", "learner", "resynthesised", "synthetic"]

_MOVED_RATE = 0.65  # of the words of a resynthesised recording
_ALONE_RATE = 0.25  # of the words of a recording, that are also cut out of it
_WORDS_AROUND = (0, 0, 0, 1, 2, 2, 3)  # on each side of a synthetic word, at most
_PAUSE_SAMPLES = SAMPLE_RATE // 5
_FADE = np.linspace(0, 1, SAMPLE_RATE // 100, dtype=np.float32)


class Clip(msgspec.Struct):
    kind: Kind
    dev: bool
    words: list[Pronunciation]
    stressed: dict[int, int]  # a word's place -> its stressed syllable; only where that is known
    audio: str = ""


class Text(NamedTuple):
    """An utterance with the words that can teach stress."""

    utterance: Utterance
    variants: Sequence[Variants]
    usable: list[int]

    @classmethod
    def of(cls, utterance: Utterance, variants: Sequence[Variants]) -> Text:
        """Those have one accepted stress, and a native said them, or no assessor faulted their stress."""
        marks = [rating.words["stress"] for rating in utterance.ratings.values() if "stress" in rating.words]

        def is_usable(index: int) -> bool:
            listed = Lexicon.english().variants(utterance.words[index])
            accepted = {tuple(accepted_stresses(said, listed)) for said in (*variants[index], *listed)}
            is_clear = bool(listed) and len(accepted) == 1 and len(*accepted) == 1
            is_right = all(own[index] == BEST_SCORE for own in marks) if marks else utterance.native
            return is_clear and is_right and all(len(syllables_of(said)) > 1 for said in variants[index])

        return cls(utterance, variants, list(filter(is_usable, range(len(variants)))))


def by_turns(texts: Sequence[Text]) -> list[Text]:
    """Each speaker's richest text, then each one's next, so that any first part has many voices and many words."""
    of_speaker = defaultdict(list)
    for text in sorted(texts, key=lambda text: -len(text.usable) / (len(text.variants) + 5)):
        of_speaker[text.utterance.speaker].append(text)
    return [text for text in chain.from_iterable(zip_longest(*of_speaker.values())) if text and text.usable]


def recorded(
    text: Text, samples: np.ndarray, aligned: Sequence[WordResult], move: bool, generator: np.random.Generator
) -> Iterator[tuple[Clip, np.ndarray]]:
    """The recording, and some of its words alone. `aligned` is to the first variant of each word."""
    words, is_dev = [tuple(own[0]) for own in text.variants], text.utterance.split == "dev"
    kind: Kind = "resynthesised" if move else "native" if text.utterance.native else "learner"
    usable = [index for index in text.usable if aligned[index].start is not None]
    stressed = {index: _stress(words[index], move and generator.random() < _MOVED_RATE, generator) for index in usable}
    yield Clip(kind, is_dev, words, stressed), restressed(samples, aligned, stressed, generator) if move else samples
    for index in usable if not is_dev else ():
        if generator.random() < _ALONE_RATE:
            alone = _cut_out(samples, aligned[index])
            alone = restressed(alone, aligned, {index: stressed[index]}, generator) if move else alone
            yield Clip(kind, is_dev, [words[index]], {0: stressed[index]}), _trimmed(alone)


def synthetic(text: Text, index: int, generator: np.random.Generator) -> Iterator[tuple[Clip, np.ndarray]]:
    """That word among a few of its neighbours, said twice: each word has its usual stress in one, and not the other."""
    most, voice = generator.choice(_WORDS_AROUND), VOICES[generator.integers(len(VOICES))]
    before, after = (int(generator.integers(most + 1)) for _ in range(2))
    first, end = max(index - before, 0), index + after + 1
    words = [tuple(own[0]) for own in text.variants[first:end]]
    moved_first = {place - first: generator.random() < 0.5 for place in text.usable if first <= place < end}
    for is_first in (True, False):
        stressed = {int(n): _stress(words[n], moved == is_first, generator) for n, moved in moved_first.items()}
        samples = np.pad(say_with_stress(voice, words, stressed, generator), _PAUSE_SAMPLES)
        yield Clip("synthetic", text.utterance.split == "dev", words, stressed), samples


def _stress(word: Pronunciation, move: bool, generator: np.random.Generator) -> int:
    return another_syllable(word, generator) if move else accepted_stresses(word, [])[0]


def _cut_out(samples: np.ndarray, word: WordResult) -> np.ndarray:
    """Silent but for that word, which keeps its times."""
    start, end = (round((seconds or 0) * SAMPLE_RATE) for seconds in (word.start, word.end))
    alone = samples[:end].copy()
    alone[:start] = 0
    alone[start : start + len(_FADE)] *= _FADE
    alone[-len(_FADE) :] *= _FADE[::-1]
    return np.pad(alone, (0, _PAUSE_SAMPLES))


def _trimmed(samples: np.ndarray) -> np.ndarray:
    return np.pad(np.trim_zeros(samples), _PAUSE_SAMPLES)
