"""The HMM of a text: its words in order, each with its variants, and optional silence between them.

      silence    +-- K - AE - T --+    silence
        | |      |                |      | |
... --( gap )----+-- K - AA - T --+----( gap )-- ...
        | |      :                :      | |
       filler    :.... (skip) ....:     filler          this row only with a `DecodingPenalties`
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.alignment.settings import DecodingPenalties
from earmark.alignment.topology import FILLER, STATES_PER_PHONE, states_of
from earmark.alignment.viterbi import Graph
from earmark.corpus.phones import PhoneSet

Pronunciation = Sequence[str]
Variants = Sequence[Pronunciation]

SILENCE_COST = 3.0  # nats; without it the closure of a word's first stop becomes a pause
_MAX_VARIANTS = 250  # the search numbers a state's arcs in one byte


@dataclass(frozen=True)
class TextGraph:
    graph: Graph
    place: np.ndarray  # (states, 3): the word, its variant and the phone's position; -1 outside words


def text_graph(words: Sequence[Variants], phones: PhoneSet, leniency: DecodingPenalties | None = None) -> TextGraph:
    builder = _Builder()
    into_gap: list[tuple[int, float]] = []
    gaps: list[int] = []
    skip: int | None = None
    for index in range(len(words) + 1):
        loops = [(builder.chain(states_of(0)), SILENCE_COST)]
        if leniency:
            loops.append((builder.chain([FILLER] * leniency.shortest_filler_frames), leniency.filler_cost))
            if gaps:  # opening a skip is dear and extending it is cheap, so a whole line can be missed
                extended = [] if skip is None else [(skip, -leniency.further_skip_cost)]
                skip = builder.junction([(gaps[-1], -leniency.skip_cost), *extended])
                into_gap.append((skip, 0.0))
        gaps.append(builder.junction(into_gap + [(chain[-1], 0.0) for chain, _ in loops]))
        for chain, cost in loops:
            builder.arcs[chain[0]].append((gaps[-1], -cost))

        into_gap = []
        for variant, symbols in enumerate(words[index][:_MAX_VARIANTS] if index < len(words) else ()):
            chain = builder.chain(state for phone in phones.numbers(symbols) for state in states_of(phone))
            builder.arcs[chain[0]].append((gaps[-1], 0.0))
            builder.place[chain[0] :] = [(index, variant, step // STATES_PER_PHONE) for step in range(len(chain))]
            into_gap.append((chain[-1], 0.0))

    final = np.full(len(builder.emits), -np.inf)
    if leniency:
        final[gaps] = -leniency.skip_cost  # the reader stopped early
    final[gaps[-1]] = 0.0
    return TextGraph(builder.graph(final, gaps[0]), np.array(builder.place))


class _Builder:
    def __init__(self) -> None:
        self.emits: list[int | None] = []
        self.arcs: list[list[tuple[int, float]]] = []  # into each state: (source, weight)
        self.place: list[tuple[int, int, int]] = []

    def chain(self, emits: Iterable[int]) -> range:
        """States in a row, each with a self-loop. Staying and moving on are equally likely, so neither is weighted."""
        first = len(self.emits)
        for state, column in enumerate(emits, first):
            self._add(column, [(state, 0.0)] if state == first else [(state, 0.0), (state - 1, 0.0)])
        return range(first, len(self.emits))

    def junction(self, arcs: list[tuple[int, float]]) -> int:
        self._add(None, arcs)
        return len(self.emits) - 1

    def graph(self, final: np.ndarray, start: int) -> Graph:
        source, weight = zip(*(arc for arcs in self.arcs for arc in arcs), strict=True)
        return Graph(
            emits=np.array([column or 0 for column in self.emits]),
            is_junction=np.array([column is None for column in self.emits]),
            first_arc=np.cumsum([0, *map(len, self.arcs)]),
            source=np.array(source),
            weight=np.array(weight, float),
            final=final,
            start=start,
        )

    def _add(self, column: int | None, arcs: list[tuple[int, float]]) -> None:
        self.emits.append(column)
        self.arcs.append(arcs)
        self.place.append((-1, -1, -1))
