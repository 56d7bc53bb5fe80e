"""A reading's pauses and its rate, and what hesitation costs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.alignment.posteriors import Posteriors
from earmark.corpus.breaks import BREAKS, Break, break_between
from earmark.corpus.word import Word
from earmark.features.frames import FRAME_SECONDS
from earmark.scoring.results import FLAGGED, Assessment, Pause, Rate, SentenceScores, WordResult

_SHORTEST_FRAMES = 25  # the usual limit in studies of fluency; less may be the closure of a stop
_SHORTEST_IN_A_WORD_FRAMES = 40
_FREE_SECONDS: dict[Break, float] = {"none": 1.0, "phrase": 1.5, "sentence": 3.0}
_SHARE_A_SECOND = 0.16  # of the fluency that a reading has above the floor, lost for each second beyond those
_FLOOR = 2.0
_LONGEST_SECONDS = 4.0  # that one pause is charged for
_WORDS_A_SENTENCE = 25  # in a longer text, a hesitation spoils only a part
_TOTALS_SHARE = 0.3  # of what the fluency loses


def add_pacing(result: Assessment, words: Sequence[Word], posteriors: Posteriors) -> None:
    """`words` are the text's, and the result has been marked. Nothing before the first or after the last counts."""
    read = [word for word in result.expected_words if word.start is not None]
    if not (read and result.scores):
        return
    start, end = read[0].start or 0, read[-1].end or 0
    result.rate = _rate(read, max(end - start, FRAME_SECONDS))
    silences = [(first, last) for first, last in _silences(result.words, posteriors) if start < first and last < end]
    overruns = []
    for (first, last), (following, kind) in zip(silences, _places(silences, result.words, words), strict=True):
        result.pauses.append(Pause(start=first, end=last, expected=kind != "none", before_word=following))
        overruns.append(min(max(last - first - _FREE_SECONDS[kind], 0), _LONGEST_SECONDS))
    _charge(result.scores, sum(overruns) * min(_WORDS_A_SENTENCE / len(read), 1))


def _rate(read: Sequence[WordResult], seconds: float) -> Rate:
    syllables = sum(len(word.syllables) for word in read)
    return Rate(
        words_per_minute=round(60 * len(read) / seconds, 1),
        words_correct_per_minute=round(60 * sum(word.verdict not in FLAGGED for word in read) / seconds, 1),
        syllables_per_second=round(syllables / seconds, 2) if syllables else None,
    )


def _silences(entries: Sequence[WordResult], posteriors: Posteriors) -> list[tuple[float, float]]:
    """What lies between the entries, and any long silence within one, which an alignment has to give to a phone."""
    is_quiet = posteriors.phone_posteriors[:, 0] > 0.5
    is_pause = np.ones_like(is_quiet)
    for entry in entries:
        first, last = (round((seconds or 0) / FRAME_SECONDS) for seconds in (entry.start, entry.end))
        is_pause[first:last] = False
        if last - first >= _SHORTEST_IN_A_WORD_FRAMES:
            for start, end in _runs(is_quiet[first:last], _SHORTEST_IN_A_WORD_FRAMES):
                is_pause[first + start : first + end] = True
    return [(round(a * FRAME_SECONDS, 2), round(b * FRAME_SECONDS, 2)) for a, b in _runs(is_pause, _SHORTEST_FRAMES)]


def _runs(flags: np.ndarray, shortest: int) -> list[list[int]]:
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return runs[runs[:, 1] - runs[:, 0] >= shortest].tolist()


def _places(
    silences: Sequence[tuple[float, float]], entries: Sequence[WordResult], words: Sequence[Word]
) -> list[tuple[int, Break]]:
    """The entry that each precedes or interrupts, and the strongest break in the text between the words around it."""
    timed = [(index, entry.end) for index, entry in enumerate(entries) if entry.end is not None]
    expected = (entry for entry in entries if entry.verdict != "inserted")
    read = [(index, entry) for index, entry in enumerate(expected) if entry.end is not None]
    ends = [end for _, end in silences]
    next_entries = np.searchsorted([end for _, end in timed], ends, side="right")
    next_words = np.searchsorted([entry.end or 0 for _, entry in read], ends, side="right")
    places: list[tuple[int, Break]] = []
    for (start, _), entry, word in zip(silences, next_entries, next_words, strict=True):
        is_between = word > 0 and start <= (read[word][1].start or 0)
        around = words[read[word - 1][0] : read[word][0] + 1] if is_between else ()
        breaks = (break_between(*pair) for pair in pairwise(around))
        places.append((timed[entry][0], max(breaks, key=BREAKS.index, default=BREAKS[0])))
    return places


def _charge(scores: SentenceScores, seconds: float) -> None:
    """The scorer's learners seldom stopped for long, so it hardly tells a second from five."""
    if scores.fluency is None:
        return
    lost = max(scores.fluency - _FLOOR, 0) * (1 - (1 - _SHARE_A_SECOND) ** seconds)
    scores.fluency = round(scores.fluency - lost, 2)
    if scores.total is not None:
        scores.total = round(max(scores.total - _TOTALS_SHARE * lost * (scores.completeness or 1), 0), 2)
