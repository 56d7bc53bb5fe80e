"""Numbers about the attempted words, put together as results for every word of the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.competitors import ABSENT
from earmark.alignment.decoding import DecodeResult, Insertion
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.phones import PhoneSet, base_phone
from earmark.corpus.text import Word
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS
from earmark.features.frames import FRAME_SECONDS
from earmark.scoring.model import Model
from earmark.scoring.prediction import Prediction
from earmark.scoring.results import FLAGGED, PhoneResult, SentenceScores, Verdict, WordResult

_ACCENTED_BELOW = 1.5  # nearer to "heavy accent" than to "correct"
_SHORTEST_INSERTED_PHONE = 4  # frames


def timed_words(
    words: Sequence[Word], decoded: DecodeResult, alignment: Alignment | None, duration: float
) -> list[WordResult]:
    """Every word of the text. One that was not attempted has no times."""
    results = [
        WordResult(
            word=word.text, guessed=word.guessed, phones=[PhoneResult(phone=base_phone(p)) for p in word.variants[0]]
        )
        for word in words
    ]
    if alignment:
        spans = zip(alignment.symbols, alignment.starts, alignment.ends, strict=True)
        phones = [_timed(base_phone(symbol), start, end, duration) for symbol, start, end in spans]
        for index, first, end in zip(decoded.words, alignment.word_bounds, alignment.word_bounds[1:], strict=False):
            results[index].phones = phones[first:end]
            results[index].start, results[index].end = phones[first].start, phones[end - 1].end
    return results


@dataclass(frozen=True)
class Marker:
    """Writes scores and verdicts into timed words, as the panel (rater 0) or one assessor would give them."""

    model: Model
    rater: int

    def mark_attempted(
        self, words: Sequence[WordResult], prediction: Prediction, said: np.ndarray, gop: np.ndarray
    ) -> None:
        phones = [phone for word in words for phone in word.phones]
        for phone, *numbers in zip(phones, prediction.phone, said, gop, strict=True):
            self._mark_phone(phone, *numbers)
        for word, scores in zip(words, prediction.word[..., self.rater], strict=True):
            word.accuracy, word.stress, word.total = self._rated("word", WORD_ASPECTS, scores)
            verdicts = {phone.verdict for phone in word.phones}
            if verdicts == {"omitted"}:
                word.verdict, word.start, word.end = "omitted", None, None
                continue
            word.verdict = (
                "mispronounced" if verdicts & set(FLAGGED) else "accented" if "accented" in verdicts else "correct"
            )
            present = [phone for phone in word.phones if phone.verdict != "omitted"]
            word.start, word.end = present[0].start, present[-1].end

    def mark_omitted(self, word: WordResult) -> None:
        word.verdict, word.start, word.end = "omitted", None, None
        word.accuracy, word.stress, word.total = self._rated("word", WORD_ASPECTS, np.zeros(len(WORD_ASPECTS)))
        for phone in word.phones:
            phone.verdict, phone.match = "omitted", 0.0
            self._give_scores(phone, np.zeros(1 + len(self.model.config.assessors)))

    def sentence(self, words: Sequence[WordResult], prediction: Prediction | None) -> SentenceScores:
        """The other scores are for what was read. Only the total also answers for what was not."""
        completeness = sum(word.verdict != "omitted" for word in words) / len(words)
        scores = prediction.sentence[:, self.rater].copy() if prediction else np.zeros(len(SENTENCE_ASPECTS))
        scores[SENTENCE_ASPECTS.index("total")] *= completeness
        rated = dict(zip(SENTENCE_ASPECTS, self._rated("sentence", SENTENCE_ASPECTS, scores), strict=True))
        return SentenceScores(completeness=round(completeness, 3), **rated)

    def _mark_phone(self, phone: PhoneResult, scores: np.ndarray, said: np.ndarray, gop: float) -> None:
        thresholds, (expected,) = self.model.config.thresholds, self.model.phones.numbers([phone.phone])
        self._give_scores(phone, scores)
        phone.match, phone.gop = round(float(said[expected]), 4), round(float(gop), 3)
        score = np.inf if phone.score is None else phone.score
        verdict: Verdict = "correct" if score >= _ACCENTED_BELOW else "accented"
        heard = expected
        if phone.match < thresholds.least_match or score < thresholds.least_score:
            verdict = "mispronounced"
            if phone.match < max(thresholds.least_match, 0.5):
                heard = int(np.where(np.arange(len(said)) == expected, -1, said).argmax())
        if heard == ABSENT:
            phone.verdict, phone.start, phone.end = "omitted", None, None
        else:
            phone.verdict, phone.heard = verdict, self.model.phones.names[heard]

    def _give_scores(self, phone: PhoneResult, scores: np.ndarray) -> None:
        if "phone" in self.model.config.rated:
            rounded = scores.astype(float).round(4).tolist()
            phone.score = rounded[self.rater]
            phone.assessors = dict(zip(self.model.config.assessors, rounded[1:], strict=True))

    def _rated(self, level: str, aspects: Sequence[str], scores: np.ndarray) -> list[float | None]:
        pairs = zip(aspects, scores.tolist(), strict=True)
        return [round(score, 2) if f"{level} {aspect}" in self.model.config.rated else None for aspect, score in pairs]


def with_insertions(
    words: Sequence[WordResult],
    insertions: Sequence[Insertion],
    posteriors: Posteriors,
    phones: PhoneSet,
    duration: float,
) -> list[WordResult]:
    results = list(words)
    for insertion in reversed(insertions):
        likeliest = posteriors.phone_posteriors[insertion.start : insertion.end].argmax(axis=1)
        sounds, start = [], insertion.start
        for number, run in groupby(likeliest.tolist()):
            end = start + len(list(run))
            if number and end - start >= _SHORTEST_INSERTED_PHONE:
                sounds.append(_timed(phones.names[number], start, end, duration))
                sounds[-1].verdict, sounds[-1].heard = "inserted", phones.names[number]
            start = end
        span = _timed("", insertion.start, insertion.end, duration)
        entry = WordResult(word="", start=span.start, end=span.end, verdict="inserted", phones=sounds)
        results.insert(insertion.before_word, entry)
    return results


def _timed(phone: str, start: int, end: int, duration: float) -> PhoneResult:
    first, last = (min(round(int(frame) * FRAME_SECONDS, 2), duration) for frame in (start, end))
    return PhoneResult(phone=phone, start=first, end=last)
