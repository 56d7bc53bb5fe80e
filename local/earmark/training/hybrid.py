"""Training the DNN-HMM: fit the network to an alignment, re-align with it, and go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.gop import LEAST_SUPPORT, support
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.features.frames import ENCODER_STRIDE
from earmark.training.acoustic_network import Frames, PosteriorNetwork
from earmark.training.hardware import device
from earmark.training.loop import shuffled_batches, train
from earmark.training.settings import NetworkSettings

_IGNORED = -100  # cross_entropy's own mark
_MOST_UNHEARD = 0.1  # of the examples of a phone
_SILENCE_KEPT = 0.3  # of silent pairs, each epoch; they are many and easy


@dataclass(frozen=True)
class Example:
    fbank: np.ndarray
    aligner: Aligner
    alignment: Alignment
    states: np.ndarray  # (frames,)
    accepted: np.ndarray | None  # (phones,) whether the assessors accepted each; None where unrated
    is_vouched_for: bool  # a native said it, or someone marked its phones

    @property
    def phones(self) -> np.ndarray:
        return self.states[self.alignment.starts] // STATES_PER_PHONE

    def targets(self) -> np.ndarray:
        """A rejected phone is not an example of its class. Learning from it would teach the network the accent."""
        targets = self.states.astype(np.int64)
        if self.accepted is not None:
            phone = self.alignment.phone_of_frame(len(targets))
            targets[(phone >= 0) & ~self.accepted[phone]] = _IGNORED
        return np.pad(targets, (0, len(targets) % ENCODER_STRIDE), constant_values=_IGNORED)


def without_unheard(examples: Sequence[Example], supports: Sequence[np.ndarray]) -> list[Example]:
    """Where nobody vouches for the speech, a phone that the network cannot hear is not accepted.

    Only the worst of each phone's examples can go, or a network that knows little would have nothing to learn from.
    """
    phones, every = np.concatenate([example.phones for example in examples]), np.concatenate(supports)
    least = np.zeros(phones.max() + 1)
    for phone in np.unique(phones):
        least[phone] = min(np.quantile(every[phones == phone], _MOST_UNHEARD, method="lower"), LEAST_SUPPORT)
    return [
        example if example.is_vouched_for else replace(example, accepted=own >= least[example.phones])
        for example, own in zip(examples, supports, strict=True)
    ]


class Examples:
    def __init__(self, examples: Sequence[Example], encoder: np.ndarray) -> None:
        """`encoder` holds all their encoder frames, end to end."""
        self.frames = Frames.of([example.fbank for example in examples], encoder)
        self._relabel(examples)

    def realign(self, network: PosteriorNetwork) -> None:
        examples, supports, start = [], [], 0
        for example in self._examples:
            end = int(self.frames.last[start]) + 1
            posteriors = network.compute_posteriors(example.fbank, self.frames.encoder[start:end].numpy())
            alignment, states = example.aligner(posteriors.log_likelihoods)
            examples.append(replace(example, alignment=alignment, states=states))
            supports.append(support(posteriors.phone_posteriors, alignment, examples[-1].phones))
            start = end
        self._relabel(without_unheard(examples, supports))

    def draw(self, generator: np.random.Generator) -> np.ndarray:
        latest = self.targets.max(dim=1).values.numpy()
        kept = (latest >= STATES_PER_PHONE) | (generator.random(len(latest)) < _SILENCE_KEPT)
        return np.flatnonzero(kept & (latest != _IGNORED))

    def loss(self, network: PosteriorNetwork, pairs: np.ndarray) -> Tensor:
        logits = network(self.frames, torch.from_numpy(pairs)).float()
        return cross_entropy(logits, self.targets[pairs].flatten().to(device()))

    def _relabel(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self.targets = torch.from_numpy(np.concatenate([e.targets() for e in examples])).view(-1, ENCODER_STRIDE)


def train_network(
    name: str,
    settings: NetworkSettings,
    classes: int,
    examples: Examples,
    dev: Examples,
    checkpoints: Path,
    seed: int,
) -> PosteriorNetwork:
    torch.manual_seed(seed)
    network = PosteriorNetwork(settings, examples.frames.encoder.shape[1], classes)
    network.fbank_mean, network.fbank_scale = examples.frames.fbank.mean(dim=0), examples.frames.fbank.std(dim=0)

    def batches(generator: np.random.Generator) -> list[np.ndarray]:
        return shuffled_batches(examples.draw(generator), settings.batch_size, generator)

    def dev_loss() -> float:
        pairs = dev.draw(generator := np.random.default_rng(0))
        return float(np.mean([dev.loss(network, batch).item() for batch in shuffled_batches(pairs, 2048, generator)]))

    for round_number, epochs in enumerate(settings.epochs_per_round):
        if round_number:
            examples.realign(network)
            dev.realign(network)
        drawn = examples.targets[examples.draw(np.random.default_rng(0))]
        counts = torch.bincount(drawn[drawn != _IGNORED], minlength=classes) + 100.0
        network.log_priors.copy_((counts / counts.sum()).log())
        train(
            f"{name} round {round_number + 1}",
            network,
            settings.schedule(epochs),
            batches,
            lambda pairs: examples.loss(network, pairs),
            dev_loss,
            checkpoints / f"{name}-round{round_number + 1}.safetensors",
            seed=100 * seed + round_number,
        )
    return network
