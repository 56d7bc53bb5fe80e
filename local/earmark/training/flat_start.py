"""An HMM from nothing: one Gaussian a state, one covariance for all, trained by repeated Viterbi alignment.

Sharing the covariance makes each state's log likelihood linear in the frame, so a round is one matrix product.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from earmark.alignment.aligner import Aligner
from earmark.alignment.graph import Variants
from earmark.alignment.settings import AlignSettings
from earmark.alignment.topology import STATES_PER_PHONE, states_of
from earmark.console import log, progress
from earmark.corpus.phones import PhoneSet
from earmark.scoring.acoustic_models import SPEECH_WITHIN_NATS, GaussianStates

_ACOUSTIC_SCALE = 0.2  # neighbouring frames are far from independent, which overstates likelihoods
_PRIOR_FRAMES = 5.0  # pulls a rare state towards the global mean


def flat_start(
    features: Sequence[np.ndarray], texts: Sequence[Sequence[Variants]], phones: PhoneSet, settings: AlignSettings
) -> GaussianStates:
    """The first column of `features` must be log energy."""
    aligners = [Aligner(words, phones) for words in texts]
    states = [_equal_alignment(frames[:, 0], words, phones) for frames, words in zip(features, texts, strict=True)]
    scatter = reduce(np.add, ((frames.T @ frames).astype(float) for frames in features))
    for number in progress(range(settings.rounds), "flat start"):
        model = _estimate(features, states, scatter, len(phones) * STATES_PER_PHONE)
        previous, states = states, [align(model.scores(x))[1] for align, x in zip(aligners, features, strict=True)]
        moved = np.mean(np.concatenate(previous) != np.concatenate(states))
        if number + 1 == settings.rounds:
            log(f"In the last of {settings.rounds} rounds, {moved:.1%} of the frames changed state.")
    return _estimate(features, states, scatter, len(phones) * STATES_PER_PHONE)


def _equal_alignment(log_energy: np.ndarray, words: Sequence[Variants], phones: PhoneSet) -> np.ndarray:
    """Share the loud frames evenly among the text's states, and give the quiet ones to silence."""
    smooth = np.convolve(np.pad(log_energy, 7, mode="edge"), np.ones(15) / 15, "valid")
    loud = smooth > max(smooth.max() - SPEECH_WITHIN_NATS, np.percentile(smooth, 5) + 1)
    spoken = np.array([state for word in words for phone in phones.numbers(word[0]) for state in states_of(phone)])
    states = np.arange(len(log_energy)) * STATES_PER_PHONE // len(log_energy)
    states[loud] = spoken[np.arange(loud.sum()) * len(spoken) // max(int(loud.sum()), 1)]
    return states


def _estimate(
    features: Sequence[np.ndarray], states: Sequence[np.ndarray], scatter: np.ndarray, classes: int
) -> GaussianStates:
    counts = np.bincount(np.concatenate(states), minlength=classes)[:, None]
    sums = np.zeros((classes, len(scatter)))
    for frames, labels in zip(features, states, strict=True):
        sums += (np.arange(classes)[:, None] == labels).astype(np.float32) @ frames
    means = (sums + _PRIOR_FRAMES * sums.sum(axis=0) / counts.sum()) / (counts + _PRIOR_FRAMES)
    covariance = (scatter - sums.T @ (sums / counts.clip(min=1))) / counts.sum()
    weights = np.linalg.solve(covariance + np.diag(1e-3 * covariance.diagonal() + 1e-8), means.T)
    biases = -0.5 * (means.T * weights).sum(axis=0)
    return GaussianStates(_ACOUSTIC_SCALE * weights, _ACOUSTIC_SCALE * biases)
