"""The HMM of a text: its words in order, each with its variants, and optional silence between them.

  silence    +-- K - AE - T --+    silence
    | |      |                |      | |
--( gap )----+-- K - AA - T --+----( gap )-- ...
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.alignment.topology import STATES_PER_PHONE, states_of
from earmark.alignment.viterbi import Graph
from earmark.corpus.phones import PhoneSet

Pronunciation = Sequence[str]
Variants = Sequence[Pronunciation]

SILENCE_COST = 3.0  # nats; without it the closure of a word's first stop becomes a pause
GAP_CHAINS = 2  # before each word's variants: silence, and one more that the search chooses
_MAX_VARIANTS = 250  # the search numbers a state's arcs in one byte


class Chains(NamedTuple):
    """Runs of states, each with a self-loop. Staying and moving on are equally likely, so neither is weighted.

    Word w has the chains of the gap before it, and then one for each variant. A last gap ends the text.
    """

    emits: np.ndarray  # (states,) column of the scores
    first_state: np.ndarray  # (chains + 1,)
    first_chain: np.ndarray  # (words + 2,)

    @classmethod
    def of(cls, words: Sequence[Variants], phones: PhoneSet, beside_silence: Sequence[int]) -> Chains:
        emits: list[int] = []
        first_state, first_chain = [0], [0]
        for variants in [*words, ()]:
            spoken = [
                [s for n in phones.numbers(symbols) for s in states_of(n)] for symbols in variants[:_MAX_VARIANTS]
            ]
            for chain in (states_of(0), beside_silence, *spoken):
                emits += chain
                first_state.append(len(emits))
            first_chain.append(len(first_state) - 1)
        return cls(np.array(emits), np.array(first_state), np.array(first_chain))

    def locate(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each state's word, its chain within the word, and its place within the chain."""
        chain = self.first_state.searchsorted(states, side="right") - 1
        word = self.first_chain.searchsorted(chain, side="right") - 1
        return word, chain - self.first_chain[word], states - self.first_state[chain]


@dataclass(frozen=True)
class TextGraph:
    graph: Graph
    place: np.ndarray  # (states, 3): the word, its variant and the phone's position; -1 outside words


def text_graph(words: Sequence[Variants], phones: PhoneSet) -> TextGraph:
    """For forced alignment. The chain beside each silence is a single state, the gap's junction."""
    chains = Chains.of(words, phones, beside_silence=[0])
    states = np.arange(len(chains.emits))
    word, chain, step = chains.locate(states)
    in_word, is_junction = chain >= GAP_CHAINS, chain == 1
    gaps, emitting, lasts = states[is_junction], states[~is_junction], chains.first_state[1:] - 1
    lasts = lasts[~is_junction[lasts]]

    # Self-loops, then steps along or into a chain, then the ways out of one.
    target = np.concatenate([emitting, emitting, gaps[word[lasts] + in_word[lasts]]])
    source = np.concatenate([emitting, np.where(step > 0, states - 1, gaps[word])[emitting], lasts])
    weight = np.where(is_junction[source] & ~in_word[target], -SILENCE_COST, 0.0)
    order = target.argsort(kind="stable")
    graph = Graph(
        emits=chains.emits,
        is_junction=is_junction,
        first_arc=target[order].searchsorted(np.arange(len(states) + 1)),
        source=source[order],
        weight=weight[order],
        final=np.where(states == gaps[-1], 0.0, -np.inf),
        start=int(gaps[0]),
    )
    return TextGraph(graph, np.where(in_word, [word, chain - GAP_CHAINS, step // STATES_PER_PHONE], -1).T)
