"""Numbers about the attempted words, put together as results for every word of the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.competitors import ABSENT
from earmark.alignment.decoding import DecodeResult, Insertion
from earmark.alignment.posteriors import Posteriors
from earmark.corpus.lexicon import Pronunciation
from earmark.corpus.phones import PhoneSet, base_phone
from earmark.corpus.text import Word
from earmark.corpus.utterance import SENTENCE_ASPECTS, WORD_ASPECTS
from earmark.feedback.transcription import ipa_of
from earmark.feedback.usual_form import usual_form
from earmark.scoring.model import Model
from earmark.scoring.prediction import Prediction
from earmark.scoring.results import Candidate, PhoneResult, SentenceScores, Verdict, WordResult
from earmark.scoring.timing import Clock
from earmark.scoring.verdicts import Findings, Strictness, Thresholds

_OF_A_WORDS_SOUNDS = np.isin(WORD_ASPECTS, ("accuracy", "total"))
_OF_A_SENTENCES_SOUNDS = np.isin(SENTENCE_ASPECTS, ("accuracy", "total"))
_SHORTEST_INSERTED_PHONE = 4  # frames
_CANDIDATES = 4


def chosen_variants(words: Sequence[Word], decoded: DecodeResult, alignment: Alignment | None) -> list[Pronunciation]:
    """For every word of the text, the variant that was said, or its usual one if it was not attempted."""
    said = dict(zip(decoded.words, map(tuple, alignment.pronunciations), strict=True)) if alignment else {}
    return [
        said.get(index) or usual_form(word.text, word.variants, word.variants[0]) for index, word in enumerate(words)
    ]


def timed_words(
    words: Sequence[Word], decoded: DecodeResult, alignment: Alignment | None, clock: Clock
) -> list[WordResult]:
    """Every word of the text. One that was not attempted has no times."""
    results = [
        WordResult(word=word.text, guessed=word.guessed, phones=[PhoneResult(phone=base_phone(p)) for p in variant])
        for word, variant in zip(words, chosen_variants(words, decoded, alignment), strict=True)
    ]
    if alignment:
        spans = zip(alignment.symbols, alignment.starts, alignment.ends, strict=True)
        phones = [_timed(base_phone(symbol), start, end, clock) for symbol, start, end in spans]
        for index, first, end in zip(decoded.words, alignment.word_bounds, alignment.word_bounds[1:], strict=False):
            results[index].phones = phones[first:end]
            results[index].start, results[index].end = phones[first].start, phones[end - 1].end
    return results


@dataclass(frozen=True)
class Marker:
    """Writes scores and verdicts into timed words, as the panel (rater 0) or one assessor would give them."""

    model: Model
    rater: int = 0
    strictness: Strictness = "normal"

    def mark_attempted(
        self, words: Sequence[WordResult], prediction: Prediction, said: np.ndarray, gop: np.ndarray
    ) -> np.ndarray:
        """Returns the sentence's scores. They reflect low phone scores already, so they lose only for low matches."""
        thresholds, first, lost, ceiling = self.model.config.thresholds.at(self.strictness), 0, 0.0, 0.0
        for word, scores in zip(words, prediction.word[..., self.rater], strict=True):
            own = slice(first, first := first + len(word.phones))
            findings = self._mark_phones(word, prediction.phone[own], said[own], gop[own], thresholds)
            capped = np.where(_OF_A_WORDS_SOUNDS, np.minimum(scores, findings.ceiling), scores)
            if min(phone.match or 0 for phone in word.phones) < thresholds.least_match:
                lost += (scores - capped).max() / len(words)
            ceiling += findings.ceiling / len(words)
            word.accuracy, word.stress, word.total = self._rated("word", WORD_ASPECTS, capped)
            word.verdict = _verdict(findings.flagged.any(), findings.doubted.any())
            if present := [phone for phone in word.phones if phone.verdict != "omitted"]:
                word.start, word.end = present[0].start, present[-1].end
            else:
                word.verdict, word.start, word.end = "omitted", None, None
        sentence = prediction.sentence[:, self.rater]
        return np.where(_OF_A_SENTENCES_SOUNDS, (sentence - lost).clip(0, ceiling), sentence)

    def mark_omitted(self, word: WordResult) -> None:
        word.verdict, word.start, word.end = "omitted", None, None
        word.accuracy, word.stress, word.total = self._rated("word", WORD_ASPECTS, np.zeros(len(WORD_ASPECTS)))
        for phone in word.phones:
            phone.verdict, phone.match = "omitted", 0.0
            self._give_scores(phone, np.zeros(1 + len(self.model.config.assessors)))

    def sentence(self, words: Sequence[WordResult], read: np.ndarray | None) -> SentenceScores:
        """The other scores are for what was read. Only the total also answers for what was not."""
        completeness = sum(word.verdict != "omitted" for word in words) / len(words)
        scores = np.zeros(len(SENTENCE_ASPECTS)) if read is None else read.copy()
        scores[SENTENCE_ASPECTS.index("total")] *= completeness
        rated = dict(zip(SENTENCE_ASPECTS, self._rated("sentence", SENTENCE_ASPECTS, scores), strict=True))
        return SentenceScores(completeness=round(completeness, 3), **rated)

    def _mark_phones(
        self, word: WordResult, scores: np.ndarray, said: np.ndarray, gop: np.ndarray, thresholds: Thresholds
    ) -> Findings:
        expected = self.model.phones.numbers([phone.phone for phone in word.phones])
        matches = said[np.arange(len(said)), expected]
        own_scores = scores[:, self.rater] if "phone" in self.model.config.rated else np.full(len(said), np.inf)
        findings = Findings.of(matches, own_scores, word.guessed, thresholds)
        for index, (phone, flagged, doubted) in enumerate(zip(word.phones, *findings, strict=True)):
            self._give_scores(phone, scores[index])
            phone.match, phone.gop = round(float(matches[index]), 4), round(float(gop[index]), 3)
            phone.candidates = self._candidates(phone, said[index])
            heard = expected[index]
            if flagged and phone.match < max(thresholds.least_match, 0.5):
                heard = int(np.where(np.arange(said.shape[1]) == heard, -1, said[index]).argmax())
            if heard == ABSENT:
                phone.verdict, phone.start, phone.end = "omitted", None, None
            else:
                phone.verdict, phone.heard = _verdict(flagged, doubted), self.model.phones.names[heard]
        return findings

    def _candidates(self, phone: PhoneResult, probabilities: np.ndarray) -> list[Candidate]:
        """Silence is none, so the probabilities fall short of 1 by the chance that nothing was said, at least."""
        phones, candidates = self.model.phones, []
        for number in [number for number in (-probabilities).argsort().tolist() if number != ABSENT][:_CANDIDATES]:
            name = phones.names[number]
            ipa = phone.ipa if name == phone.phone else ipa_of(name, phones)
            candidates.append(Candidate(phone=name, ipa=ipa, probability=round(float(probabilities[number]), 4)))
        return candidates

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
    clock: Clock,
) -> list[WordResult]:
    results = list(words)
    for insertion in reversed(insertions):
        likeliest = posteriors.phone_posteriors[insertion.start : insertion.end].argmax(axis=1)
        sounds, start = [], insertion.start
        for number, run in groupby(likeliest.tolist()):
            end = start + len(list(run))
            if number and end - start >= _SHORTEST_INSERTED_PHONE:
                sounds.append(_timed(phones.names[number], start, end, clock))
                sounds[-1].verdict, sounds[-1].heard = "inserted", phones.names[number]
                sounds[-1].ipa = ipa_of(phones.names[number], phones)
            start = end
        span = _timed("", insertion.start, insertion.end, clock)
        entry = WordResult(word="", start=span.start, end=span.end, verdict="inserted", phones=sounds)
        results.insert(insertion.before_word, entry)
    return results


def _verdict(flagged: bool | np.bool_, doubted: bool | np.bool_) -> Verdict:
    return "mispronounced" if flagged else "accented" if doubted else "correct"


def _timed(phone: str, start: int, end: int, clock: Clock) -> PhoneResult:
    return PhoneResult(phone=phone, start=clock.seconds(start), end=clock.seconds(end))
