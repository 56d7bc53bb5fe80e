"""`earmark.Comparer`: two recordings of a text in, their distance at every character out."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from earmark.comparison.contrast import Expert, contrast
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
_WORDS_IN_A_BREATH = 40  # the voice's time and memory are quadratic in a sentence's length
_PAUSE_SAMPLES = SAMPLE_RATE // 5


class Comparer:
    def __init__(self, recogniser: str | Path = ENGLISH_RECOGNISER) -> None:
        """`recogniser` is a character CTC model on the Hugging Face hub, or its folder."""
        self.recogniser = Recogniser(str(recogniser))

    def compare(
        self, learner: Source, experts: Source | Sequence[Source] | None, text: str, *, sample_rate: int | None = None
    ) -> Comparison:
        """With no expert, one is synthesised. `sample_rate` is that of any arrays. Bad input raises `InputError`."""
        words = self.recogniser.alphabet.spell(text)
        own = self.recognise(with_rate(learner, sample_rate), words)
        heard = [
            Expert(name_of(source, f"expert {number}"), self.recognise(with_rate(source, sample_rate), words))
            for number, source in enumerate(_each(experts), 1)
        ] or [Expert(f"the voice {VOICE}", self.synthesised(words), synthesised=True)]
        return contrast(text, words, own, heard, self.recogniser.alphabet)

    def recognise(self, audio: Source, words: Sequence[str]) -> Recognition:
        samples = read_audio(audio)
        try:
            return self.recogniser.recognise(samples, words)
        except InputError as error:
            raise InputError(f"{name_of(audio)}: {error}") from error

    def synthesised(self, words: Sequence[str]) -> Recognition:
        if not self.recogniser.is_english:
            raise InputError("An expert can be synthesised only for the English recogniser. Give a recording of one.")
        phones = [word.variants[0] for word in pronounce(" ".join(words), Lexicon.english())]
        breaths = (phones[first : first + _WORDS_IN_A_BREATH] for first in range(0, len(phones), _WORDS_IN_A_BREATH))
        speech = np.concatenate([np.pad(self._voice.say(breath), _PAUSE_SAMPLES) for breath in breaths])
        return self.recogniser.recognise(speech, words)

    @cached_property
    def _voice(self) -> "Voice":
        from earmark.corpus.synthesis import Voice

        return Voice(VOICE)


def compare(
    learner: Source, experts: Source | Sequence[Source] | None, text: str, *, sample_rate: int | None = None
) -> Comparison:
    """One comparison with the English recogniser. For many, keep a `Comparer`."""
    return Comparer().compare(learner, experts, text, sample_rate=sample_rate)


def _each(sources: Any) -> Sequence[Source]:
    """A tuple is several recordings, unless it is an array with its rate."""
    if isinstance(sources, list | tuple) and not any(isinstance(member, Real) for member in sources):
        return sources
    return [] if sources is None else [sources]
