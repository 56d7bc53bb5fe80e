"""A synthetic voice for the learner to copy. It runs here: a browser's own voices may send the text elsewhere."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from starlette.exceptions import HTTPException

from earmark.console import log
from earmark.corpus.breaks import break_between
from earmark.corpus.synthesis import Voice
from earmark.errors import InputError, TooLongError
from earmark.scoring.prompt import words_to_read
from earmark.scoring.scorer import Scorer

VOICE = "en_US-ljspeech-medium"
MAX_PHONES = 800  # about 200 words, or a minute


class ModelVoice:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def say(self, text: str, phones: str = "") -> np.ndarray:
        """As the scorer expects it, from the same lexicon. `phones` is as for `Scorer.score`."""
        words = words_to_read(text, phones, self._scorer.lexicon, self._scorer.model.phones, "us")
        spoken = [word.variants[0] for word in words]
        if sum(map(len, spoken)) > MAX_PHONES:
            raise TooLongError(f"The model voice reads up to about {MAX_PHONES // 4} words. Choose a shorter text.")
        ends = [place for place, pair in enumerate(pairwise(words), 1) if break_between(*pair) == "sentence"]
        return np.concatenate([self._voice.read(spoken[start:end]) for start, end in pairwise([0, *ends, len(words)])])

    @cached_property
    def _voice(self) -> Voice:
        """Fetched at the first request, so that a server that only scores never needs it."""
        try:
            return Voice(VOICE)
        except InputError as error:
            log(str(error))
            raise HTTPException(503, "The server could not download the model voice. Try again later.") from error
