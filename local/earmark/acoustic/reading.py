"""Following a real reader, who may skip words, repeat them, say "um", or stop half way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from earmark.acoustic.alignment import fewest_frames
from earmark.acoustic.graph import Variants, text_graph
from earmark.acoustic.topology import FILLER, STATES_PER_PHONE
from earmark.acoustic.viterbi import best_path
from earmark.corpus.phones import PhoneSet
from earmark.settings import Leniency

_RULED_OUT = -50.0  # a log likelihood that no path would choose


@dataclass(frozen=True)
class Insertion:
    before_word: int
    start: int  # frames
    end: int


@dataclass(frozen=True)
class Reading:
    words: list[int]  # those that were attempted, in order
    insertions: list[Insertion]

    def without_insertions(self, scores: np.ndarray) -> np.ndarray:
        """Scores in which the inserted speech sounds like silence, so that no word is stretched over it."""
        scores = scores.copy()
        for insertion in self.insertions:
            scores[insertion.start : insertion.end, :STATES_PER_PHONE] = 0.0
            scores[insertion.start : insertion.end, STATES_PER_PHONE:] = _RULED_OUT
        return scores


def follow(words: Sequence[Variants], phones: PhoneSet, scores: np.ndarray, leniency: Leniency) -> Reading:
    text = text_graph(words, phones, leniency)
    any_speech = scores[:, STATES_PER_PHONE:].max(axis=1, keepdims=True) - leniency.filler_frame_cost
    scores = np.hstack([scores, any_speech])
    path, _ = best_path(text.graph, scores)
    misfit = scores.max(axis=1) - scores[np.arange(len(path)), text.graph.emits[path]]
    word_of_frame, is_filler = text.place[path, 0], text.graph.emits[path] == FILLER

    spoken = np.flatnonzero(word_of_frame >= 0)
    found, firsts, lengths = np.unique(word_of_frame[spoken], return_index=True, return_counts=True)
    spans = zip(found.tolist(), spoken[firsts].tolist(), (spoken[firsts] + lengths).tolist(), strict=True)
    garbled = set(
        found[np.bincount(word_of_frame[spoken], misfit[spoken])[found] > leniency.garbled_frame_cost * lengths]
    )
    attempted, insertions = found.tolist(), []
    for (before, _, start), (after, end, _) in pairwise([(-1, 0, 0), *spans, (len(words), len(path), len(path))]):
        skipped, extra = range(before + 1, after), np.flatnonzero(is_filler[start:end]) + start
        # Speech in the place of skipped words is an attempt at them, however poor, if there is enough of it.
        if skipped and len(extra) >= fewest_frames(words[before + 1 : after]):
            attempted += skipped
            continue
        if {before, after} & garbled and len(extra) <= leniency.longest_garble_frames:
            continue
        for _, run in groupby(enumerate(extra.tolist()), key=lambda pair: pair[1] - pair[0]):
            frames = [frame for _, frame in run]
            insertions.append(Insertion(before + 1, frames[0], frames[-1] + 1))
    return Reading(sorted(attempted), insertions)
