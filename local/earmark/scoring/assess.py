"""A heard recording and its words, to an assessment."""

from collections.abc import Sequence

import numpy as np

from earmark.acoustic.alignment import Alignment
from earmark.corpus.accents import also_right
from earmark.corpus.phones import PhoneSet
from earmark.corpus.text import Word
from earmark.scoring import refusal
from earmark.scoring.assembly import Marker, timed_words, with_insertions
from earmark.scoring.heard import Heard
from earmark.scoring.judgement import judge, recognise
from earmark.scoring.model import Model
from earmark.scoring.observation import follow_text, observe
from earmark.scoring.results import Assessment, Status
from earmark.scoring.timing import with_true_onsets

_ADVICE: dict[Status, str] = {
    "no-speech": "No speech was heard. Check the microphone, and record again.",
    "mismatch": "The recording does not seem to be of this text. Check that they belong together.",
}


def assess(
    model: Model, words: Sequence[Word], heard: Heard, rater: int | None, force: bool, any_accent: bool = False
) -> Assessment:
    """Rater 0 is the panel, and the assessors follow. With no rater, give times only.

    With `any_accent`, the pronunciations are a dictionary's, and other standard accents of English match them too.
    """
    attempt = follow_text([word.variants for word in words], heard, model.phones, model.config.leniency)
    reading, fit, _, sharp = attempt
    status: Status = "ok"
    if not refusal.has_speech(heard.fbank, heard.together):
        status = "no-speech"
    elif fit < model.config.thresholds.least_fit:
        status = "mismatch"
    result = Assessment(
        id="", text="", duration=heard.duration, status="ok" if force else status, message=_ADVICE.get(status)
    )
    if result.status != "ok":
        return result

    result.words = timed_words(words, reading, sharp and with_true_onsets(sharp), heard.duration)
    if rater is None:
        return result

    marker, judgement = Marker(model, rater), None
    if observation := observe(attempt, heard, model.phones):
        judgement, said = judge(model.scorers, observation), recognise(model.matcher, observation)
        if any_accent and model.phones.is_english:
            _credit_other_accents(said, observation.alignment, model.phones)
        marker.mark_attempted([result.words[index] for index in reading.words], judgement, said, observation.gop)
    for word in result.words:
        if word.verdict is None:
            marker.mark_omitted(word)
    result.scores = marker.sentence(result.words, judgement)
    result.words = with_insertions(result.words, reading.insertions, heard.together, model.phones, heard.duration)
    return result


def _credit_other_accents(said: np.ndarray, alignment: Alignment, phones: PhoneSet) -> None:
    alternatives = (others for word in alignment.pronunciations for others in also_right(word))
    for probabilities, expected, others in zip(said, phones.numbers(alignment.symbols), alternatives, strict=True):
        columns = phones.numbers([other for other in others if other in phones])
        probabilities[expected] += probabilities[columns].sum()
        probabilities[columns] = 0
