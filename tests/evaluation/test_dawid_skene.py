import numpy as np
import pytest

from earmark.evaluation.dawid_skene import DawidSkene


def test_it_recovers_planted_error_rates_and_beats_the_majority():
    generator = np.random.default_rng(0)
    hits, alarms = np.array([0.95, 0.9, 0.5, 0.4, 0.7]), np.array([0.02, 0.05, 0.01, 0.3, 0.4])
    truth = generator.random(40_000) < 0.2
    marks = (generator.random((40_000, 5)) < np.where(truth[:, None], hits, alarms)).astype(float)
    marks[:, 1:][generator.random((40_000, 4)) < 0.2] = np.nan
    model = DawidSkene.fit(marks)
    assert (model.prevalence, *model.hit_rates, *model.false_alarm_rates) == pytest.approx(
        (0.2, *hits, *alarms), abs=0.015
    )
    assert np.mean(model.errors(marks) != truth) < 0.6 * np.mean((np.nanmean(marks, axis=1) > 0.5) != truth)


def test_bayes_rule_by_hand_and_a_lone_mark_stands():
    model = DawidSkene(0.1, np.array([0.8, 0.6]), np.array([0.1, 0.2]))
    marks = np.array([[1, 0], [1, 1], [np.nan, 1], [np.nan, np.nan]])
    assert model.error_probabilities(marks)[0] == pytest.approx(0.1 * 0.8 * 0.4 / (0.1 * 0.8 * 0.4 + 0.9 * 0.1 * 0.8))
    np.testing.assert_array_equal(model.errors(marks), [0, 1, 1, np.nan])
