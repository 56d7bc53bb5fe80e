import numpy as np
import pytest
from scipy.stats import binom

from earmark.asim.claims import judge_claims
from earmark.evaluation.metrics import interval, mcnemar
from earmark.evaluation.results import Results

NOISE = np.append(0, np.random.default_rng(0).normal(0, 0.01, 1000))


def results_of(metric="kappa", **values):
    results = Results()
    for model, estimate in values.items():
        results.add(model.replace("_", "-"), "each", "test", "segment", {metric: estimate + 0 * NOISE})
    return results


@pytest.mark.parametrize(("e3", "verdict"), [(0.35, "holds"), (0.31, "cannot be told"), (0.25, "fails")])
def test_a_claim_needs_its_whole_interval(e3, verdict):
    assert judge_claims(results_of(asim_e2=0.3, asim_e3=e3 + NOISE), "test").verdict.tolist() == [verdict]


def test_a_claim_that_something_falls():
    assert judge_claims(results_of("club", asim3n=9, iasim=3, iasim_strong=12), "test").verdict.tolist() == [
        "holds",
        "fails",
    ]


@pytest.mark.parametrize(("full", "shares"), [(0.4, [0.6]), (0.25, [])])
def test_what_is_recovered_is_a_share_of_what_was_lost_if_anything_was(full, shares):
    claims = judge_claims(results_of(asim3n_pooled=full, asim3n_half=0.3, asim3n_half_taught=0.36), "test")
    assert claims[claims.test.str.contains("/")].value.tolist() == shares


def test_the_interval_of_a_mean_over_seeds_covers_their_spread():
    merged = Results.over_seeds("m", {seed: results_of(m=0.1 * seed) for seed in (1, 2, 3)}).estimates
    estimate = merged["m", "each", "test", "segment", "kappa"]
    assert (estimate[0], *interval(estimate)) == pytest.approx((0.2, 0.1, 0.3), abs=0.04)
    assert merged["m-seed3", "each", "test", "segment", "kappa"][0] == pytest.approx(0.3)


def test_mcnemar_by_hand():
    truth = np.array([1] * 9 + [0] * 3 + [np.nan])
    first, second = np.array([1] * 12 + [1], bool), np.array([0] * 8 + [1, 1, 0, 0, 0], bool)
    assert mcnemar(truth, first, second)[0] == pytest.approx(2 * binom.cdf(2, 10, 0.5))  # 8 to 2
