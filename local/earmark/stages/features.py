"""Stage 3: PLP, filter banks and encoder features for every utterance.

Arrays are filed under their audio's digest, and the folder outlives a change in the corpus. So only new audio is
computed, for as long as the projection is kept.
"""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from earmark.console import log, progress
from earmark.corpus.supervisions import iter_utterances, read_utterances
from earmark.corpus.utterance import SPLITS, Utterance
from earmark.cuts import store
from earmark.cuts.manifests import iter_recordings, read_audio_digests
from earmark.errors import InputError
from earmark.features.extraction import compute_features
from earmark.features.frames import normalise_loudness
from earmark.features.projection import Projection
from earmark.features.settings import EncoderSettings
from earmark.io.arrays import halved, read_arrays, write_arrays
from earmark.io.audio import read_audio
from earmark.io.files import read_text, write_bytes, write_text
from earmark.stages import start
from earmark.stages.job import Job
from earmark.training.export import frozen_encoder

PROJECTION, SIGNATURE = "projection.safetensors", "encoder_signature.txt"
_ORIGIN = "projection_origin.json"
_PROJECTION_FRAMES = 60_000  # bounds memory where recordings are long


class Origin(msgspec.Struct):
    """Where the projection came from."""

    start: str = ""  # the digest of a starting model's encoder and projection
    recordings: list[str] = []  # or those of the audio that it was fitted on


def fit_projection(job: Job, data: Path, out: Path) -> None:
    settings, utterances, digests = job.settings.encoder, read_utterances(data), read_audio_digests(data)
    train = [utterance for utterance in utterances if utterance.split == "train"]
    sample = random.Random(0).sample(train, min(settings.projection_utterances, len(train)))
    borrowed = start.encoder_digest(data)
    wanted = Origin(borrowed, [] if borrowed else sorted({digests[utterance.id] for utterance in sample}))
    if _can_keep(out, wanted, _learnable(utterances, digests)):
        store.keep_arrays(out, set(digests.values()))
        return
    (out / _ORIGIN).unlink(missing_ok=True)
    store.keep_arrays(out, set())
    if borrowed:
        signature, projection = start.encoder_signature(data), Projection(**start.part(data, "projection"))
    else:
        signature, projection = _fitted(settings, sample)
    write_text(out / SIGNATURE, signature)
    write_arrays(out / PROJECTION, halved(projection.arrays))
    write_bytes(out / _ORIGIN, msgspec.json.encode(wanted))


def extract(job: Job, data: Path, out: Path) -> None:
    digests, settings = read_audio_digests(data), job.settings.encoder
    share = list(job.share({digests[u.id]: Path(u.audio) for u in iter_utterances(data)}.items()))
    missing = [(digest, audio) for digest, audio in share if not all(map(Path.exists, store.array_paths(out, digest)))]
    if missing:
        encoder, projection = start.encoder(data) or frozen_encoder(settings), read_projection(out)
        if encoder.signature != read_text(out / SIGNATURE):
            raise InputError(f"{settings.name}: the projection was fitted on other weights. Use the same ones.")
        for digest, audio in progress(missing, f"features {job.number}/{job.count}"):
            features = compute_features(read_audio(audio), encoder, projection)
            for path, array in zip(store.array_paths(out, digest), features, strict=True):
                store.write_array(path, array)
    log(f"Computed the features of {len(missing)} recordings, and kept those of {len(share) - len(missing)}.")


def collect(job: Job, data: Path, out: Path) -> None:
    digests = read_audio_digests(data)
    for split in SPLITS:
        entries = zip(iter_utterances(data), iter_recordings(data), strict=True)
        cuts = (store.cut_of(u, recording, out, digests[u.id]) for u, recording in entries if u.split == split)
        store.write_cuts(out, split, cuts)


def read_projection(folder: Path) -> Projection:
    return Projection(**read_arrays(folder / PROJECTION))


def _fitted(settings: EncoderSettings, sample: Sequence[Utterance]) -> tuple[str, Projection]:
    encoder, frames_each = frozen_encoder(settings), _PROJECTION_FRAMES // len(sample)
    pieces = (
        next(encoder.pieces(normalise_loudness(read_audio(Path(utterance.audio)))))[:, :frames_each]
        for utterance in progress(sample, "fitting the projection")
    )
    return encoder.signature, Projection.fit(pieces, settings.components)


def _learnable(utterances: Sequence[Utterance], digests: Mapping[str, str]) -> dict[str, bool]:
    """For each recording, whether fitting on it is fair: it is, unless its ratings test the models."""
    learners = {utterance.speaker for utterance in utterances if utterance.split == "train"}
    return {digests[u.id]: u.split != "test" or not u.ratings or u.speaker in learners for u in utterances}


def _can_keep(out: Path, wanted: Origin, learnable: Mapping[str, bool]) -> bool:
    """A fitted projection serves while the corpus has half a sample's worth of its audio, and tests on none."""
    if not all((out / name).exists() for name in (PROJECTION, SIGNATURE, _ORIGIN)):
        return False
    found = msgspec.json.decode(read_text(out / _ORIGIN), type=Origin)
    remaining = [learnable[digest] for digest in found.recordings if digest in learnable]
    return found.start == wanted.start and all(remaining) and 2 * len(remaining) >= len(wanted.recordings)
