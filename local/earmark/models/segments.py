"""Training an ASIM on a split's windows, and scoring windows and phones with it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark.console import progress
from earmark.hardware import autocast, device
from earmark.models.asim import Asim
from earmark.models.outputs import OUTPUT_LAYERS, OutputLayer
from earmark.models.windows import Windows
from earmark.settings import AsimSettings
from earmark.training import shuffled_batches, train

_DEV_WINDOWS = 6000  # enough to compare epochs
_WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Segments:
    frames: np.ndarray  # (frames, features)
    phones: np.ndarray  # (phones,) classes, from 0
    errors: np.ndarray  # (phones, references), NaN where unrated
    windows: Windows
    centred: Windows

    def rated_windows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.windows.errors(self.errors)).all(axis=1))


class Detector:
    def __init__(self, settings: AsimSettings, features: int, classes: int, references: int) -> None:
        torch.manual_seed(settings.seed)
        self.settings = settings
        self.output: OutputLayer = OUTPUT_LAYERS[settings.output](classes)
        self.network = Asim(settings, features, self.output.size, references)

    def fit(self, name: str, segments: Segments, dev: Segments, checkpoint: Path) -> list[tuple[float, float]]:
        settings, rated = self.settings, segments.rated_windows()
        self.network.scale, self.network.mean = torch.std_mean(torch.from_numpy(segments.frames), dim=0)
        dev_windows = np.random.default_rng(0).permutation(dev.rated_windows())[:_DEV_WINDOWS]

        def batches(generator: np.random.Generator) -> list[np.ndarray]:
            drawn = generator.choice(rated, int(np.ceil(settings.window_share * len(rated))), replace=False)
            return shuffled_batches(drawn, settings.batch_size, generator)

        def dev_loss() -> float:
            torch.manual_seed(0)
            with autocast():
                return float(np.mean([self.loss(dev, batch).item() for batch in _in_batches(dev_windows)]))

        return train(
            name,
            self.network,
            settings,
            batches,
            lambda batch: self.loss(segments, batch),
            dev_loss,
            checkpoint,
            settings.seed,
        )

    def loss(self, segments: Segments, batch: np.ndarray) -> Tensor:
        """Eq. 3.13, over the references that rated each window."""
        windows = segments.windows[batch]
        slots, _ = windows.phones()
        phones, errors = _tensor(segments.phones[slots]), _tensor(segments.errors[slots]).mT
        rated = ~errors.isnan().any(dim=2)
        weights, tags = rated.float(), self._all_tags(len(batch))
        if self.network.tags_the_input:  # one reference a window, drawn at random, costs one pass and is unbiased
            tags = torch.multinomial(weights, 1)
            weights, errors = weights.sum(dim=1, keepdim=True), errors.take_along_dim(tags[..., None], dim=1)
        logits = self.network(_tensor(segments.frames[windows.frames()]), tags).float()
        emphasis = self.output.present(phones).clamp(min=self.settings.absent_weight)
        targets = self.output.targets(phones, errors.nan_to_num())
        losses = binary_cross_entropy_with_logits(logits, targets, emphasis, reduction="none").sum(dim=2)
        return (losses * weights).sum() / weights.sum()

    @torch.no_grad()
    def predict(self, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
        """Error probabilities of the windows and of the phones, each by reference.

        A phone gets the mean over the windows that hold it, or else the score of one centred on it.
        """
        sums, counts = np.zeros((len(segments.phones), self.network.references)), np.zeros((len(segments.phones), 1))

        def score(windows: Windows) -> np.ndarray:
            slots, real = windows.phones()
            with autocast():
                logits = self.network(_tensor(segments.frames[windows.frames()]), self._all_tags(len(windows)))
            whole, each = self.output.error_probabilities(
                logits.float(), _tensor(segments.phones[slots]), _tensor(real)
            )
            np.add.at(sums, slots[real], each.mT.cpu().numpy()[real])
            np.add.at(counts, slots[real], 1)
            return whole.cpu().numpy()

        batches = progress(_in_batches(np.arange(len(segments.windows))), "predicting")
        of_windows = np.concatenate([score(segments.windows[batch]) for batch in batches])
        for batch in _in_batches(segments.windows.uncovered(len(segments.phones))):
            score(segments.centred[batch])
        return of_windows, sums / counts

    def _all_tags(self, windows: int) -> Tensor:
        return torch.arange(self.network.references, device=device()).expand(windows, -1)


def _in_batches(indices: np.ndarray) -> list[np.ndarray]:
    return [indices[start : start + _WINDOWS_AT_ONCE] for start in range(0, len(indices), _WINDOWS_AT_ONCE)]


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(device())
