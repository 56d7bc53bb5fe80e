"""Scoring a recording against the words that a recogniser hears in it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from earmark.recognition.recogniser import Recogniser
from earmark.scoring import refusal
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.results import Assessment, WordResult

_NO_WORDS = "The words could not be made out. Speak English clearly, near the microphone, or give the text."
_BABBLE = re.compile(r"\S{50,}")  # a recogniser in a loop writes "no-no-no-no..."


def assess_free_speech(
    samples: np.ndarray, acoustic: AcousticOutput, recogniser: Recogniser, assess_against: Callable[[str], Assessment]
) -> Assessment:
    """A recogniser writes something for any sound, so only the words that the scorer also finds are kept.

    Nobody omits a word of their own speech, or is held to a text that does not fit it.
    """
    refused = Assessment(id="", text="", duration=acoustic.duration, status="no-speech", message=refusal.NO_SPEECH)
    if not refusal.has_speech(acoustic.fbank, acoustic.together):
        return refused
    text = _BABBLE.sub("", recogniser.transcribe(samples, refusal.spoken_frames(acoustic.together)))
    while re.search(r"\w", text):
        result = assess_against(text)
        if result.scores is None:
            break
        if all(word.verdict != "omitted" for word in result.words):
            scores = replace(result.scores, completeness=None)
            return replace(result, text=text, scores=scores, message=result.message and _NO_WORDS)
        text = _without_omitted(text, result.expected_words)
    return replace(refused, message=_NO_WORDS)


def _without_omitted(text: str, words: Sequence[WordResult]) -> str:
    """The punctuation after a word that goes is kept, since it tells where a pause is expected."""
    kept = ""
    for word in words:
        gap, _, text = text.partition(word.word)
        kept += gap + ("" if word.verdict == "omitted" else word.word)
    tidied = re.sub(r"\s+([.,?!])", r"\1", " ".join((kept + text).split()))
    return re.sub(r"[.,?!]+([.,?!])", r"\1", tidied).lstrip(".,?! ")
