"""A recording's acoustic output and its words, to an assessment."""

from collections.abc import Sequence

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.corpus.accents import Accent, also_right
from earmark.corpus.phones import PhoneSet
from earmark.corpus.text import Word
from earmark.corpus.utterance import BEST_SCORE
from earmark.feedback.advice import advice
from earmark.feedback.transcription import transcribe
from earmark.scoring import refusal
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.assembly import Marker, chosen_variants, timed_words, with_insertions
from earmark.scoring.impression import MeanFrame
from earmark.scoring.intonation import intonation
from earmark.scoring.model import Model
from earmark.scoring.observation import AlignedText, decode_text, observe
from earmark.scoring.optional_words import without_unread
from earmark.scoring.pacing import add_pacing
from earmark.scoring.prediction import classify, predict
from earmark.scoring.results import Assessment, SentenceScores, Status, WordResult
from earmark.scoring.timing import Clock, with_true_onsets
from earmark.scoring.word_stress import add_syllables, judge_stress

_ADVICE: dict[Status, str] = {
    "no-speech": refusal.NO_SPEECH,
    "mismatch": "The recording does not seem to be of this text. Check that they belong together.",
}


def assess(
    model: Model,
    words: Sequence[Word],
    acoustic: AcousticOutput,
    marker: Marker | None,
    force: bool,
    accent: Accent | None = None,
    is_recognised: bool = False,
) -> Assessment:
    """With no marker, give times only.

    With an `accent`, the pronunciations are a dictionary's, and its speakers' small departures from them match too.
    `is_recognised` says that the words are a recogniser's, and so may not be those that were meant.
    """
    words = without_unread(words, acoustic, model)
    aligned = decode_text([word.variants for word in words], acoustic, model.phones, model.config.penalties)
    decoded, fit, _, sharp = aligned
    status: Status = "ok"
    if not refusal.has_speech(acoustic.fbank, acoustic.together):
        status = "no-speech"
    elif fit < model.config.thresholds.least_fit:
        status = "mismatch"
    result = Assessment(
        id="", text="", duration=acoustic.duration, status="ok" if force else status, message=_ADVICE.get(status)
    )
    if result.status != "ok":
        return result

    clock = Clock(acoustic.duration, model.config.align.lag_frames)
    result.words = timed_words(words, decoded, sharp and with_true_onsets(sharp), clock)
    if marker:
        result.scores = _mark(result.words, words, aligned, acoustic, marker, accent, is_recognised)
    result.words = with_insertions(result.words, decoded.insertions, acoustic.together, model.phones, clock)
    if marker:
        add_pacing(result, words, acoustic.together)
        result.pitch = acoustic.pitch and intonation(result.expected_words, acoustic.pitch)
    return result


def _mark(
    entries: Sequence[WordResult],
    words: Sequence[Word],
    aligned: AlignedText,
    acoustic: AcousticOutput,
    marker: Marker,
    accent: Accent | None,
    is_recognised: bool,
) -> SentenceScores:
    """Writes marks and feedback into the timed `entries`, one for each of the words."""
    model, (decoded, _, _, sharp), read_scores = marker.model, aligned, None
    variants = chosen_variants(words, decoded, sharp)
    timed, attempted = [entries[index] for index in decoded.words], [words[index] for index in decoded.words]
    for entry, word, variant in zip(entries, words, variants, strict=True):
        transcribe(entry, word, variant, model.phones)
    if observation := observe(aligned, acoustic, model.phones, model.config.features):
        prediction, said = predict(model, observation), classify(model, observation)
        if is_recognised and model.impression:
            sentence = model.impression.blended(prediction.sentence, MeanFrame.of(acoustic))
            prediction = prediction._replace(sentence=sentence.clip(0, BEST_SCORE))
        if accent and model.phones.is_english:
            _credit_variants(said, observation.alignment, attempted, accent, model.phones)
        read_scores = marker.mark_attempted(timed, prediction, said, observation.gop)
    for entry, variant in zip(entries, variants, strict=True):
        if entry.verdict is None:
            marker.mark_omitted(entry)
        add_syllables(entry, variant)
    scores = marker.sentence(entries, read_scores)
    if model.stress and sharp:
        heard, thresholds = model.stress.listen(sharp, acoustic), model.stress.thresholds(marker.strictness)
        judge_stress(list(zip(timed, attempted, strict=True)), sharp, heard, thresholds, accent, scores)
    for entry in entries:
        entry.advice = advice(entry)
    return scores


def _credit_variants(
    said: np.ndarray, alignment: Alignment, words: Sequence[Word], accent: Accent, phones: PhoneSet
) -> None:
    pairs = zip(alignment.pronunciations, words, strict=True)
    alternatives = (others for chosen, word in pairs for others in also_right(chosen, word.variants, accent))
    for probabilities, expected, others in zip(said, phones.numbers(alignment.symbols), alternatives, strict=True):
        columns = phones.numbers([other for other in sorted(others) if other in phones])
        probabilities[expected] += probabilities[columns].sum()
        probabilities[columns] = 0
