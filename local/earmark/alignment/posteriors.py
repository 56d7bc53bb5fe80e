"""HMM state posteriors, and what is derived from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.alignment.topology import STATES_PER_PHONE

_LEAST_POSTERIOR = np.array(1e-20, np.float32)


@dataclass(frozen=True)
class Posteriors:
    """What a network makes of a recording."""

    log_posteriors: np.ndarray  # (frames, classes)
    log_priors: np.ndarray  # (classes,)

    @cached_property
    def phone_posteriors(self) -> np.ndarray:
        """(frames, phones), summed over each phone's states."""
        states = np.exp(self.log_posteriors)
        return sum((states[:, state::STATES_PER_PHONE] for state in range(STATES_PER_PHONE)), _LEAST_POSTERIOR)

    @cached_property
    def log_likelihoods(self) -> np.ndarray:
        """By Bayes's rule, up to a constant for each frame."""
        return self.log_posteriors - self.log_priors

    @classmethod
    def mean(cls, by_network: Sequence[Posteriors]) -> Posteriors:
        log_posteriors = np.mean([posteriors.log_posteriors for posteriors in by_network], axis=0)
        return cls(log_posteriors, np.mean([posteriors.log_priors for posteriors in by_network], axis=0))
