"""How far a learner's distributions are from an expert's (paper 5.3). Both are (..., alphabet) natural logs."""

import numpy as np

_BITS = 1 / np.log(2)


def hellinger(expert: np.ndarray, learner: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(np.exp(expert / 2) - np.exp(learner / 2)).sum(axis=-1) / 2)


def jensen_shannon(expert: np.ndarray, learner: np.ndarray) -> np.ndarray:
    """The divergence in bits, not its square root."""
    middle = np.logaddexp(expert, learner) - np.log(2)
    terms = np.exp(expert) * (expert - middle) + np.exp(learner) * (learner - middle)
    return (_BITS * terms.sum(axis=-1) / 2).clip(min=0)


def cross_entropy(expert: np.ndarray, learner: np.ndarray) -> np.ndarray:
    """The learner's surprise, in bits, at what the expert said."""
    return -_BITS * (np.exp(expert) * learner).sum(axis=-1)


MEASURES = {"hellinger": hellinger, "jensen-shannon": jensen_shannon, "cross-entropy": cross_entropy}
