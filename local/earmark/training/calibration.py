"""The thresholds that turn a model's numbers into verdicts and refusals.

A learner sees words, so false alarms are counted in words, and only where somebody vouches for the word: a native
said it, or every assessor gave it full marks.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import BEST_PHONE_SCORE, BEST_SCORE, Utterance
from earmark.scoring.results import Assessment, WordResult
from earmark.scoring.verdicts import Thresholds
from earmark.training.settings import ScorerSettings

UNCALIBRATED = Thresholds(least_match=0.3, least_score=0.8)
_FEWEST_WORDS = 30  # with so few, a threshold is about the lowest value that a right word got
_LEAST_MATCH_RANGE = 0.002, 0.5  # however few false alarms there are, a sound that is probably right is not flagged
_LEAST_SCORE_RANGE = 0.4, 1.4  # a phone that the panel would give more is at worst accented
_SHARE_FOR_MATCH = 0.75  # of the false alarms on learners; the score gets the rest


def calibrated(start: Thresholds, dev: Iterable[tuple[Utterance, Assessment]], settings: ScorerSettings) -> Thresholds:
    """What dev has too few words to settle stays as in `start`."""
    natives, learners = list[tuple[float, float]](), list[tuple[float, float]]()
    for utterance, result in dev:
        (learners if utterance.ratings else natives).extend(map(_worst_phone, _vouched_for(utterance, result)))
    limits = [
        float(np.quantile([match for match, _ in words], rate))
        for words, rate in (
            (natives, settings.native_false_alarm_rate),
            (learners, _SHARE_FOR_MATCH * settings.false_alarm_rate),
        )
        if len(words) >= _FEWEST_WORDS
    ]
    # Learners alone cannot show that a higher threshold than a trained model's would be safe for natives.
    limits += [start.least_match] * (len(natives) < _FEWEST_WORDS and (start != UNCALIBRATED or not limits))
    least_match, least_score = float(np.clip(min(limits), *_LEAST_MATCH_RANGE)), start.least_score
    if len(learners) >= _FEWEST_WORDS:
        scores = [score * (match >= least_match) for match, score in learners]
        least_score = float(np.clip(np.quantile(scores, settings.false_alarm_rate), *_LEAST_SCORE_RANGE))
    return replace(start, least_match=round(least_match, 4), least_score=round(least_score, 3))


def least_fit(fits: Sequence[float], settings: ScorerSettings) -> float:
    """`fits` are of genuine readings, by speakers whom the acoustic network had not heard."""
    return round(float(np.quantile(fits, settings.refusal_rate, method="lower")) - 5e-4, 3)


def _vouched_for(utterance: Utterance, result: Assessment) -> Iterator[WordResult]:
    words = result.expected_words
    lengths = [len(word.phones) for word in words]
    panel = Scores.of_panel(utterance, sum(lengths))
    for word, phones, marks in zip(words, np.split(panel.phone, np.cumsum(lengths)[:-1]), panel.word, strict=True):
        shares = np.append(phones / BEST_PHONE_SCORE, marks / BEST_SCORE) if np.isnan(phones).any() else phones / 2
        shares = shares[~np.isnan(shares)]
        if not word.guessed and (
            (shares == 1).all() if len(shares) else utterance.native and not utterance.has_splices
        ):
            yield word


def _worst_phone(word: WordResult) -> tuple[float, float]:
    scores = (BEST_PHONE_SCORE if phone.score is None else phone.score for phone in word.phones)
    return min(phone.match or 0.0 for phone in word.phones), min(scores)
