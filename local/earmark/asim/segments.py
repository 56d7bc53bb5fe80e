"""A split as an ASIM meets it: windows onto frames, with their phones, labels and speakers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from earmark.evaluation.windows import INPUT_FRAMES, Windows
from earmark.training.hardware import device

if TYPE_CHECKING:
    from earmark.alignment.aligner import Alignment

_WINDOWS_AT_ONCE = 96  # their activations stay in the processor's cache
_NORMALISING_ROWS = 100_000
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Segments:
    features: np.ndarray  # (rows, features)
    rows: np.ndarray  # (frames,) the row that holds each 10 ms frame
    stride: int  # frames to a row
    factors: np.ndarray  # (utterances, values): the speaker's one-hot class, and any embedding
    speakers: np.ndarray  # (utterances,) numbers, from 0
    phones: np.ndarray  # (phones,) classes, from 0
    errors: np.ndarray  # (phones, references), NaN where unrated
    windows: Windows
    centred: Windows

    @classmethod
    def of(
        cls,
        features: np.ndarray,
        stride: int,
        cmvn: bool,
        frames: Sequence[int],
        alignments: Sequence[Alignment],
        **labels: np.ndarray,
    ) -> Segments:
        """`features` are those of utterances with this many `frames`, end to end. Any CMVN is done in place."""
        first_rows = np.cumsum([0, *(-(-count // stride) for count in frames[:-1])])
        for recording in np.split(features, first_rows[1:]) if cmvn else ():
            recording -= recording.mean(axis=0, dtype=np.float32)
            recording /= recording.std(axis=0, dtype=np.float32).clip(min=_LEAST_SPREAD)
        rows = [first + np.arange(count) // stride for first, count in zip(first_rows, frames, strict=True)]
        windows, centred = Windows.sliding(alignments, frames), Windows.centred(alignments, frames)
        return cls(features, np.concatenate(rows), stride, windows=windows, centred=centred, **labels)

    @property
    def utterance_of_phone(self) -> np.ndarray:
        return self.centred.utterance

    def rated_windows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.windows.errors(self.errors)).all(axis=1))

    def spread_and_mean(self) -> tuple[Tensor, Tensor]:
        """Of each feature."""
        sample = self.features[:: max(len(self.features) // _NORMALISING_ROWS, 1)]
        return torch.std_mean(torch.from_numpy(sample).float(), dim=0)

    def inputs(self, windows: Windows) -> tuple[Tensor, Tensor]:
        """The windows' (B, T, features) frames and (B, values) speaker factors."""
        frames = self.features.take(self.rows[windows.frames()[:, :: self.stride]], axis=0)
        return on_device(frames).float(), on_device(self.factors[windows.utterance])


def in_batches(windows: Windows) -> list[Windows]:
    return [windows[start : start + _WINDOWS_AT_ONCE] for start in range(0, len(windows), _WINDOWS_AT_ONCE)]


def rows_in_a_window(stride: int) -> int:
    return len(range(0, INPUT_FRAMES, stride))


def on_device(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(device())
