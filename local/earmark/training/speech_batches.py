"""Batches for adapting the encoder: pieces of real speech, each cut, spliced, voiced and recorded anew."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soxr
from torch.utils.data import Dataset

from earmark.alignment.topology import STATES_PER_PHONE
from earmark.features.families import log_mel
from earmark.features.frames import ENCODER_STRIDE, FRAME_SAMPLES, FRAME_SECONDS, normalise_loudness
from earmark.features.spectral import MelSpectrum
from earmark.training.conditions import degraded
from earmark.training.settings import AdaptSettings
from earmark.training.speech_store import Segment, SpeechStore
from earmark.training.splicing import Splicer, joined, likeness_of

IGNORED = -100  # cross_entropy's own mark
_PIECE_FRAMES = (25, 60, 150, 300, 500, 1000)  # from words alone, which no sentence gives away, to whole segments
_PIECE_SHARES = (0.07, 0.08, 0.15, 0.2, 0.2, 0.3)
_PAUSE_FRAMES = 4, 16
_CHILD_RATE, _SLOW_RATE = 0.2, 0.15
_PADDED_TO_FRAMES = 8  # fewer shapes, for which kernels have to be prepared


class Piece(NamedTuple):
    """What changes its length is settled in advance, so that a batch can be of pieces that need little padding."""

    start: int  # frames of the store
    end: int
    seed: int | None = None  # of its other changes; with None it stays as it is
    pauses: tuple[int, int] = (0, 0)  # frames added before and after
    speed: float = 1.0  # playing it faster shortens the vocal tract
    stretch: float = 1.0  # the frames are then spread out, to a pace of their own

    @property
    def frames(self) -> float:
        return (self.end - self.start + sum(self.pauses)) * self.stretch / self.speed

    @classmethod
    def drawn(cls, start: int, end: int, generator: np.random.Generator) -> Piece:
        is_child, (before, after) = generator.random() < _CHILD_RATE, generator.integers(*_PAUSE_FRAMES, 2).tolist()
        speed = generator.uniform(1.12, 1.35) if is_child else generator.uniform(0.9, 1.1)
        stretch = generator.uniform(1.0, 1.5) if is_child or generator.random() < _SLOW_RATE else 1.0
        return cls(start, end, int(generator.integers(1 << 62)), (before, after), speed, stretch)


class SpeechBatch(NamedTuple):
    log_mel: np.ndarray  # (pieces, bins, frames)
    fbank: np.ndarray  # (pieces, frames, bins)
    targets: np.ndarray  # (pieces, frames)
    lengths: np.ndarray  # (pieces,) in frames


class SpeechBatches(Dataset):
    """Indexed by a list of pieces, so that a DataLoader's workers make whole batches."""

    def __init__(self, store: SpeechStore, mel_bins: int, settings: AdaptSettings) -> None:
        self.store, self._mel_bins, self._settings = store, mel_bins, settings
        self.index_phones()

    def index_phones(self) -> None:
        """Again whenever the store's labels change."""
        self._splicer = Splicer(self.store.spans(), likeness_of(self.store.confusion))

    def epoch(self, generator: np.random.Generator, dev: bool = False) -> list[list[Piece]]:
        pieces, frames_left = [], dict[str, float]()
        for number in generator.permutation(len(self.store.segments)).tolist():
            segment = self.store.segments[number]
            left = frames_left.get(segment.speaker, 60 * self._settings.speaker_minutes / FRAME_SECONDS)
            if segment.dev == dev and left > 0:
                frames_left[segment.speaker] = left - (segment.end - segment.start)
                pieces += [Piece.drawn(*span, generator) for span in self._cut(segment, generator)]
        batches = self._batched(sorted(pieces, key=lambda piece: piece.frames))
        return [batches[number] for number in generator.permutation(len(batches))]

    def whole_segments(self) -> list[list[Piece]]:
        """In order, and unchanged."""
        return self._batched([Piece(segment.start, segment.end) for segment in self.store.segments])

    def __getitem__(self, pieces: Sequence[Piece]) -> SpeechBatch:
        log_mels, fbanks, targets = zip(*map(self._example, pieces), strict=True)
        lengths = np.array(list(map(len, targets)))
        longest = -(-lengths.max() // _PADDED_TO_FRAMES) * _PADDED_TO_FRAMES

        def stacked(arrays: Sequence[np.ndarray], filler: int) -> np.ndarray:
            batch = np.full((len(arrays), longest, *arrays[0].shape[1:]), filler, arrays[0].dtype)
            for row, array in zip(batch, arrays, strict=True):
                row[: len(array)] = array
            return batch

        return SpeechBatch(stacked(log_mels, 0).mT, stacked(fbanks, 0), stacked(targets, IGNORED), lengths)

    def _cut(self, segment: Segment, generator: np.random.Generator) -> list[tuple[int, int]]:
        """At the starts of words. Silence is easy, so only a part of that at the segment's ends is kept."""
        labels, own = self.store.labels, slice(segment.start, segment.end)
        spoken = segment.start + np.flatnonzero(labels.states[own] >= STATES_PER_PHONE)
        before, after = generator.random(2) ** 2
        start = spoken[0] - int(before * (spoken[0] - segment.start))
        end = spoken[-1] + 1 + int(after * (segment.end - spoken[-1] - 1))
        wanted, cuts = generator.choice(_PIECE_FRAMES, p=_PIECE_SHARES), [start]
        for word in segment.start + np.flatnonzero(labels.opens_word[own])[1:]:
            if word - cuts[-1] >= wanted and end - word >= wanted // 3:
                cuts.append(word)
        return [(first, last) for first, last in pairwise([*cuts, end]) if labels.usable[first:last].mean() > 0.5]

    def _batched(self, pieces: Sequence[Piece]) -> list[list[Piece]]:
        batches, longest = [list[Piece]()], 0.0
        for piece in pieces:
            longest = max(longest, piece.frames)
            if batches[-1] and (len(batches[-1]) + 1) * longest * FRAME_SECONDS > self._settings.batch_seconds:
                batches.append([])
                longest = piece.frames
            batches[-1].append(piece)
        return [batch for batch in batches if batch]

    def _example(self, piece: Piece) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        frames = np.arange(piece.start, piece.end)
        if piece.seed is None:
            return *self._spectra(joined(self.store.audio, frames)), self._targets(frames)
        generator = np.random.default_rng(piece.seed)
        if generator.random() < 0.5:
            first, end = np.searchsorted(self._splicer.spans.starts, [piece.start, piece.end])
            edits = self._splicer.draw(first, end, self._settings.splice_rate * (end - first > 1), generator)
            frames = self._splicer.frames(piece.start, piece.end, edits)
        samples = np.pad(joined(self.store.audio, frames), np.multiply(piece.pauses, FRAME_SAMPLES))
        targets = np.pad(self._targets(frames), piece.pauses, constant_values=IGNORED)
        targets[: piece.pauses[0] - 2], targets[2 - piece.pauses[1] :] = 0, 2  # silence's first state and its last
        samples = soxr.resample(samples, piece.speed, 1, "MQ")
        if generator.random() > self._settings.clean_share:
            samples = degraded(samples, lambda length: self.store.any_speech(length, generator), generator)
        mel, fbank = self._spectra(normalise_loudness(samples))
        rows = np.arange(0, len(fbank), 1 / piece.stretch).astype(int)
        rows = rows[: len(rows) // ENCODER_STRIDE * ENCODER_STRIDE].clip(max=len(fbank) - 1)
        return mel[rows], fbank[rows], targets[((rows + 0.5) * piece.speed).astype(int).clip(max=len(targets) - 1)]

    def _targets(self, frames: np.ndarray) -> np.ndarray:
        return np.where(self.store.labels.usable[frames], self.store.labels.states[frames], IGNORED).astype(np.int64)

    def _spectra(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        samples = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]
        return log_mel(samples[FRAME_SAMPLES:], self._mel_bins).T, MelSpectrum.of(samples).fbank()
