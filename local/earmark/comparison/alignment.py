"""The paper's many-to-one Needleman-Wunsch alignment of frames to characters (5.2).

    frames       _  _  F  F  _  E  _  _  E  L  _
    characters   F  F  F  F  E  E  E  E  E  L  L        each gets a run of frames,
    kept               ^        ^        ^  ^           and keeps the one where it is likeliest

One frame of each run costs -log P(character). The others cost -log P(character or blank), so that a blank is free to
join either neighbour, but can never stand in for a character.
"""

from itertools import pairwise

import numpy as np

from earmark.alignment.viterbi import Graph, best_path
from earmark.errors import InputError

_STATES = 3  # for each character: the frames before its own, its own, and those after it


def align(log_probabilities: np.ndarray, characters: np.ndarray, blank: int) -> np.ndarray:
    """From (frames, alphabet) and the text's (characters,) columns: the bounds of the runs, (characters + 1,)."""
    if len(log_probabilities) < len(characters):
        raise InputError("The recording is too short for its text. Check that it is whole, and of this text.")
    or_blank = np.logaddexp(log_probabilities, log_probabilities[:, [blank]])
    graph = _graph(characters, log_probabilities.shape[1])
    path, score = best_path(graph, np.hstack([log_probabilities, or_blank]))
    if not np.isfinite(score):
        raise InputError("The text cannot be fitted to so long a recording. Split them into sentences.")
    return np.searchsorted((path - 1) // _STATES, np.arange(len(characters) + 1))


def kept_frames(log_probabilities: np.ndarray, characters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    runs = zip(characters, pairwise(bounds), strict=True)
    return np.array([start + log_probabilities[start:end, character].argmax() for character, (start, end) in runs])


def _graph(characters: np.ndarray, alphabet: int) -> Graph:
    arcs: list[list[int]] = [[]]  # the sources of each state; state 0 is the start
    exits = [0]
    for before in range(1, _STATES * len(characters), _STATES):
        own, after = before + 1, before + 2
        arcs += [[before, *exits], [before, *exits], [own, after]]
        exits = [own, after]
    sources, states = np.concatenate(arcs[1:]), np.arange(len(arcs))
    return Graph(
        emits=np.append(0, characters[:, None] + [alphabet, 0, alphabet]),
        is_junction=states == 0,
        first_arc=np.cumsum([0, *map(len, arcs)]),
        source=sources,
        weight=np.zeros(len(sources)),
        final=np.where(np.isin(states, exits), 0.0, -np.inf),
        start=0,
    )
