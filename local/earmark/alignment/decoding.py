"""Following a real reader, who may skip words, repeat them, say "um", or stop half way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.alignment.aligner import Aligner, Alignment, fewest_frames
from earmark.alignment.graph import Variants, text_graph
from earmark.alignment.settings import DecodingPenalties
from earmark.alignment.topology import FILLER, STATES_PER_PHONE
from earmark.alignment.viterbi import best_path
from earmark.corpus.phones import PhoneSet

_RULED_OUT = -50.0  # a log likelihood that no path would choose
_ANCHOR_FRAMES = 2500  # then at the next pause, or after twice as long at the next word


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
        scores = scores.copy()
        for insertion in self.insertions:
            scores[insertion.start : insertion.end, :STATES_PER_PHONE] = 0.0
            scores[insertion.start : insertion.end, STATES_PER_PHONE:] = _RULED_OUT
        return scores

    def aligner(self, attempted: Sequence[Variants], phones: PhoneSet) -> Callable[[np.ndarray], Alignment]:
        """Forced alignment from anchor to anchor, which is exact and cannot lose its way in a long passage."""
        pieces = [
            (Aligner(attempted[first:last], phones), start, end)
            for (first, start), (last, end) in pairwise(self.anchors)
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
    words: Sequence[Variants], phones: PhoneSet, scores: np.ndarray, leniency: DecodingPenalties
) -> DecodeResult:
    text = text_graph(words, phones, leniency)
    any_speech = scores[:, STATES_PER_PHONE:].max(axis=1, keepdims=True) - leniency.filler_frame_cost
    scores = np.hstack([scores, any_speech])
    path, _ = best_path(text.graph, scores)
    misfit = scores.max(axis=1) - scores[np.arange(len(path)), text.graph.emits[path]]
    found = _runs(text.place[path, 0])
    garbled = {word for word, start, end in found if misfit[start:end].mean() > leniency.garbled_frame_cost}
    fillers = np.where(text.graph.emits[path] == FILLER, 0, -1)

    attempted: list[int] = []
    insertions, anchors = [], [(0, 0)]
    for (before, _, start), (after, end, _) in pairwise([(-1, 0, 0), *found, (len(words), len(path), len(path))]):
        attempted += [before] if before >= 0 else []
        extra = [Insertion(before + 1, start + first, start + last) for _, first, last in _runs(fillers[start:end])]
        extra_frames = sum(insertion.end - insertion.start for insertion in extra)
        overdue = (start - anchors[-1][1]) / _ANCHOR_FRAMES
        if after < len(words) and (overdue > 2 or (overdue > 1 and end > start and not extra)):
            anchors.append((len(attempted), start if extra else (start + end) // 2))
        # Speech in the place of skipped words is an attempt at them, however poor, if there is enough of it.
        if after > before + 1 and extra_frames >= fewest_frames(words[before + 1 : after]):
            attempted += range(before + 1, after)
        elif extra_frames > leniency.longest_garble_frames or not {before, after} & garbled:
            insertions += extra
    return DecodeResult(attempted, insertions, [*anchors, (len(attempted), len(path))])


def _runs(labels: np.ndarray) -> list[tuple[int, int, int]]:
    """(label, start, end) of each run of one label, apart from -1."""
    bounds = np.flatnonzero(np.diff(labels, prepend=-2, append=-2)).tolist()
    return [(int(labels[start]), start, end) for start, end in pairwise(bounds) if labels[start] >= 0]
