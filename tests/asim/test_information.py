import numpy as np
import pytest
import torch
from sklearn.metrics import mutual_info_score

from earmark.asim import analysis
from earmark.asim.detector import MEASURES
from earmark.asim.information import binned, pointwise_information

GENERATOR = np.random.default_rng(0)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_gaussians_have_their_known_information(correlation):
    first, second = GENERATOR.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 15_000).T
    found = pointwise_information(binned(np.exp(first)), binned(second)).mean()
    assert found == pytest.approx(-np.log2(1 - correlation**2) / 2, rel=0.1, abs=0.003)


def test_classes_equal_scikit_learn_less_the_correction():
    first = GENERATOR.integers(3, size=500)
    second = np.where(GENERATOR.random(500) < 0.5, first, GENERATOR.integers(4, size=500))
    wanted = (mutual_info_score(first, second) - 2 * 3 / (2 * 500)) / np.log(2)
    assert pointwise_information(first, second).mean() == pytest.approx(wanted)


def test_the_map_finds_what_was_planted_in_each_output():
    torch.manual_seed(0)
    independent, deviation = torch.randn(4000, 1, 3), torch.randn(4000, 2, 3)
    deviation[:, :, 0] = independent[:, :, 0]  # a copy of L_A
    deviation[:, 1, 1] += 50  # gives the tag away
    found = analysis.by_output({"independent": independent, "bias": deviation}, ["ann", "bob"])
    np.testing.assert_allclose(found["bits with L_A"], [4, 0, 0], atol=0.03)
    np.testing.assert_allclose(found[["bits with the tag", "bits with bob"]].T, [[0, 1, 0]] * 2, atol=0.01)


def test_a_windows_repeated_rows_do_not_pass_for_information():
    torch.manual_seed(0)
    probe = {"independent": torch.randn(1000, 1, 20), "bias": torch.randn(1000, 1, 20).expand(-1, 5, -1)}
    assert analysis.by_output(probe, list("abcde"))["bits with L_A"].mean() == pytest.approx(0, abs=0.02)


def test_contributions_follow_equation_5_9():
    probe = {"independent": torch.tensor([[[3.0, 4.0]]] * 2), "bias": torch.tensor([[[0.0, 5.0]], [[0.0, 10.0]]])}
    probe |= dict.fromkeys(MEASURES, torch.zeros(2, 1))
    assert analysis.measures(probe, probe)["bias-contribution"].tolist() == [[50], [80]]
