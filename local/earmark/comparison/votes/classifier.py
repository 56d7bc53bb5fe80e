"""The down-vote detector (paper 5.4, Table 8)."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from earmark.errors import InputError

FOLDS = 4  # each trains on three quarters of the pairs, as the paper does


def padded(scores: Sequence[np.ndarray]) -> np.ndarray:
    longest = max(map(len, scores))
    return np.stack([np.pad(own, (0, longest - len(own)), constant_values=1) for own in scores])


def held_out_guesses(scores: Sequence[np.ndarray], downvoted: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """For each pair, the guess of a classifier that saw nothing of its group."""
    folds = min(FOLDS, len(np.unique(groups)))
    if folds < 2:
        raise InputError("Every learner's clip is by one speaker, so none can be held out. Use a larger release.")
    classifier = MLPClassifier(
        (128, 64, 32), batch_size=min(200, len(scores) // 2), learning_rate_init=5e-4, beta_1=0.8, random_state=seed
    )
    split = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    # The paper keeps the default epochs. On matrices this small, threads only wait for each other.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), threadpool_limits(1):
        return cross_val_predict(classifier, padded(scores), downvoted, groups=groups, cv=split)
