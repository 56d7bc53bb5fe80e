"""The mean scores and the pace of a group of recordings. One that was not scored counts for nothing, not for 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from earmark.feedback.meanings import SENTENCE_SCORES
from earmark.scoring.results import Assessment


@dataclass(frozen=True)
class Averages:
    scored: int
    unscored: int
    scores: dict[str, float | None]  # by the names of `SENTENCE_SCORES`
    pace: float | None  # words correct a minute

    @classmethod
    def of(cls, results: Sequence[Assessment]) -> Averages:
        scored = [result for result in results if result.scores]
        read = [result for result in scored if not result.transcribed]  # free speech has no text to fall short of
        scores = {
            name: _mean((getattr(result.scores, name), 1) for result in (read if name == "completeness" else scored))
            for name in SENTENCE_SCORES
        }
        pace = _mean(
            (result.rate.words_correct_per_minute, _speaking_seconds(result)) for result in read if result.rate
        )
        return cls(len(scored), len(results) - len(scored), scores, pace)

    @classmethod
    def across(cls, pupils: Sequence[Averages]) -> Averages:
        """Each pupil counts once, however much they read and however long it took them."""
        scores = {name: _mean((own.scores[name], 1) for own in pupils) for name in SENTENCE_SCORES}
        pace = _mean((own.pace, 1) for own in pupils)
        return cls(sum(own.scored for own in pupils), sum(own.unscored for own in pupils), scores, pace)

    @property
    def total(self) -> float | None:
        return self.scores["total"]


def _mean(values_and_weights: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in values_and_weights if value is not None and weight]
    return fmean([value for value, _ in known], [weight for _, weight in known]) if known else None


def _speaking_seconds(result: Assessment) -> float:
    """As weights, these make the mean pace all the correct words over all the time."""
    times = [time for word in result.words for time in (word.start, word.end) if time is not None]
    return max(times, default=0) - min(times, default=0)
