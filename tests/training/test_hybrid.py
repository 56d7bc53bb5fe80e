import numpy as np
import pytest

from earmark.alignment.aligner import Alignment
from earmark.training.hybrid import Example, without_unheard

ONE_PHONE = Alignment([["TH"]], np.array([0]), np.array([3]))


@pytest.mark.parametrize(
    ("is_vouched_for", "supports", "left_out"),
    [
        (False, [0.01] + [0.9] * 20, [0]),
        (True, [0.01] + [0.9] * 20, []),
        (False, [0.4] + [0.9] * 20, []),
        (False, np.linspace(0.01, 0.2, 21), [0, 1]),  # a network that hears hardly anything yet
    ],
)
def test_only_the_worst_heard_of_the_phones_that_nobody_vouches_for_are_left_out(is_vouched_for, supports, left_out):
    example = Example(np.zeros((3, 1)), None, ONE_PHONE, np.array([3, 4, 5]), None, is_vouched_for)
    examples = without_unheard([example] * len(supports), [np.array([each]) for each in supports])
    assert [number for number, each in enumerate(examples) if (each.targets() < 0).all()] == left_out
