"""Errors in real speech: a phone is cut out, and another of the same speaker's may take its place.

Right phones are spliced in as often as wrong ones, or a model would learn to listen for the seam.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from earmark.alignment.competitors import ABSENT

_CROSSFADE_SAMPLES = 64
_DELETION_SHARE = 0.12  # of errors


class Spans(NamedTuple):
    """Spoken phones in order, as frames of one long recording."""

    starts: np.ndarray
    ends: np.ndarray
    phones: np.ndarray
    speakers: np.ndarray
    well_said: np.ndarray  # only these are moved or replaced


class Splicer:
    def __init__(self, spans: Spans, likeness: np.ndarray) -> None:
        """`likeness` is (phones, phones): how readily each is swapped for each other."""
        self.spans, self._likeness = spans, likeness
        joined = spans.ends[:-1] == spans.starts[1:]
        self._before = np.append(0, np.where(joined, spans.phones[:-1], 0))
        self._after = np.append(np.where(joined, spans.phones[1:], 0), 0)
        self._log_lengths = np.log(spans.ends - spans.starts)
        donors = defaultdict(list)
        for span in np.flatnonzero(spans.well_said).tolist():
            donors[spans.speakers[span], spans.phones[span]].append(span)
        self._donors = {key: np.array(found) for key, found in donors.items()}

    def draw(self, first: int, end: int, rate: float, generator: np.random.Generator) -> dict[int, int | None]:
        """Edits to that share of the spans first:end, no two adjacent: each span's donor, or None to delete it."""
        edits: dict[int, int | None] = {}
        chosen = self.spans.well_said[first:end] & (generator.random(end - first) < rate)
        for span in (first + np.flatnonzero(chosen)).tolist():
            phone, is_error = self.spans.phones[span], generator.random() < 0.5
            if span - 1 in edits:
                continue
            if is_error and generator.random() < _DELETION_SHARE:
                edits[span] = None
                continue
            if is_error:
                phone = generator.choice(len(self._likeness), p=self._likeness[phone] / self._likeness[phone].sum())
            if (donor := self.donor(span, phone, generator)) is not None:
                edits[span] = donor
        return edits

    def donor(self, span: int, phone: int, generator: np.random.Generator) -> int | None:
        """Another of the speaker's own, of about this length and, if possible, between the same neighbours."""
        found = self._donors.get((self.spans.speakers[span], phone), np.array([span]))
        if not len(found := found[found != span]):
            return None
        fit = 1.0 * (self._before[found] == self._before[span]) + (self._after[found] == self._after[span])
        fit -= 2 * abs(self._log_lengths[found] - self._log_lengths[span])
        return int(found[np.argmax(fit + 0.4 * generator.standard_normal(len(found)))])

    def frames(self, start: int, end: int, edits: Mapping[int, int | None]) -> np.ndarray:
        """The frames that make up start:end once it is edited."""
        starts, ends, parts = self.spans.starts, self.spans.ends, []
        for span, donor in sorted(edits.items()):
            parts += [np.arange(start, starts[span])] + (
                [] if donor is None else [np.arange(starts[donor], ends[donor])]
            )
            start = ends[span]
        return np.concatenate([*parts, np.arange(start, end)])

    def times(self, first: int, end: int, edits: Mapping[int, int | None]) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the spans first:end once they are edited. A deleted one has no length."""
        starts, ends = self.spans.starts, self.spans.ends
        growth = np.zeros(end - first, int)
        for span, donor in edits.items():
            growth[span - first] = (0 if donor is None else ends[donor] - starts[donor]) - (ends[span] - starts[span])
        return starts[first:end] + growth.cumsum() - growth, ends[first:end] + growth.cumsum()

    def said(self, first: int, end: int, edits: Mapping[int, int | None]) -> np.ndarray:
        """The phone that is now heard in each of the spans first:end."""
        said = self.spans.phones[first:end].copy()
        for span, donor in edits.items():
            said[span - first] = ABSENT if donor is None else self.spans.phones[donor]
        return said


def joined(audio: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Those rows of the (frames, samples) `audio`, as one waveform with no clicks."""
    rows, seams = audio[frames].astype(np.float32), 1 + np.flatnonzero(np.diff(frames) != 1)
    fading = audio[np.minimum(frames[seams - 1] + 1, len(audio) - 1), :_CROSSFADE_SAMPLES]
    ramp = np.linspace(0, 1, _CROSSFADE_SAMPLES, dtype=np.float32)
    rows[seams, :_CROSSFADE_SAMPLES] = ramp * rows[seams, :_CROSSFADE_SAMPLES] + (1 - ramp) * fading
    return rows.ravel()


def likeness_of(confusion: np.ndarray) -> np.ndarray:
    """From each phone's summed posteriors. Neighbours come up most often, and any phone now and then."""
    shares = confusion / (confusion.sum(axis=1, keepdims=True) + 1)
    likeness = (shares + shares.T + 1e-4) * (1 - np.eye(len(confusion)))
    likeness[:, ABSENT] = 0
    return likeness
