"""Training an ASIM on a split's windows, and scoring windows and phones with it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark.asim import dependence
from earmark.asim.adversary import Adversary, voice_of
from earmark.asim.network import Asim, Logits
from earmark.asim.outputs import OUTPUT_LAYERS, OutputLayer
from earmark.asim.segments import Segments, in_batches, on_device, rows_in_a_window
from earmark.asim.settings import AsimSettings
from earmark.console import progress
from earmark.evaluation.windows import Windows
from earmark.training.hardware import autocast, device
from earmark.training.loop import History, shuffled_batches, train

MEASURES = ("cosine", "kl", "club", "club-log-likelihood")  # of L_b against L_A, on dev after every epoch
_DEV_WINDOWS = 3000  # enough to compare epochs


class Detector(nn.Module):
    def __init__(
        self,
        settings: AsimSettings,
        features: int,
        classes: int,
        references: int,
        factors: int = 0,
        stride: int = 1,
        speakers: int = 1,
    ) -> None:
        super().__init__()
        torch.manual_seed(settings.seed)
        self.settings = settings
        self.output: OutputLayer = OUTPUT_LAYERS[settings.output](classes)
        self.network = Asim(settings, features, self.output.size, references, factors, rows_in_a_window(stride))
        if settings.has_bias_network:  # whatever beta is, so that every model's bound is measured alike
            self.critic = dependence.Critic(self.output.size, settings.club_layers, settings.club_size)
        if settings.gamma:
            self.adversary = Adversary(2 * settings.lstm_size, speakers)

    def fit(self, name: str, segments: Segments, dev: Segments, checkpoint: Path, as_if_rated: int = 0) -> History:
        """An epoch is at least as long as if there were `as_if_rated` windows, so hiding labels costs no updates."""
        settings, rated = self.settings, segments.rated_windows()
        draws = int(np.ceil(settings.window_share * max(len(rated), as_if_rated)))
        self.network.scale, self.network.mean = segments.spread_and_mean()
        dev_windows = dev.windows[np.random.default_rng(0).permutation(dev.rated_windows())[:_DEV_WINDOWS]]

        def batches(generator: np.random.Generator) -> list[np.ndarray]:
            drawn = generator.choice(rated, draws, replace=draws > len(rated))
            return shuffled_batches(drawn, settings.batch_size, generator)

        def losses(batch: np.ndarray) -> Iterator[Tensor]:
            return self.losses(segments, segments.windows[batch])

        def on_dev() -> np.ndarray:
            torch.manual_seed(0)
            with autocast():
                fits, logits = zip(*(self.misfit(dev, batch) for batch in in_batches(dev_windows)), strict=True)
            measures = self._measures(*_joined(logits)[:2]) if settings.has_bias_network else {}
            return np.array([torch.stack(fits).mean().item(), *(values.mean().item() for values in measures.values())])

        return train(name, self, settings, batches, losses, on_dev, checkpoint, settings.seed)

    def losses(self, segments: Segments, windows: Windows) -> Iterator[Tensor]:
        """Algorithm 6.1: each critic's loss, and once they have learnt from those, the model's (Eq. 6.20)."""
        settings = self.settings
        loss, (independent, bias, encoding) = self.misfit(segments, windows)
        if settings.gamma and encoding is not None:
            yield self.adversary.loss(encoding, on_device(segments.speakers[windows.utterance]))
            loss = loss + settings.gamma * self.adversary.penalty(encoding)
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
        logits, errors = self._logits(segments, windows, tags), errors.nan_to_num()
        emphasis = self.output.present(phones).clamp(min=self.settings.absent_weight)
        if self.settings.error_weight != 1:
            emphasis = emphasis * self.settings.error_weight ** self.output.faulted(phones, errors)
        targets = self.output.targets(phones, errors)
        losses = binary_cross_entropy_with_logits(logits.total(), targets, emphasis, reduction="none").sum(dim=2)
        return (losses * weights).sum() / weights.sum(), logits

    @torch.no_grad()
    def predict(self, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
        """Error probabilities of the windows and of the phones: a column for each reference, and then any L_A's.

        A phone gets the mean over the windows that hold it, or else the score of one centred on it.
        """
        settings, columns = self.settings, self.network.references + self.settings.has_bias_network
        sums, counts = np.zeros((len(segments.phones), columns)), np.zeros((len(segments.phones), 1))

        def score(windows: Windows) -> np.ndarray:
            slots, real = windows.phones()
            with autocast():
                logits = self._logits(segments, windows)
            answers = torch.cat([logits.total(), logits.independent], dim=1)[:, :columns]
            whole, each = self.output.error_probabilities(answers, on_device(segments.phones[slots]), on_device(real))
            say = np.where((slots == slots[:, :1]) | (slots == slots[:, -1:]), settings.edge_weight, 1)[real, None]
            np.add.at(sums, slots[real], say * each.mT.cpu().numpy()[real])
            np.add.at(counts, slots[real], say)
            return (whole if settings.pooling == "equation" else each.amax(dim=2)).cpu().numpy()

        of_windows = np.concatenate([score(batch) for batch in progress(in_batches(segments.windows), "predicting")])
        for batch in in_batches(segments.centred[segments.windows.uncovered(len(segments.phones))]):
            score(batch)
        return of_windows, sums / counts

    @torch.no_grad()
    def probe(self, segments: Segments, windows: Windows) -> dict[str, Tensor]:
        """L_A, L_b and the encoding's voice on these windows, with each of `MEASURES` by window and assessor."""
        with autocast():
            logits = tuple(self._logits(segments, batch) for batch in in_batches(windows))
        independent, bias, encoding = _joined(logits)
        measures = self._measures(independent, bias)
        return {"independent": independent, "bias": bias, "voice": voice_of(encoding), **measures}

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
        independent, bias, encoding = self.network(frames, tags, factors)
        return Logits(independent.float(), bias if bias is None else bias.float(), encoding)


def _joined(logits: tuple[Logits, ...]) -> list[Tensor]:
    return [torch.cat(parts) for parts in zip(*logits, strict=True)]
