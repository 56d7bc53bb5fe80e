"""The first alignment of a large corpus, by a model that exists already, and its cutting into segments."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from earmark.alignment.aligner import Aligner
from earmark.alignment.graph import Variants
from earmark.console import progress
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.corpus.utterance import Utterance
from earmark.errors import InputError
from earmark.features.frames import FRAME_SAMPLES, normalise_loudness
from earmark.io.audio import read_audio
from earmark.parallel import map_on_cores
from earmark.scoring.scorer import Scorer
from earmark.training.speech_store import Entry, Segment, aligned
from earmark.training.splicing import likeness_of
from earmark.training.synthetic_errors import say_with_errors

_NETWORK_WEIGHT = 0.3  # beside the Gaussians, which place boundaries better
_SHORTEST_FRAMES, _LONGEST_FRAMES = 400, 1000
_MARGIN_FRAMES = 50  # of silence, kept before and after
_SYNTHETIC_WORDS = (1, 1, 4, 7, 7, 10)
_SYNTHETIC_SPEAKERS = 8  # for the cap on a speaker's minutes; each voice comes in many pitches


class Bootstrap:
    def __init__(self, model: str, phones: PhoneSet) -> None:
        """`model` is a folder, or empty for the one that `earmark align` uses."""
        self._aligner, self._phones = Scorer.load(model or None, fast=not model), phones
        self._confusion = np.zeros((len(phones), len(phones)))
        if self._aligner.model.phones.names != phones.names:
            raise InputError("The corpus's phones are not the aligner's. Name another model as adapt.aligner.")

    def real(self, recordings: Iterable[tuple[Utterance, Sequence[Variants]]]) -> Iterator[Entry]:
        def entries_of(recording: tuple[Utterance, Sequence[Variants]]) -> list[Entry]:
            (utterance, words), english = recording, Lexicon.english()
            vouched = [utterance.native and bool(english.variants(word)) for word in utterance.words]
            variants = [list(map(list, word)) for word in words]
            whole = Segment(utterance.speaker, utterance.split == "dev", variants, vouched, utterance.words)
            return list(self._segments(whole, read_audio(Path(utterance.audio))))

        for entry in chain.from_iterable(progress(map_on_cores(entries_of, recordings), "aligning")):
            self._confusion += entry.confusion
            yield entry

    def synthetic(self, texts: Sequence[Sequence[Variants]], count: int) -> Iterator[Entry]:
        """Stretches of the texts, said with errors between the phones that `real` found alike."""

        def entries_of(number: int) -> list[Entry]:
            generator = np.random.default_rng(number)
            length, text = int(generator.choice(_SYNTHETIC_WORDS)), sentences[int(generator.integers(len(sentences)))]
            meant = [
                variants[0] for variants in text[int(generator.integers(max(len(text) - length, 0) + 1)) :][:length]
            ]
            spoken, samples = say_with_errors(meant, likeness_of(self._confusion), self._phones, generator)
            speaker = f"synthetic{number % _SYNTHETIC_SPEAKERS}"
            return list(self._segments(Segment(speaker, False, [[w] for w in spoken], [True] * len(spoken)), samples))

        sentences = [text for text in texts if len(text) > 3] or texts
        yield from chain.from_iterable(progress(map_on_cores(entries_of, range(count)), "synthesising", count))

    def _segments(self, whole: Segment, samples: np.ndarray) -> Iterator[Entry]:
        acoustic = self._aligner.encode(samples)
        scores = acoustic.gaussian + _NETWORK_WEIGHT * acoustic.together.log_likelihoods
        samples, (starts, ends) = (
            normalise_loudness(samples),
            Aligner(whole.words, self._phones)(scores)[0].word_frames().T,
        )
        between = [0, *(ends[:-1] + starts[1:]) // 2, len(scores)]
        for first, last in _sentences(starts, ends):
            start = max(between[first], starts[first] - _MARGIN_FRAMES)
            end = min(between[last], ends[last - 1] + _MARGIN_FRAMES)
            own = (field[first:last] for field in (whole.words, whole.vouched, whole.text))
            part = Segment(whole.speaker, whole.dev, *own)  # type: ignore[arg-type]
            labels = aligned(part, scores[start:end], acoustic.together.phone_posteriors[start:end], self._phones)
            yield Entry(part, samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES], *labels)


def _sentences(starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[int, int]]:
    """Ranges of words, cut at the longest pauses."""
    first, pauses = 0, np.append(0, starts[1:] - ends[:-1])
    while ends[-1] - starts[first] > _LONGEST_FRAMES and first + 1 < len(starts):
        lengths = starts - starts[first]
        fitting = np.flatnonzero((lengths > _SHORTEST_FRAMES) & (lengths <= _LONGEST_FRAMES))
        cut = int(fitting[pauses[fitting].argmax()]) if len(fitting) else first + 1
        yield first, cut
        first = cut
    yield first, len(starts)
