from itertools import product

import numpy as np
import pytest

from earmark.alignment.graph import SILENCE_COST, text_graph
from earmark.alignment.viterbi import Graph, best_path
from earmark.corpus.phones import PhoneSet


def random_graph(generator, states):
    """Any arcs at all, except that a junction is entered only from earlier states."""
    is_junction = np.append(True, generator.random(states - 1) < 0.25)
    weights = np.where(generator.random((states, states)) < 0.55, -generator.random((states, states)), -np.inf)
    weights[np.tril(np.ones((states, states), bool)) & is_junction] = -np.inf
    target, source = np.nonzero(np.isfinite(weights.T))
    graph = Graph(
        emits=generator.integers(3, size=states),
        is_junction=is_junction,
        first_arc=np.searchsorted(target, np.arange(states + 1)),
        source=np.ascontiguousarray(source),
        weight=weights[source, target],
        final=np.where(generator.random(states) < 0.5, -generator.random(states), -np.inf),
        start=0,
    )
    return graph, weights


def path_scores(graph, weights, scores):
    """Every sequence of emitting states, with its score."""
    weights, final = weights.copy(), graph.final.copy()
    for junction in np.flatnonzero(graph.is_junction)[::-1]:  # fold each junction into the arcs around it
        final = np.maximum(final, weights[:, junction] + final[junction])
        weights = np.maximum(weights, weights[:, [junction]] + weights[junction])
    return {
        path: weights[(graph.start, *path[:-1]), path].sum()
        + scores[range(len(path)), graph.emits[list(path)]].sum()
        + final[path[-1]]
        for path in product(np.flatnonzero(~graph.is_junction), repeat=len(scores))
    }


def test_equals_brute_force():
    generator, feasible = np.random.default_rng(0), 0
    for _ in range(300):
        graph, weights = random_graph(generator, generator.integers(2, 7))
        scores = generator.normal(size=(generator.integers(1, 5), 3)).astype(np.float32)
        every = path_scores(graph, weights, scores)
        best = max(every.values(), default=-np.inf)
        path, score = best_path(graph, scores)
        assert score == pytest.approx(best, abs=1e-5)
        if np.isfinite(best):
            feasible += 1
            assert every[tuple(path)] == pytest.approx(best, abs=1e-5)
    assert feasible > 150


def test_a_text_graph_allows_exactly_its_variants_and_pauses():
    phones = PhoneSet(["A", "B"])
    silence, a, b = [0, 1, 2], [3, 4, 5], [6, 7, 8]
    generator = np.random.default_rng(1)
    for _ in range(30):
        scores = generator.normal(0, 4, size=(9, 9)).astype(np.float32)
        best = -np.inf
        for first, pauses in product([a, b + a], product([[], silence], repeat=3)):
            chain = pauses[0] + first + pauses[1] + b + pauses[2]
            for moves in product([0, 1], repeat=8):
                if sum(moves) == len(chain) - 1:
                    states = np.array(chain)[np.cumsum([0, *moves])]
                    best = max(best, scores[range(9), states].sum() - SILENCE_COST * sum(map(bool, pauses)))
        graph = text_graph([[["A"], ["B", "A"]], [["B"]]], phones).graph
        assert best_path(graph, scores)[1] == pytest.approx(best, abs=1e-4)


def test_pruning_finds_the_same_path_through_a_long_text():
    generator, phones = np.random.default_rng(2), PhoneSet("ABCDEFGH")
    words = [[list(generator.choice(phones.names[1:], 3))] for _ in range(200)]
    states = np.repeat([3 * n + s for (word,) in words for n in phones.numbers(word) for s in range(3)], 2)
    scores = generator.normal(-8, 2, size=(len(states), 3 * len(phones)))
    scores[range(len(states)), states] = 0
    graph = text_graph(words, phones).graph
    exact, pruned = best_path(graph, scores, np.inf), best_path(graph, scores, 40.0)
    assert np.array_equal(exact[0], pruned[0])
    assert np.mean(graph.emits[exact[0]] == states) > 0.99
