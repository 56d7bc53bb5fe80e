"""Training an ASIM on a split's windows, and scoring windows and phones with it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark.asim import dependence
from earmark.asim.network import Asim, Logits
from earmark.asim.outputs import OUTPUT_LAYERS, OutputLayer
from earmark.asim.segments import Segments, on_device, rows_in_a_window
from earmark.asim.settings import AsimSettings
from earmark.console import progress
from earmark.evaluation.windows import Windows
from earmark.training.hardware import autocast, device
from earmark.training.loop import History, shuffled_batches, train

MEASURES = ("cosine", "kl", "club", "club-log-likelihood")  # of L_b against L_A, on dev after every epoch
_DEV_WINDOWS = 3000  # enough to compare epochs
_WINDOWS_AT_ONCE = 96  # their activations stay in the processor's cache
_NORMALISING_ROWS = 100_000


class Detector(nn.Module):
    def __init__(
        self, settings: AsimSettings, features: int, classes: int, references: int, factors: int = 0, stride: int = 1
    ) -> None:
        super().__init__()
        torch.manual_seed(settings.seed)
        self.settings = settings
        self.output: OutputLayer = OUTPUT_LAYERS[settings.output](classes)
        self.network = Asim(settings, features, self.output.size, references, factors, rows_in_a_window(stride))
        if settings.has_bias_network:  # whatever beta is, so that every model's bound is measured alike
            self.critic = dependence.Critic(self.output.size, settings.club_layers, settings.club_size)

    def fit(self, name: str, segments: Segments, dev: Segments, checkpoint: Path) -> History:
        settings, rated = self.settings, segments.rated_windows()
        sample = torch.from_numpy(segments.features[:: max(len(segments.features) // _NORMALISING_ROWS, 1)]).float()
        self.network.scale, self.network.mean = torch.std_mean(sample, dim=0)
        dev_windows = dev.windows[np.random.default_rng(0).permutation(dev.rated_windows())[:_DEV_WINDOWS]]

        def batches(generator: np.random.Generator) -> list[np.ndarray]:
            drawn = generator.choice(rated, int(np.ceil(settings.window_share * len(rated))), replace=False)
            return shuffled_batches(drawn, settings.batch_size, generator)

        def losses(batch: np.ndarray) -> Iterator[Tensor]:
            return self.losses(segments, segments.windows[batch])

        def on_dev() -> np.ndarray:
            torch.manual_seed(0)
            with autocast():
                fits, logits = zip(*(self.misfit(dev, batch) for batch in _in_batches(dev_windows)), strict=True)
            measures = self._measures(*_joined(logits)) if settings.has_bias_network else {}
            return np.array([torch.stack(fits).mean().item(), *(values.mean().item() for values in measures.values())])

        return train(name, self, settings, batches, losses, on_dev, checkpoint, settings.seed)

    def losses(self, segments: Segments, windows: Windows) -> Iterator[Tensor]:
        """Algorithm 6.1: the critic's loss, and once it has learnt from that, the model's (Eq. 6.20)."""
        settings = self.settings
        loss, (independent, bias) = self.misfit(segments, windows)
        if bias is not None:
            yield self.critic.loss(independent, bias)
            if settings.alpha:
                penalty = dependence.COSINE_PENALTIES[settings.cosine](dependence.cosine(independent, bias))
                loss = loss + settings.alpha * penalty.mean()
            if settings.beta:
                loss = loss + settings.beta * self.critic.penalty(independent, bias)
        yield loss

    def misfit(self, segments: Segments, windows: Windows) -> tuple[Tensor, Logits]:
        """Eq. 3.13, over the references that rated each window."""
        slots, _ = windows.phones()
        phones, errors = on_device(segments.phones[slots]), on_device(segments.errors[slots]).mT
        weights, tags = (~errors.isnan().any(dim=2)).float(), None
        if self.settings.tags_the_input:  # one reference a window, drawn at random, costs one pass and is unbiased
            tags = torch.multinomial(weights, 1)
            weights, errors = weights.sum(dim=1, keepdim=True), errors.take_along_dim(tags[..., None], dim=1)
        logits = self._logits(segments, windows, tags)
        emphasis = self.output.present(phones).clamp(min=self.settings.absent_weight)
        targets = self.output.targets(phones, errors.nan_to_num())
        losses = binary_cross_entropy_with_logits(logits.total(), targets, emphasis, reduction="none").sum(dim=2)
        return (losses * weights).sum() / weights.sum(), logits

    @torch.no_grad()
    def predict(self, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
        """Error probabilities of the windows and of the phones: a column for each reference, and then any L_A's.

        A phone gets the mean over the windows that hold it, or else the score of one centred on it.
        """
        columns = self.network.references + self.settings.has_bias_network
        sums, counts = np.zeros((len(segments.phones), columns)), np.zeros((len(segments.phones), 1))

        def score(windows: Windows) -> np.ndarray:
            slots, real = windows.phones()
            with autocast():
                logits = self._logits(segments, windows)
            answers = torch.cat([logits.total(), logits.independent], dim=1)[:, :columns]
            whole, each = self.output.error_probabilities(answers, on_device(segments.phones[slots]), on_device(real))
            np.add.at(sums, slots[real], each.mT.cpu().numpy()[real])
            np.add.at(counts, slots[real], 1)
            return whole.cpu().numpy()

        of_windows = np.concatenate([score(batch) for batch in progress(_in_batches(segments.windows), "predicting")])
        for batch in _in_batches(segments.centred[segments.windows.uncovered(len(segments.phones))]):
            score(batch)
        return of_windows, sums / counts

    @torch.no_grad()
    def probe(self, segments: Segments, windows: Windows) -> dict[str, Tensor]:
        """L_A and L_b on these windows, with each of `MEASURES` by window and assessor."""
        with autocast():
            logits = tuple(self._logits(segments, batch) for batch in _in_batches(windows))
        independent, bias = _joined(logits)
        return {"independent": independent, "bias": bias} | self._measures(independent, bias)

    def _measures(self, independent: Tensor, bias: Tensor) -> dict[str, Tensor]:
        gaussian = self.critic(independent)
        values = (
            dependence.cosine(independent, bias),
            dependence.divergence(independent, bias),
            dependence.club(bias, *gaussian),
            dependence.log_likelihood(bias, *gaussian),
        )
        return dict(zip(MEASURES, values, strict=True))

    def _logits(self, segments: Segments, windows: Windows, tags: Tensor | None = None) -> Logits:
        frames, factors = segments.inputs(windows)
        if tags is None:
            tags = torch.arange(self.network.references, device=device()).expand(len(windows), -1)
        return Logits(*(part.float() for part in self.network(frames, tags, factors) if part is not None))


def _joined(logits: tuple[Logits, ...]) -> list[Tensor]:
    return [torch.cat(parts) for parts in zip(*logits, strict=True)]


def _in_batches(windows: Windows) -> list[Windows]:
    return [windows[start : start + _WINDOWS_AT_ONCE] for start in range(0, len(windows), _WINDOWS_AT_ONCE)]
