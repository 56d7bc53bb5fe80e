"""`earmark.Comparer`: two recordings of a text in, their distance at every character out."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.comparison.contrast import Expert, contrast
from earmark.comparison.recogniser import Recogniser, Recognition
from earmark.comparison.results import Comparison
from earmark.comparison.settings import ENGLISH_RECOGNISER
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.text import pronounce
from earmark.errors import InputError
from earmark.io.audio import SAMPLE_RATE, Source, samples_of

if TYPE_CHECKING:
    from earmark.corpus.synthesis import Voice

VOICE = "en_US-ljspeech-medium"
_WORDS_IN_A_BREATH = 40  # the voice's time and memory are quadratic in a sentence's length
_PAUSE_SAMPLES = SAMPLE_RATE // 5


class Comparer:
    def __init__(self, recogniser: str | Path = ENGLISH_RECOGNISER) -> None:
        """`recogniser` is a character CTC model on the Hugging Face hub, or its folder."""
        self.recogniser = Recogniser(str(recogniser))

    def compare(self, learner: Source, experts: Source | Sequence[Source] | None, text: str) -> Comparison:
        """With no expert, one is synthesised. Bad input raises `InputError`."""
        words = self.recogniser.alphabet.spell(text)
        sources = [experts] if isinstance(experts, str | PathLike | np.ndarray) else experts or []
        own = self.recognise(learner, words)
        heard = [
            Expert(f"expert {number}" if isinstance(source, np.ndarray) else str(source), self.recognise(source, words))
            for number, source in enumerate(sources, 1)
        ] or [Expert(f"the voice {VOICE}", self.synthesised(words), synthesised=True)]
        return contrast(text, words, own, heard, self.recogniser.alphabet)

    def recognise(self, audio: Source, words: Sequence[str]) -> Recognition:
        samples = samples_of(audio)
        try:
            return self.recogniser.recognise(samples, words)
        except InputError as error:
            raise InputError(f"{'The array' if isinstance(audio, np.ndarray) else audio}: {error}") from error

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


def compare(learner: Source, experts: Source | Sequence[Source] | None, text: str) -> Comparison:
    """One comparison with the English recogniser. For many, keep a `Comparer`."""
    return Comparer().compare(learner, experts, text)
