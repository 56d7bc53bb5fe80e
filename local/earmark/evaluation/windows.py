"""The thesis's segments (3.6.1): half-second windows, as indices into a split's frames and phones.

frames    |..[===========================]..|        a window holds the phones that lie wholly
phones     K  |  AE  | T |    S    |  AE    | T      inside it, two frames from each edge: AE T S
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # the aligner brings numba, which the networks have no use for
    from earmark.alignment.aligner import Alignment

WINDOW_FRAMES = 50
INPUT_FRAMES = 49  # the analysis frames that fit in 0.5 s
STRIDE_FRAMES = 5
MARGIN_FRAMES = 2


@dataclass(frozen=True)
class Windows:
    """All arrays are (windows,), and count frames and phones from the start of the split."""

    utterance: np.ndarray
    first_frame: np.ndarray
    last_frame: np.ndarray  # short of a whole window only in an utterance under 0.5 s
    first_phone: np.ndarray
    end_phone: np.ndarray  # exclusive

    @classmethod
    def sliding(cls, alignments: Sequence[Alignment], frames: Sequence[int]) -> Windows:
        spans = []
        for alignment, length in zip(alignments, frames, strict=True):
            starts = np.arange(0, max(length - WINDOW_FRAMES, 0) + 1, STRIDE_FRAMES)
            first = np.searchsorted(alignment.starts, starts + MARGIN_FRAMES)
            end = np.searchsorted(alignment.ends, starts + WINDOW_FRAMES - MARGIN_FRAMES, side="right")
            spans.append(np.stack([starts, first, end])[:, first < end])
        return cls._joined(spans, alignments, frames)

    @classmethod
    def centred(cls, alignments: Sequence[Alignment], frames: Sequence[int]) -> Windows:
        """One window around each phone, for those that no sliding window holds."""
        spans = []
        for alignment, length in zip(alignments, frames, strict=True):
            starts = ((alignment.starts + alignment.ends - WINDOW_FRAMES) // 2).clip(0, max(length - WINDOW_FRAMES, 0))
            spans.append(np.stack([starts, np.arange(len(starts)), np.arange(len(starts)) + 1]))
        return cls._joined(spans, alignments, frames)

    @classmethod
    def _joined(cls, spans: list[np.ndarray], alignments: Sequence[Alignment], frames: Sequence[int]) -> Windows:
        utterance = np.repeat(np.arange(len(spans)), [span.shape[1] for span in spans])
        starts, first, end = np.hstack(spans)
        frame_bounds = np.cumsum([0, *frames])
        phone_offset = np.cumsum([0, *(len(alignment.starts) for alignment in alignments)])[utterance]
        first_frame = frame_bounds[utterance] + starts
        last_frame = np.minimum(first_frame + INPUT_FRAMES, frame_bounds[utterance + 1]) - 1
        return cls(utterance, first_frame, last_frame, phone_offset + first, phone_offset + end)

    def __len__(self) -> int:
        return len(self.utterance)

    def __getitem__(self, chosen: np.ndarray | slice) -> Windows:
        return Windows(*(array[chosen] for array in vars(self).values()))

    def frames(self) -> np.ndarray:
        """(windows, INPUT_FRAMES) indices."""
        return np.minimum(self.first_frame[:, None] + np.arange(INPUT_FRAMES), self.last_frame[:, None])

    def phones(self) -> tuple[np.ndarray, np.ndarray]:
        """(windows, slots) indices, padded by repeating the last phone, and which slots are real."""
        slots = self.first_phone[:, None] + np.arange((self.end_phone - self.first_phone).max(initial=1))
        return np.minimum(slots, self.end_phone[:, None] - 1), slots < self.end_phone[:, None]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum over each window's phones, of (phones, ...) values."""
        sums = np.cumsum(np.insert(values.astype(float), 0, 0, axis=0), axis=0)
        return sums[self.end_phone] - sums[self.first_phone]

    def worst(self, values: np.ndarray) -> np.ndarray:
        """The highest among each window's phones, of (phones, ...) values."""
        return reduce(np.maximum, (values[slot] for slot in self.phones()[0].T))

    def errors(self, phone_errors: np.ndarray) -> np.ndarray:
        """A segment is wrong if any of its phones is, and unrated (NaN) if any of them is."""
        return np.where(self.total(np.isnan(phone_errors)) > 0, np.nan, self.total(phone_errors == 1) > 0)

    def uncovered(self, phones: int) -> np.ndarray:
        """The phones in no window: too long for one, or at the very edge of a recording."""
        slots, _ = self.phones()
        return np.setdiff1d(np.arange(phones), slots)
