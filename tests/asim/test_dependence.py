import numpy as np
import pytest
import torch
from scipy import stats
from scipy.special import softmax

from earmark.asim.dependence import Critic, club, divergence, log_likelihood


def test_the_closed_form_equals_equation_6_18():
    torch.manual_seed(0)
    values, mean, log_variance = torch.randn(3, 7, 1, 4).double()
    every_pair = stats.norm(mean, (log_variance / 2).exp()).logpdf(values[:, 0]).sum(axis=2)
    np.testing.assert_allclose(log_likelihood(values, mean, log_variance)[:, 0], every_pair.diagonal())
    np.testing.assert_allclose(club(values, mean, log_variance)[:, 0], every_pair.diagonal() - every_pair.mean(axis=1))


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_a_trained_critic_gives_the_known_bound_for_gaussians(correlation):
    def sample(count):
        first, noise = torch.randn(2, count, 1, 2)
        return first, correlation * first + (1 - correlation**2) ** 0.5 * noise

    torch.manual_seed(0)
    critic = Critic(2, layers=1, size=16)
    optimiser = torch.optim.Adam(critic.parameters())
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - step / 300)
        optimiser.zero_grad()
        critic.loss(*sample(1024)).backward()
        optimiser.step()
    bound, information = critic.penalty(*sample(50_000)).item(), -np.log(1 - correlation**2)
    assert bound == pytest.approx(2 * correlation**2 / (1 - correlation**2), rel=0.06, abs=0.01)
    assert bound >= information


def test_the_critic_and_the_model_each_learn_from_their_own_loss_alone():
    critic, independent = Critic(3, 1, 8), torch.randn(64, 1, 3, requires_grad=True)
    critic.loss(independent, 2 * independent).backward()
    assert independent.grad is None
    critic.zero_grad()
    critic.penalty(independent, critic(independent)[0].detach()).backward()
    assert independent.grad.abs().sum() > 0
    assert all(weights.grad is None for weights in critic.parameters())


def test_divergence_equals_scipy():
    independent, bias = torch.randn(5, 1, 6).double(), torch.randn(5, 3, 6).double()
    wanted = stats.entropy(softmax(bias.numpy(), axis=2), softmax(independent.numpy(), axis=2), base=2, axis=2)
    np.testing.assert_allclose(divergence(independent, bias), wanted)
