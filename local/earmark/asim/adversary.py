"""A speaker-invariant encoding, by adversarial training (thesis 7.2.2; Shinohara 2016)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm

from earmark.asim.network import FeedForward

_LAYERS, _SIZE = 1, 128


def voice_of(encoding: Tensor) -> Tensor:
    """What lasts through a window: each channel's mean and spread. (B, T, width) to (B, 2 x width)."""
    variance, mean = torch.var_mean(encoding.float(), dim=1)
    return torch.cat([mean, (variance + 1e-6).sqrt()], dim=1)


class Adversary(nn.Module):
    """It learns to name the training speakers, in turn with an encoder that learns to leave it guessing."""

    def __init__(self, width: int, speakers: int) -> None:
        super().__init__()
        self.classifier = FeedForward(2 * width, speakers, _LAYERS, _SIZE)

    def forward(self, encoding: Tensor) -> Tensor:
        # Normalised over the batch, or the encoder could win by whispering, and a fresh probe would still hear it.
        voices = layer_norm(voice_of(encoding).T, [len(encoding)]).T
        return self.classifier(voices)[:, 0].float()

    def loss(self, encoding: Tensor, speakers: Tensor) -> Tensor:
        """It teaches the adversary alone."""
        return cross_entropy(self(encoding.detach()), speakers)

    def penalty(self, encoding: Tensor) -> Tensor:
        """It teaches the encoder alone, and is least where all speakers seem equally likely.

        A reversed gradient would reward a confidently wrong answer, which names the speaker as well as a right one.
        """
        frozen = {name: weights.detach() for name, weights in self.named_parameters()}
        return -torch.func.functional_call(self, frozen, encoding).log_softmax(dim=1).mean()
