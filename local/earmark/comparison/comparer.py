"""`earmark.Comparer`: two recordings of a text in, their distance at every character out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from earmark.comparison.alphabet import all_spelt
from earmark.comparison.contrast import Expert, contrast
from earmark.comparison.reading import reading, without_unread
from earmark.comparison.recogniser import Recogniser, Recognition
from earmark.comparison.results import Comparison
from earmark.comparison.settings import ENGLISH_RECOGNISER
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.text import pronounce
from earmark.errors import InputError
from earmark.io.audio import SAMPLE_RATE, Source, name_of, read_audio, with_rate

if TYPE_CHECKING:
    from earmark.corpus.synthesis import Voice

VOICE = "en_US-ljspeech-medium"


class Comparer:
    def __init__(self, recogniser: str | Path = ENGLISH_RECOGNISER) -> None:
        """`recogniser` is a character CTC model on the Hugging Face hub, or its folder."""
        self.recogniser = Recogniser(str(recogniser))

    def compare(
        self, learner: Source, experts: Source | Sequence[Source] | None, text: str, *, sample_rate: int | None = None
    ) -> Comparison:
        """With no expert, one is synthesised. `sample_rate` is that of any arrays. Bad input raises `InputError`."""
        return self.compare_with_audio(learner, experts, text, sample_rate=sample_rate)[0]

    def compare_with_audio(
        self, learner: Source, experts: Source | Sequence[Source] | None, text: str, *, sample_rate: int | None = None
    ) -> tuple[Comparison, list[np.ndarray]]:
        """Also gives the samples, for a page to play: the learner's, and then each expert's."""
        written, sources = self.recogniser.alphabet.words_of(text), _each(experts)
        audio = [read_audio(with_rate(source, sample_rate)) for source in (learner, *sources)]
        with _naming(learner):
            frames, duration = self.recogniser.log_probabilities(audio[0]), len(audio[0]) / SAMPLE_RATE
            written = without_unread(written, partial(self.recogniser.aligned, frames, duration))
            own = self.recogniser.aligned(frames, duration, words := all_spelt(written))
        heard = []
        for number, (source, samples) in enumerate(zip(sources, audio[1:], strict=True), 1):
            with _naming(source):
                heard.append(Expert(name_of(source, f"expert {number}"), self.recogniser.recognise(samples, words)))
        if not heard:
            audio.append(self._say(words))
            heard.append(Expert(f"the voice {VOICE}", self.recogniser.recognise(audio[1], words), synthesised=True))
        result = contrast(text, words, own, heard, self.recogniser.alphabet)
        result.reading = reading(written, result.characters, own, [expert.recognition for expert in heard])
        return result, audio

    def recognise(self, audio: Source, words: Sequence[str]) -> Recognition:
        samples = read_audio(audio)
        with _naming(audio):
            return self.recogniser.recognise(samples, words)

    def synthesised(self, words: Sequence[str]) -> Recognition:
        return self.recogniser.recognise(self._say(words), words)

    def _say(self, words: Sequence[str]) -> np.ndarray:
        if not self.recogniser.is_english:
            raise InputError("An expert can be synthesised only for the English recogniser. Give a recording of one.")
        phones = [word.variants[0] for word in pronounce(" ".join(words), Lexicon.english())]
        return self._voice.read(phones)

    @cached_property
    def _voice(self) -> Voice:
        from earmark.corpus.synthesis import Voice

        return Voice(VOICE)


def compare(
    learner: Source, experts: Source | Sequence[Source] | None, text: str, *, sample_rate: int | None = None
) -> Comparison:
    """One comparison with the English recogniser. For many, keep a `Comparer`."""
    return Comparer().compare(learner, experts, text, sample_rate=sample_rate)


@contextmanager
def _naming(audio: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name_of(audio)}: {error}") from error


def _each(sources: Any) -> Sequence[Source]:
    """A tuple is several recordings, unless it is an array with its rate."""
    if isinstance(sources, list | tuple) and not any(isinstance(member, Real) for member in sources):
        return sources
    return [] if sources is None else [sources]
