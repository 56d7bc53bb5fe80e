"""Many hours of aligned speech, end to end in one file that is read from disk as it is needed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.gop import LEAST_SUPPORT, phone_means
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.phones import PhoneSet
from earmark.features.frames import FRAME_SAMPLES
from earmark.io.arrays import read_arrays, write_arrays
from earmark.io.files import atomic, write_bytes
from earmark.training.splicing import Spans

AUDIO, SEGMENTS, LABELS = "audio.f16", "segments.json", "labels.safetensors"
_LEAST_MEAN_POSTERIOR = 0.25  # of a recording; under it, a native's clip is cut off or mislabelled


class Segment(msgspec.Struct):
    """A sentence or so, of one recording."""

    speaker: str
    dev: bool
    words: list[list[list[str]]]  # each word's variants
    vouched: list[bool]  # for each word: a native said it, and the dictionary has it
    text: list[str] = []
    start: int = 0  # frames of the store
    end: int = 0


class Labels(NamedTuple):
    """For each frame."""

    states: np.ndarray
    usable: np.ndarray  # false in a phone that may not be the one in the text
    opens_word: np.ndarray

    @classmethod
    def of(cls, segment: Segment, alignment: Alignment, states: np.ndarray, support: np.ndarray) -> Labels:
        """`support` is each phone's mean posterior."""
        usable = np.array(segment.vouched)[alignment.word_of_phone] | (support >= LEAST_SUPPORT)
        usable &= support.mean() >= _LEAST_MEAN_POSTERIOR
        opens_word = np.isin(np.arange(len(states)), alignment.word_frames()[:, 0])
        frames = np.append(usable, usable.any())[alignment.phone_of_frame(len(states))]
        return cls(states.astype(np.int16), frames, opens_word)


def aligned(
    segment: Segment, scores: np.ndarray, phone_posteriors: np.ndarray, phones: PhoneSet
) -> tuple[Labels, np.ndarray]:
    """The labels, and the summed posteriors of each expected phone."""
    alignment, states = Aligner(segment.words, phones)(scores)
    means, expected = phone_means(phone_posteriors, alignment), phones.numbers(alignment.symbols)
    labels = Labels.of(segment, alignment, states, means[np.arange(len(means)), expected])
    return labels, np.eye(len(phones))[expected].T @ means


class Entry(NamedTuple):
    segment: Segment
    samples: np.ndarray
    labels: Labels
    confusion: np.ndarray


@dataclass
class SpeechStore:
    audio: np.ndarray  # (frames, FRAME_SAMPLES)
    segments: list[Segment]
    labels: Labels
    confusion: np.ndarray  # (phones, phones)

    @staticmethod
    def write(folder: Path, *sources: Iterable[Entry]) -> None:
        segments, labels, confusion, frames = [], [], np.zeros(1), 0
        with atomic(folder / AUDIO) as partial, partial.open("wb") as file:
            for segment, samples, own_labels, own_confusion in chain(*sources):
                segment.start, segment.end = frames, (frames := frames + len(own_labels.states))
                file.write(np.resize(samples, len(own_labels.states) * FRAME_SAMPLES).astype(np.float16).tobytes())
                segments.append(segment)
                labels.append(own_labels)
                confusion = confusion + own_confusion
        write_arrays(folder / LABELS, _joined(labels)._asdict() | {"confusion": confusion})
        write_bytes(folder / SEGMENTS, msgspec.json.encode(segments))

    @classmethod
    def read(cls, folder: Path) -> SpeechStore:
        arrays = read_arrays(folder / LABELS)
        confusion = arrays.pop("confusion")
        audio = np.asarray(np.memmap(folder / AUDIO, np.float16, "r")).reshape(-1, FRAME_SAMPLES)
        segments = msgspec.json.decode((folder / SEGMENTS).read_bytes(), type=list[Segment])
        return cls(audio, segments, Labels(**arrays), confusion)

    def relabel(self, results: Iterator[tuple[Labels, np.ndarray]]) -> float:
        """From what `aligned` gives for each segment in turn. Returns the share of frames whose phone changed."""
        labels, before = [], self.labels.states // STATES_PER_PHONE
        self.confusion = np.zeros_like(self.confusion)
        for own_labels, confusion in results:
            labels.append(own_labels)
            self.confusion += confusion
        self.labels = _joined(labels)
        return float(np.mean(before != self.labels.states // STATES_PER_PHONE))

    def any_speech(self, length: int, generator: np.random.Generator) -> np.ndarray:
        """That many samples from a random place, for voices in the background."""
        frames = length // FRAME_SAMPLES + 1
        rows = (generator.integers(len(self.audio)) + np.arange(frames)) % len(self.audio)
        return self.audio[rows].ravel()[:length].astype(np.float32)

    def spans(self) -> Spans:
        states = self.labels.states
        changed = np.diff(states, prepend=-1) != 0
        bounds = np.append(np.flatnonzero(changed & (states % STATES_PER_PHONE == 0)), len(states))
        spoken = states[bounds[:-1]] >= STATES_PER_PHONE
        starts, ends = bounds[:-1][spoken], bounds[1:][spoken]
        speakers = np.unique([segment.speaker for segment in self.segments], return_inverse=True)[1]
        segment = np.searchsorted([segment.end for segment in self.segments], starts, side="right")
        return Spans(starts, ends, states[starts] // STATES_PER_PHONE, speakers[segment], self.labels.usable[starts])


def _joined(labels: list[Labels]) -> Labels:
    return Labels(*map(np.concatenate, zip(*labels, strict=True)))
