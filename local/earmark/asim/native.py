"""Native speech with spliced errors, to pre-train on. Its labels are known by construction, and need no assessor."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.asim.model import STRIDES
from earmark.asim.segments import Segments
from earmark.asim.settings import AsimSettings
from earmark.console import progress
from earmark.features.encoder import Encoder
from earmark.features.extraction import compute_features
from earmark.features.projection import Projection
from earmark.io.arrays import read_arrays, write_arrays
from earmark.parallel import map_on_cores
from earmark.training.speech_store import SpeechStore
from earmark.training.splicing import Splicer, joined, likeness_of

_LABELS = "labels.safetensors"


class Spliced(NamedTuple):
    """One sentence, or many end to end."""

    plp: np.ndarray
    encoder: np.ndarray
    frames: np.ndarray  # (sentences,)
    lengths: np.ndarray  # (sentences,) in phones
    phones: np.ndarray  # (phones,) those that the text has
    errors: np.ndarray  # (phones,) NaN where the recording may not have had that phone to begin with
    starts: np.ndarray  # (phones,) frames of its sentence
    ends: np.ndarray


def write_spliced(folder: Path, store: SpeechStore, rate: float, encoder: Encoder, projection: Projection) -> None:
    splicer = Splicer(spans := store.spans(), likeness_of(store.confusion))

    def spliced(number: int) -> Spliced:
        segment = store.segments[number]
        first, end = np.searchsorted(spans.starts, [segment.start, segment.end])
        edits = splicer.draw(first, end, rate, np.random.default_rng(number)) if end - first > 1 else {}
        samples = joined(store.audio, splicer.frames(segment.start, segment.end, edits))
        features, phones = compute_features(samples, encoder, projection), spans.phones[first:end]
        errors = np.where(spans.well_said[first:end], splicer.said(first, end, edits) != phones, np.nan)
        starts, ends = np.subtract(splicer.times(first, end, edits), segment.start)
        frames, length = np.array([[len(features.plp)], [len(phones)]])
        return Spliced(features.plp, features.encoder, frames, length, phones, errors, starts, ends)

    count = len(store.segments)
    sentences = progress(map_on_cores(spliced, range(count)), "splicing", count)
    arrays = dict(zip(Spliced._fields, map(np.concatenate, zip(*sentences, strict=True)), strict=True))
    for stream in STRIDES:  # apart, so that a model reads only its own
        write_arrays(folder / f"{stream}.safetensors", {stream: arrays.pop(stream)})
    write_arrays(folder / _LABELS, arrays)


def read_spliced(folder: Path, settings: AsimSettings) -> Segments:
    """With one reference, and no speaker factors."""
    labels = read_arrays(folder / _LABELS)
    frames, bounds = labels["frames"].tolist(), labels["lengths"].cumsum()[:-1]
    times = zip(np.split(labels["starts"], bounds), np.split(labels["ends"], bounds), strict=True)
    return Segments.of(
        read_arrays(folder / f"{settings.features}.safetensors")[settings.features],
        STRIDES[settings.features],
        settings.cmvn,
        frames,
        [Alignment([], starts, ends) for starts, ends in times],
        factors=np.zeros((len(frames), 0), np.float32),
        speakers=np.zeros(len(frames), int),
        phones=labels["phones"].astype(int) - 1,
        errors=labels["errors"].astype(np.float32)[:, None],
    )


def shaped_like(native: Segments, learners: Segments) -> Segments:
    """Every reference agrees with the labels, and every speaker is of no known class."""
    factors = np.zeros((len(native.factors), learners.factors.shape[1]), np.float32)
    return replace(native, factors=factors, errors=native.errors.repeat(learners.errors.shape[1], axis=1))
