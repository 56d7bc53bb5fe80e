"""A split as an ASIM meets it: windows onto frames, with their phones, labels and speakers."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from earmark.evaluation.windows import INPUT_FRAMES, Windows
from earmark.training.hardware import device


@dataclass(frozen=True)
class Segments:
    features: np.ndarray  # (rows, features)
    rows: np.ndarray  # (frames,) the row that holds each 10 ms frame
    stride: int  # frames to a row
    factors: np.ndarray  # (utterances, classes), one-hot
    phones: np.ndarray  # (phones,) classes, from 0
    errors: np.ndarray  # (phones, references), NaN where unrated
    windows: Windows
    centred: Windows

    def rated_windows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.windows.errors(self.errors)).all(axis=1))

    def inputs(self, windows: Windows) -> tuple[Tensor, Tensor]:
        """The windows' (B, T, features) frames and (B, classes) speaker factors."""
        frames = self.features.take(self.rows[windows.frames()[:, :: self.stride]], axis=0)
        return on_device(frames).float(), on_device(self.factors[windows.utterance])


def rows_in_a_window(stride: int) -> int:
    return len(range(0, INPUT_FRAMES, stride))


def on_device(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(device())
