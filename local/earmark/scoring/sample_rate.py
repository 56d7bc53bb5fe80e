"""An array that came with no rate may not be at 16 kHz, and the learner must not be blamed for that."""

from collections.abc import Callable

from earmark.errors import InputError
from earmark.scoring.results import FLAGGED, Assessment

_MICROPHONE_RATE_HZ = 48_000  # near enough to 44,100 too
_MOSTLY = 0.7


def refuse_another_rate(result: Assessment, assess_at: Callable[[int], Assessment]) -> None:
    if _share_missed(result) > _MOSTLY and _share_missed(assess_at(_MICROPHONE_RATE_HZ)) < 1 - _MOSTLY:
        raise InputError("The array is speech at about 48 kHz, and not at 16 kHz. Give its sample_rate.")


def _share_missed(result: Assessment) -> float:
    missed = [word.start is None or word.verdict in FLAGGED for word in result.expected_words]
    return sum(missed) / len(missed) if missed else 1
