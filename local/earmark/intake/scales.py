"""From a user's rating scales to earmark's: 0 to 2 for phones, and 0 to 10 for words and sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from earmark.config import Section
from earmark.console import log
from earmark.corpus.utterance import BEST_PHONE_SCORE, BEST_SCORE, Rating, Rejection, Utterance
from earmark.errors import InputError
from earmark.intake.sheets import Rated

Scale = tuple[float, float]  # the worst mark, and the best

_USUAL = [
    (0, 1),
    (0, 2),
    (1, 3),
    (0, 3),
    (1, 4),
    (0, 4),
    (1, 5),
    (0, 5),
    (1, 6),
    (0, 6),
    (1, 7),
    (0, 10),
    (0, 20),
    (0, 100),
]
_BEST = {"phone": BEST_PHONE_SCORE, "word": BEST_SCORE, "sentence": BEST_SCORE}


class ScaleSettings(Section, frozen=True):
    phone_scale: Scale | None = None
    word_scale: Scale | None = None
    sentence_scale: Scale | None = None


def on_standard_scales(entries: Sequence[Rated | Rejection], given: ScaleSettings) -> Iterator[Utterance | Rejection]:
    ratings = [rating for entry in entries if isinstance(entry, tuple) for rating in entry[1].values()]
    scales = {}
    for level in _BEST:
        if marks := [mark for rating in ratings for mark in _marks(rating, level) if mark is not None]:
            worst, best = scales[level] = getattr(given, f"{level}_scale") or usual_scale(marks)
            if worst == best:
                raise InputError(f"corpus.{level}_scale: give the worst mark and the best, as in [1, 5].")
            log(f"{level.capitalize()} marks run from {worst:g} (worst) to {best:g}. If not, set corpus.{level}_scale.")
    for entry in entries:
        if isinstance(entry, Rejection):
            yield entry
            continue
        utterance, own = entry
        try:
            yield replace(utterance, ratings=utterance.ratings | {n: _rescaled(r, scales) for n, r in own.items()})
        except InputError as error:
            yield Rejection(utterance.id, str(error))


def usual_scale(marks: Sequence[float]) -> Scale:
    """The shortest usual one that holds the marks. A slip such as 55 for 5 is left outside it, to be rejected."""
    limit = 3 * np.quantile(np.abs(marks), 0.9, method="higher") + 2
    sane = [mark for mark in marks if abs(mark) <= limit]
    low, high = min(sane), max(sane)
    return next((scale for scale in _USUAL if scale[0] <= low and high <= scale[1]), (min(low, 0), high))


def _marks(rating: Rating, level: str) -> list[float | None]:
    lists = {"phone": rating.phones or [], "word": rating.words.values(), "sentence": [rating.sentence.values()]}
    return [mark for marks in lists[level] for mark in marks]


def _rescaled(rating: Rating, scales: dict[str, Scale]) -> Rating:
    def standard(mark: float, level: str) -> float:
        worst, best = scales[level]
        if not 0 <= (share := (mark - worst) / (best - worst)) <= 1:
            raise InputError(
                f"a {level} mark of {mark:g} is off the scale of {worst:g} to {best:g}; "
                f"correct it, or set {level}_scale under [corpus]"
            )
        return round(abs(share) * _BEST[level], 4)

    def all_of(marks: list[float | None], level: str) -> list[float | None]:
        return [None if mark is None else standard(mark, level) for mark in marks]

    return Rating(
        phones=rating.phones and [all_of(word, "phone") for word in rating.phones],
        words={aspect: all_of(marks, "word") for aspect, marks in rating.words.items()},
        sentence={aspect: standard(mark, "sentence") for aspect, mark in rating.sentence.items()},
    )
