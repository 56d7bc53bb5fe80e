"""An array that came with no rate may not be at 16 kHz, and the learner must not be blamed for that."""

from collections.abc import Callable

from earmark.errors import InputError
from earmark.scoring.results import FLAGGED, Assessment

_MICROPHONE_RATE_HZ = 48_000  # near enough to 44,100 too
_MOSTLY = 0.7
_LEAST_PHONE_SECONDS = 0.055  # on average


def refuse_another_rate(result: Assessment, assess_at: Callable[[int], Assessment]) -> None:
    if _share_missed(result) > _MOSTLY and _is_a_fair_reading(assess_at(_MICROPHONE_RATE_HZ)):
        raise InputError("The array is speech at about 48 kHz, and not at 16 kHz. Give its sample_rate.")


def _is_a_fair_reading(result: Assessment) -> bool:
    """A short word, played three times too fast, can fit its text by chance. Nobody speaks at that pace."""
    lengths = [(phone.end or 0) - (phone.start or 0) for word in result.expected_words for phone in word.phones]
    return _share_missed(result) < 1 - _MOSTLY and sum(lengths) >= _LEAST_PHONE_SECONDS * len(lengths)


def _share_missed(result: Assessment) -> float:
    missed = [word.start is None or word.verdict in FLAGGED for word in result.expected_words]
    return sum(missed) / len(missed) if missed else 1
