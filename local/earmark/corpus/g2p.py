"""Guessing an English pronunciation from its spelling, with the GRU encoder and decoder of g2p_en."""

from functools import cache
from math import ceil
from string import ascii_lowercase

import numpy as np

from earmark.corpus.lexicon import ENGLISH_PATH, Pronunciation
from earmark.corpus.phones import STRESSED_ARPABET

WEIGHTS_PATH = ENGLISH_PATH.with_name("spelling.npz")
MAX_LETTERS = 18  # the encoder's one state vector forgets the start of anything longer

# The order of the network's embeddings. It has a stray UW without stress, which is never chosen.
_END = "</s>"
_LETTERS = ["<pad>", "<unk>", _END, *ascii_lowercase]
_PHONES = ["<pad>", "<unk>", "<s>", _END, *sorted(STRESSED_ARPABET | {"UW"})]
_IS_PHONE = np.array([phone in STRESSED_ARPABET for phone in _PHONES])


def guess(letters: str) -> Pronunciation:
    """ARPAbet with stress digits, never empty, for one or more of the letters a to z."""
    if len(letters) > MAX_LETTERS:
        half = ceil(len(letters) / 2)
        return guess(letters[:half]) + guess(letters[half:])
    weights = _weights()
    state = np.zeros(weights["enc_w_hh"].shape[1], np.float32)
    for letter in (*letters, _END):
        state = _step("enc", _LETTERS.index(letter), state)
    phones: list[str] = []
    previous = _PHONES.index("<s>")
    while len(phones) < len(letters) + 4:
        state = _step("dec", previous, state)
        logits = weights["fc_w"] @ state + weights["fc_b"]
        previous = int(np.where(_IS_PHONE, logits, -np.inf).argmax())
        if phones and logits[_PHONES.index(_END)] > logits[previous]:
            break
        phones.append(_PHONES[previous])
    return tuple(phones)


def _step(layer: str, symbol: int, state: np.ndarray) -> np.ndarray:
    """One step of a GRU, with the gates in PyTorch's order: reset, update, candidate."""
    weights = _weights()
    given = (weights[f"{layer}_w_ih"] @ weights[f"{layer}_emb"][symbol] + weights[f"{layer}_b_ih"]).reshape(3, -1)
    held = (weights[f"{layer}_w_hh"] @ state + weights[f"{layer}_b_hh"]).reshape(3, -1)
    reset, update = (1 + np.tanh((given[:2] + held[:2]) / 2)) / 2  # the sigmoid, in a form that cannot overflow
    return update * state + (1 - update) * np.tanh(given[2] + reset * held[2])


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_PATH) as packed:
        return {name: packed[name] * packed.get(f"{name}.step", 1) for name in packed if not name.endswith(".step")}
