"""Whether a sound slipped more often than the scorer's own false alarms would explain.

A speaker's slip rate for a sound is unknown. It has one beta distribution if they say the sound well, and another if
they have trouble with it. The Bayes factor compares the two on the slips that were counted.
"""

from collections.abc import Iterable
from math import lgamma, log

# How often a well-said sound slips, by strictness: between natives' rate and that of learners whom experts accept.
FALSE_ALARM_RATES = {"lenient": 0.015, "normal": 0.025, "strict": 0.05}
_FALSE_ALARM_CONCENTRATION = 20  # low, since some voices, rooms and sounds draw far more than others
_TROUBLE = (2.0, 2.0)
_LEAST_BAYES_FACTOR = 40  # English has about 40 sounds, so this makes one that is picked from them all an even bet
_REPEAT_CORRELATION = 0.5  # a false alarm tends to come back with its word
_FEWEST_SLIPS = 1.5  # so a lone word must slip three times


def is_trouble(slips_and_tries: Iterable[tuple[int, int]], strictness: str) -> bool:
    """From each word's slips and tries. However often one word is read, it counts as two tries at most."""
    slipped = clean = 0.0
    for slips, tries in slips_and_tries:
        design_effect = 1 + _REPEAT_CORRELATION * (tries - 1)
        slipped, clean = slipped + slips / design_effect, clean + (tries - slips) / design_effect

    def log_likelihood(alpha: float, beta: float) -> float:
        return _log_beta(alpha + slipped, beta + clean) - _log_beta(alpha, beta)

    rate = FALSE_ALARM_RATES[strictness]
    well_said = rate * _FALSE_ALARM_CONCENTRATION, (1 - rate) * _FALSE_ALARM_CONCENTRATION
    log_bayes_factor = log_likelihood(*_TROUBLE) - log_likelihood(*well_said)
    return slipped >= _FEWEST_SLIPS and log_bayes_factor >= log(_LEAST_BAYES_FACTOR)


def _log_beta(alpha: float, beta: float) -> float:
    return lgamma(alpha) + lgamma(beta) - lgamma(alpha + beta)
