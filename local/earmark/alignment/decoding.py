"""Following a real reader, who may skip words, repeat them, start again, say "um", or stop half way."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.attempts import ATTEMPTS, between, is_garble, with_guesses
from earmark.alignment.graph import Variants
from earmark.alignment.search import Search, Segment, Span, silenced
from earmark.alignment.settings import DecodingPenalties
from earmark.alignment.takes import repeats
from earmark.corpus.phones import PhoneSet

_SKIP_COST_FACTOR = 4  # while restarts are sought
_SHORTEST_INSERTION_FRAMES = 10
_ANCHOR_FRAMES = 400  # then at the next pause
_LONGEST_PIECE_FRAMES = 3000  # then at the next word, pause or no pause
_SHORTEST_PAUSE_FRAMES = 20  # a shorter one anchors nothing, and does not part two insertions


@dataclass(frozen=True)
class Insertion:
    before_word: int
    start: int  # frames
    end: int


@dataclass(frozen=True)
class DecodeResult:
    words: list[int]  # those that were attempted, in order
    insertions: list[Insertion]
    anchors: list[tuple[int, int]]  # (attempted words so far, frame), from (0, 0) to the end

    def without_insertions(self, scores: np.ndarray) -> np.ndarray:
        """Scores in which the inserted speech sounds like silence, so that no word is stretched over it."""
        return silenced(scores, [(insertion.start, insertion.end) for insertion in self.insertions])

    def aligner(self, attempted: Sequence[Variants], phones: PhoneSet) -> Callable[[np.ndarray], Alignment]:
        """Forced alignment from anchor to anchor, which is exact and cannot lose its way in a long passage."""
        pieces = [
            (Aligner(attempted[first:last], phones), start, end)
            for (first, start), (last, end) in pairwise(self.anchors)
            if first < last
        ]

        def align(scores: np.ndarray) -> Alignment:
            scores = self.without_insertions(scores)
            parts = [(aligner(scores[start:end])[0], start) for aligner, start, end in pieces]
            return Alignment(
                [word for part, _ in parts for word in part.pronunciations],
                np.concatenate([part.starts + start for part, start in parts]),
                np.concatenate([part.ends + start for part, start in parts]),
            )

        return align


def decode(
    words: Sequence[Variants], phones: PhoneSet, scores: np.ndarray, penalties: DecodingPenalties
) -> DecodeResult:
    """Which words to score, and which speech to leave out, from (frames, classes) log likelihoods.

    Restarts and skips are sought in turn. A search that is free to do both explains a weak reader's every odd sound by
    some other word of the text, and so loses words that were attempted.
    """
    search = Search(words, phones, scores, penalties)
    found, straight_score = search(penalties.skip_cost)
    segments, spans = with_guesses(found, words), []
    if any(segment.kind != "word" or segment.misfit > penalties.clear_frame_cost for segment in segments):
        with_restarts, score = search(_SKIP_COST_FACTOR * penalties.skip_cost, penalties.restart_cost)
        if repeated := repeats(with_restarts, words, penalties):
            rest = with_guesses(search(penalties.skip_cost, ignored=repeated)[0], words)
            # To cost the reader a word, the repeats must explain the speech much better than reading on does.
            gain = (score - straight_score) / sum(end - start for start, end in repeated)
            if _count_attempts(rest) >= _count_attempts(segments) or gain > penalties.clear_frame_cost:
                segments, spans = rest, repeated

    kept = [index for index, segment in enumerate(segments) if segment.kind in ATTEMPTS]
    for before, extra, after in between(segments, kept):
        if extra and not is_garble(before, extra, after, penalties):
            spans += [(segment.start, segment.end) for segment in extra]

    attempted = [segments[index] for index in kept]
    starts, next_words = [word.start for word in attempted], [0, *(word.word + 1 for word in attempted)]
    insertions = [
        Insertion(next_words[bisect_left(starts, start)], start, end)
        for start, end in _joined(sorted(spans), starts)
        if end - start >= _SHORTEST_INSERTION_FRAMES
    ]
    return DecodeResult([word.word for word in attempted], insertions, _anchors(attempted, insertions, len(scores)))


def _count_attempts(segments: Sequence[Segment]) -> int:
    return sum(segment.kind in ATTEMPTS for segment in segments)


def _joined(spans: Sequence[Span], word_starts: Sequence[int]) -> list[Span]:
    """Spans that neither a pause nor a word parts, as one."""
    joined = list(spans[:1])
    for (_, before), (start, end) in pairwise(spans):
        no_word_between = bisect_left(word_starts, before) == bisect_left(word_starts, start)
        joined.append((joined.pop()[0] if no_word_between and start - before < _SHORTEST_PAUSE_FRAMES else start, end))
    return joined


def _anchors(attempted: Sequence[Segment], insertions: Sequence[Insertion], frames: int) -> list[tuple[int, int]]:
    """In pauses, to keep the pieces short, and around insertions, to keep each word on its own side of them."""
    anchors = [(0, 0)]
    for count, (before, after) in enumerate(pairwise(attempted), start=1):
        due = _ANCHOR_FRAMES if after.start - before.end >= _SHORTEST_PAUSE_FRAMES else _LONGEST_PIECE_FRAMES
        if before.end - anchors[-1][1] > due:
            anchors.append((count, (before.end + after.start) // 2))
    starts = [word.start for word in attempted]
    for insertion in insertions:
        count = bisect_left(starts, insertion.start)
        if not count or attempted[count - 1].end <= insertion.start:  # a guess may lie on both sides of a repeat
            anchors += [(count, insertion.start), (count, min([insertion.end, *starts[count : count + 1]]))]
    return sorted([*anchors, (len(attempted), frames)])
