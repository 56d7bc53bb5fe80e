"""What a reader said, in the order that they said it: token passing over the words of the text.

          :<............ restart ..............:
          :<...... break off ....:             :
      ( gap )------ K - AE - T --+---------( gap )------ ...
       || || :                               ^
 silence filler :............ skip ..........:

Only the words near the reader, and those at the landmarks, are in play at once. Paths are kept as a list of the
chains that they left, not frame by frame. So time and memory grow with the recording's length alone.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numba
import numpy as np

from earmark.alignment.graph import GAP_CHAINS, SILENCE_COST, Chains, Variants
from earmark.alignment.landmarks import BLOCK_FRAMES, landmarks
from earmark.alignment.settings import DecodingPenalties
from earmark.alignment.topology import FILLER, STATES_PER_PHONE
from earmark.corpus.phones import PhoneSet

Span = tuple[int, int]  # frames

_RULED_OUT = -50.0  # a log likelihood that no path would choose
_TIE = 1e-3  # a jump and then a pause ties with a pause and then the jump, which needs fewer exits kept
_NEAR_WORDS = 20  # either side of the reader
_BEAM = 600.0
_WORDS_AHEAD = 7  # of a path that lags: as many as it can read before the next recentring
_RECENTRE_FRAMES = 100  # divides BLOCK_FRAMES


class Segment(NamedTuple):
    """A stretch of speech. A fragment is a word that was broken off; a guess is other speech that may stand for one."""

    kind: Literal["word", "fragment", "filler", "guess"]
    word: int  # for a filler, the one that it comes before
    start: int  # frames
    end: int
    misfit: float  # nats a frame, below the likeliest class


class Search:
    """One text and one recording, to be searched under as many sets of penalties as you like."""

    def __init__(self, words: Sequence[Variants], phones: PhoneSet, scores: np.ndarray, penalties: DecodingPenalties):
        self._penalties = penalties
        self._chains = Chains.of(words, phones, beside_silence=[FILLER] * penalties.shortest_filler_frames)
        any_speech = scores[:, STATES_PER_PHONE:].max(axis=1) - penalties.filler_frame_cost
        self._scores = np.column_stack([scores, any_speech]).astype(np.float32, copy=False)
        self._scores -= self._scores.max(axis=1, keepdims=True)  # so that a path's likelihood is its misfit
        self._far = np.zeros((len(scores) // BLOCK_FRAMES + 1, 0, 2), np.int64)
        if len(words) > _NEAR_WORDS:
            self._far = landmarks(words, phones, scores)

    def __call__(
        self, skip_cost: float, restart_cost: float = np.inf, ignored: Sequence[Span] = ()
    ) -> tuple[list[Segment], float]:
        """The speech on the best path, and its score: the less, the worse. The `ignored` frames pass for silence."""
        penalties = self._penalties
        backwards, score = _pass_tokens(
            *self._chains,
            silenced(self._scores, ignored),
            self._far,
            np.array([SILENCE_COST, penalties.filler_cost, 0.0]),
            *map(float, (skip_cost, restart_cost, penalties.further_skip_cost, penalties.skip_cost)),
        )
        exits = np.array(backwards[::-1], float).reshape(-1, 4)
        states, ends = exits[:, 1:3].T.astype(int)
        word, chain, _ = self._chains.locate(states)
        is_whole = self._chains.first_state[self._chains.first_chain[word] + chain + 1] == states + 1
        kinds = np.where(chain < GAP_CHAINS, "filler", np.where(is_whole, "word", "fragment"))
        starts = np.append(0, ends)[:-1]
        columns = (kinds, word, starts, ends, -exits[:, 3] / (ends - starts))
        return list(map(Segment, *(column[chain > 0].tolist() for column in columns), strict=True)), score


def silenced(scores: np.ndarray, spans: Sequence[Span]) -> np.ndarray:
    scores = scores.copy() if spans else scores
    for start, end in spans:
        scores[start:end, :STATES_PER_PHONE] = 0.0
        scores[start:end, STATES_PER_PHONE:] = _RULED_OUT
    return scores


@numba.njit(cache=True, nogil=True)
def _pass_tokens(
    emits: np.ndarray,
    first_state: np.ndarray,
    first_chain: np.ndarray,
    scores: np.ndarray,
    far: np.ndarray,
    entry_costs: np.ndarray,
    skip_cost: float,
    restart_cost: float,
    further_cost: float,
    stop_cost: float,
) -> tuple[list[tuple[np.int32, np.int32, np.int32, np.float32]], float]:
    """The best path's exits from its chains, the last first, and its score."""
    gaps, word_states = len(first_chain) - 1, first_state[first_chain]
    # A state's token: its score, what that was on entering the chain, and the exit before.
    score, on_entry, history = np.full(len(emits), -np.inf), np.zeros(len(emits)), np.zeros(len(emits), np.int32)
    exits = [(np.int32(0), np.int32(0), np.int32(0), np.float32(0))]  # the exit before, state, end, likelihood
    last_exit = np.zeros(len(emits), np.int64)
    # A gap's token: its score, and the state that it came from. The same for words that are broken off.
    arrived, arrived_from = np.full(gaps + 1, -np.inf), np.full(gaps + 1, -1)
    broken, broken_from = np.full(gaps, -np.inf), np.full(gaps, -1)
    gap, gap_from, gap_history = np.full(gaps, -np.inf), np.full(gaps, -1), np.zeros(gaps, np.int64)
    active, arrived[0] = np.arange(min(gaps, _NEAR_WORDS + 1)), 0.0

    for frame in range(len(scores) + 1):
        _jump(active, arrived, arrived_from, broken, broken_from, gap, gap_from, skip_cost, restart_cost, further_cost)
        for word in active:
            state = gap_from[word]
            if state >= 0 and gap[word] > -np.inf:
                if exits[last_exit[state]][2] != frame:  # many gaps jump from the same exit
                    last_exit[state] = len(exits)
                    likelihood = np.float32(score[state] - on_entry[state])
                    exits.append((history[state], np.int32(state), np.int32(frame), likelihood))
                gap_history[word] = last_exit[state]
            arrived[word] = arrived[word + 1] = broken[word] = -np.inf
        if frame == len(scores):
            break

        if frame % _RECENTRE_FRAMES == 0:
            beam = 0.0 if restart_cost < np.inf else _BEAM
            active = _in_play(active, score, gap, word_states, far[frame // BLOCK_FRAMES], beam)
        now = scores[frame]
        for word in active:
            for chain in range(first_chain[word], first_chain[word + 1]):
                first, last = first_state[chain], first_state[chain + 1] - 1
                for step in range(last - first):
                    at = np.uint64(last - step)  # unsigned, so that indexing need not allow for negatives
                    source = at - np.uint64(score[at - np.uint64(1)] > score[at])
                    score[at] = score[source] + now[emits[at]]
                    on_entry[at], history[at] = on_entry[source], history[source]
                kind = min(chain - first_chain[word], GAP_CHAINS)
                entering = gap[word] - entry_costs[kind]
                if entering > score[first]:
                    score[first], on_entry[first], history[first] = entering, entering, gap_history[word]
                score[first] += now[emits[first]]

                reached = word + (kind == GAP_CHAINS)
                if score[last] > arrived[reached]:
                    arrived[reached], arrived_from[reached] = score[last], last
                if kind == GAP_CHAINS:
                    for state in range(first + STATES_PER_PHONE - 1, last, STATES_PER_PHONE):
                        if score[state] > broken[word]:
                            broken[word], broken_from[word] = score[state], state

    total, path = -np.inf, [0]
    for word in active:
        stopping = gap[word] - stop_cost * (word < gaps - 1)
        if stopping > total:
            total, path[0] = stopping, gap_history[word]
    while path[-1]:
        path.append(int(exits[path[-1]][0]))
    return [exits[index] for index in path[:-1]], total


@numba.njit(cache=True, nogil=True)
def _in_play(
    active: np.ndarray, score: np.ndarray, gap: np.ndarray, word_states: np.ndarray, far: np.ndarray, beam: float
) -> np.ndarray:
    """The words to search next. The others lose their tokens.

    Without restarts nothing undoes a skip made in error, so the paths left behind stay while they are within `beam`.
    """
    tops = np.full(len(active), -np.inf)
    for index, word in enumerate(active):
        for state in range(word_states[word], word_states[word + 1]):
            tops[index] = max(tops[index], score[state])
    leader = tops.argmax()
    centre, wanted = active[leader], np.zeros(len(gap), np.bool_)
    wanted[max(centre - _NEAR_WORDS, 0) : centre + _NEAR_WORDS + 1] = True
    for guess in range(len(far)):
        wanted[far[guess, 0] : far[guess, 1]] = True
    for index in range(leader):
        if tops[index] > tops[leader] - beam:
            wanted[active[index] : min(active[index] + _WORDS_AHEAD, centre)] = True
    for word in active:
        if not wanted[word]:
            score[word_states[word] : word_states[word + 1]] = gap[word] = -np.inf
    return np.nonzero(wanted)[0]


@numba.njit(cache=True, nogil=True)
def _jump(
    active: np.ndarray,
    arrived: np.ndarray,
    arrived_from: np.ndarray,
    broken: np.ndarray,
    broken_from: np.ndarray,
    gap: np.ndarray,
    gap_from: np.ndarray,
    skip_cost: float,
    restart_cost: float,
    further_cost: float,
) -> None:
    """Fill `gap` and `gap_from` with the best way into each gap.

    Opening a jump is dear and extending it is cheap, so a whole line can be missed. Beyond the words that are near,
    extending it is free, so a page can be too.
    """
    leader = active[0]
    skip, skip_from, previous = -np.inf, -1, 0
    for word in active:
        skip -= further_cost * (word - previous)
        gap[word], gap_from[word] = arrived[word], arrived_from[word]
        if skip > gap[word] - _TIE:
            gap[word], gap_from[word] = skip, skip_from
        if arrived[word] - skip_cost + further_cost > skip:
            skip, skip_from = arrived[word] - skip_cost + further_cost, arrived_from[word]
        leader, previous = word if arrived[word] > arrived[leader] else leader, word

    restart, restart_from = -np.inf, -1
    for word in active[::-1]:
        restart -= further_cost * (previous - word)
        if broken[word] - restart_cost > restart:
            restart, restart_from = broken[word] - restart_cost, broken_from[word]
        if restart > gap[word] - _TIE:
            gap[word], gap_from[word] = restart, restart_from
        leap = (
            arrived[leader]
            - further_cost * _NEAR_WORDS
            - (skip_cost if word > leader else max(skip_cost, restart_cost))
        )
        if leap > gap[word] - _TIE:
            gap[word], gap_from[word] = leap, arrived_from[leader]
        if arrived[word] - restart_cost + further_cost > restart:
            restart, restart_from = arrived[word] - restart_cost + further_cost, arrived_from[word]
        previous = word
