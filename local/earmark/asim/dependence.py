"""How far the bias L_b follows L_A, in ways that can be penalised (thesis 6.3, 6.6).

`independent` is (B, 1, O) and `bias` is (B, R, O), for B windows, R assessors and O outputs. Results are (B, R).
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from earmark.asim.network import FeedForward

LOG_VARIANCE_LIMIT = 6.0  # without one, a variance that falls towards zero makes training diverge

COSINE_PENALTIES = {"plain": torch.positive, "max": torch.relu, "abs": torch.abs}  # Eq. 6.4, 6.5 and 6.6


def cosine(independent: Tensor, bias: Tensor) -> Tensor:
    return cosine_similarity(independent, bias, dim=2)


def divergence(independent: Tensor, bias: Tensor) -> Tensor:
    """KL(L_b || L_A) in bits, taking the softmax of each as a distribution over the outputs."""
    log_p, log_q = bias.log_softmax(dim=2), independent.log_softmax(dim=2)
    return (log_p.exp() * (log_p - log_q)).sum(dim=2) / math.log(2)


def log_likelihood(values: Tensor, mean: Tensor, log_variance: Tensor) -> Tensor:
    """Under a diagonal Gaussian, in nats."""
    return -0.5 * ((values - mean).square() / log_variance.exp() + log_variance + math.log(2 * math.pi)).sum(dim=2)


def club(values: Tensor, mean: Tensor, log_variance: Tensor) -> Tensor:
    """The terms of Eq. 6.18, whose mean bounds the mutual information from above, in nats.

    The mean over all other values j of (y_j - mean)² needs only their mean and variance, so there is no double sum.
    """
    variance, centre = torch.var_mean(values, dim=(0, 1), correction=0)
    return 0.5 * (((centre - mean).square() + variance - (values - mean).square()) / log_variance.exp()).sum(dim=2)


class Critic(nn.Module):
    """CLUB's q(L_b | L_A): a diagonal Gaussian, from one network for its mean and one for its variance."""

    def __init__(self, outputs: int, layers: int, size: int) -> None:
        super().__init__()
        self.mean, self.log_variance = (FeedForward(outputs, outputs, layers, size) for _ in range(2))

    def forward(self, independent: Tensor) -> tuple[Tensor, Tensor]:
        unbounded = self.log_variance(independent[:, 0]).float()
        return self.mean(independent[:, 0]).float(), LOG_VARIANCE_LIMIT * (unbounded / LOG_VARIANCE_LIMIT).tanh()

    def loss(self, independent: Tensor, bias: Tensor) -> Tensor:
        """It teaches the critic alone."""
        return -log_likelihood(bias.detach(), *self(independent.detach())).mean()

    def penalty(self, independent: Tensor, bias: Tensor) -> Tensor:
        """It teaches the model alone. A negative bound only means that the critic lags, and earns nothing."""
        frozen = {name: weights.detach() for name, weights in self.named_parameters()}
        return club(bias, *torch.func.functional_call(self, frozen, independent)).mean().relu()
