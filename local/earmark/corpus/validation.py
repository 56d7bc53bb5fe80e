"""Why an utterance cannot be used."""

from collections.abc import Iterator, Sequence

from earmark.corpus.utterance import (
    BEST_PHONE_SCORE,
    BEST_SCORE,
    CONSOLIDATED,
    SENTENCE_ASPECTS,
    WORD_ASPECTS,
    Rating,
    Utterance,
)

RESERVED_ASSESSORS = (*CONSOLIDATED, "mean", "all", "each", "votes")  # references in results.tsv


def faults(utterance: Utterance) -> Iterator[str]:
    """What is wrong with the transcript and the ratings, each with its cure."""
    if not utterance.words:
        yield "the transcript is empty; add the text that was read"
        return
    if not utterance.speaker:
        yield "no speaker is given; add one"
    if utterance.phones is not None and (len(utterance.phones) != len(utterance.words) or not all(utterance.phones)):
        yield f"{sum(map(bool, utterance.phones))} pronunciations for {len(utterance.words)} words; give one per word"
        return
    for assessor, rating in utterance.ratings.items():
        if assessor in RESERVED_ASSESSORS:
            yield f"'{assessor}' names a consolidated reference; rename that assessor"
        yield from (f"assessor {assessor}: {fault}" for fault in _rating_faults(rating, utterance))
    if utterance.consensus:
        yield from (f"official scores: {fault}" for fault in _rating_faults(utterance.consensus, utterance))


def _rating_faults(rating: Rating, utterance: Utterance) -> Iterator[str]:
    if rating.phones is not None:
        given, expected = [len(word) for word in rating.phones], [len(word) for word in utterance.phones or []]
        if given != expected:
            yield f"phone ratings per word are {given} but the phones per word are {expected}; give one per phone"
        yield from _range_faults("phone", [score for word in rating.phones for score in word], BEST_PHONE_SCORE)
    if rating.heard is not None and list(map(len, rating.heard)) != list(map(len, utterance.phones or [])):
        yield "the phones that were heard do not match the expected ones; give one per phone"
    if any(not 0 <= word < len(utterance.words) or phone < 0 for word, phone in rating.insertions):
        yield "an insertion lies outside the text; correct its position"
    for aspect, scores in rating.words.items():
        if len(scores) != len(utterance.words):
            yield f"{len(scores)} word {aspect} ratings for {len(utterance.words)} words; give one per word"
        yield from _range_faults("word", scores, BEST_SCORE)
    yield from _range_faults("sentence", list(rating.sentence.values()), BEST_SCORE)
    for given_aspects, valid in ((rating.words, WORD_ASPECTS), (rating.sentence, SENTENCE_ASPECTS)):
        for aspect in sorted(given_aspects.keys() - set(valid)):
            yield f"unknown aspect '{aspect}'; use {', '.join(valid)}"


def _range_faults(level: str, scores: Sequence[float | None], best: float) -> Iterator[str]:
    if outside := [score for score in scores if score is not None and not 0 <= score <= best]:
        yield f"a {level} score is {outside[0]}; use 0 to {best:g}"
