import numpy as np
import pytest

from earmark.scoring.verdicts import Findings, Thresholds

THRESHOLDS = Thresholds(least_match=0.2, least_score=1.0)


def findings(matches, scores=2.0, guessed=False):
    return Findings.of(*np.broadcast_arrays(np.array(matches), scores), guessed, THRESHOLDS)


def test_strictness_moves_the_odds_by_a_factor_of_four():
    assert [THRESHOLDS.at(level).least_match for level in ("lenient", "normal", "strict")] == pytest.approx(
        [1 / 17, 0.2, 0.5]
    )


def test_a_word_can_score_less_with_each_thing_found_wrong():
    words = [[0.9, 0.9, 0.9], [0.9, 0.4, 0.9], [0.9, 0.1, 0.9], [0.1, 0.1, 0.9], [0.1, 0.1, 0.1]]
    assert [findings(matches).ceiling for matches in words] == [10, 9, 7, 6.75, 6.5]


def test_a_low_score_flags_a_sound_that_matches():
    assert findings([0.9, 0.9], [0.9, 1.4]).flagged.tolist() == [True, False]


def test_a_guessed_word_is_flagged_only_when_much_of_it_is_wrong():
    one, half = findings([0, 1, 1, 1], guessed=True), findings([0, 0, 1, 1], guessed=True)
    assert (one.flagged.any(), one.doubted.any(), half.flagged.sum()) == (False, True, 2)
