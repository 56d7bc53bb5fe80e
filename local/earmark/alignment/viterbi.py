"""The best path through a graph whose states are numbered roughly left to right."""

from typing import NamedTuple

import numba
import numpy as np

_EXACT_CELLS = 50_000_000  # frames x states; larger searches are pruned
_BEAM = 150.0


class Graph(NamedTuple):
    """A junction takes no frame, and is numbered after all that leads to it. Paths begin at the junction `start`."""

    emits: np.ndarray  # (states,) column of the scores
    is_junction: np.ndarray  # (states,)
    first_arc: np.ndarray  # (states + 1,) the arcs into state s are first_arc[s]:first_arc[s + 1]; 256 at most
    source: np.ndarray  # (arcs,)
    weight: np.ndarray  # (arcs,) log probabilities
    final: np.ndarray  # (states,) log probability of ending here
    start: int


def best_path(graph: Graph, scores: np.ndarray, beam: float | None = None) -> tuple[np.ndarray, float]:
    """The state at each frame and the path's score, which is -inf if the frames are too few for the graph."""
    if beam is None:
        beam = np.inf if len(scores) * len(graph.emits) <= _EXACT_CELLS else _BEAM
    scores = np.ascontiguousarray(scores, np.float32)
    for width in (beam, 4 * beam, 16 * beam) if np.isfinite(beam) else (beam,):
        path, score = _search(*graph, scores, width)
        if np.isfinite(score):
            break
    return path, score


@numba.njit(cache=True, nogil=True)
def _search(
    emits: np.ndarray,
    is_junction: np.ndarray,
    first_arc: np.ndarray,
    source: np.ndarray,
    weight: np.ndarray,
    final: np.ndarray,
    start: int,
    scores: np.ndarray,
    beam: float,
) -> tuple[np.ndarray, float]:
    """Each step visits one band of states, so a long passage needs memory in proportion to its length alone."""
    frames, states = len(scores), len(emits)
    lowest_next, highest_next, last_junction = np.arange(states), np.arange(states), np.arange(states)
    for state in range(states):
        for arc in range(first_arc[state], first_arc[state + 1]):
            lowest_next[source[arc]] = min(lowest_next[source[arc]], state)
            highest_next[source[arc]] = max(highest_next[source[arc]], state)
            if is_junction[state]:  # reached within the same step
                last_junction[source[arc]] = state

    # Step 0 comes before the first frame, and reaches junctions only.
    before, now = np.full(states, -np.inf), np.full(states, -np.inf)
    choices, band_starts = [], np.zeros(frames + 1, np.int64)
    choice = np.zeros(states, np.uint8)
    low, high = start, start
    stale_low, stale_high = 0, -1
    for step in range(frames + 1):
        state, top = low, -np.inf
        while state <= high:
            best = 0.0 if step == 0 and state == start else -np.inf
            previous = now if is_junction[state] else before
            for arc in range(first_arc[state], first_arc[state + 1]):
                if previous[source[arc]] + weight[arc] > best:
                    best, choice[state] = previous[source[arc]] + weight[arc], arc - first_arc[state]
            if step and not is_junction[state]:
                best += scores[step - 1, emits[state]]
            now[state], top = best, max(top, best)
            if best > top - beam:
                high = max(high, last_junction[state])
            state += 1
        choices.append(choice[low : high + 1].copy())
        band_starts[step] = low

        before[stale_low : stale_high + 1] = -np.inf
        before, now, stale_low, stale_high = now, before, low, high
        low, high = states, -1
        for state in range(stale_low, stale_high + 1):
            if before[state] > top - beam:
                low, high = min(low, lowest_next[state]), max(high, highest_next[state])
        if high < 0:
            return np.zeros(frames, np.int64), -np.inf

    state = int(np.argmax(before + final))
    score, path, step = before[state] + final[state], np.zeros(frames, np.int64), frames
    while step and score > -np.inf:
        earlier = source[first_arc[state] + choices[step][state - band_starts[step]]]
        if not is_junction[state]:
            step -= 1
            path[step] = state
        state = earlier
    return path, score
