"""Stage 3: PLP, filter banks and encoder features for every utterance."""

import random
from pathlib import Path

from earmark.console import log, progress
from earmark.corpus.utterance import SPLITS
from earmark.cuts import store
from earmark.cuts.manifests import iter_recordings, iter_utterances
from earmark.errors import InputError
from earmark.features.extraction import compute_features
from earmark.features.frames import normalise_loudness
from earmark.features.projection import Projection
from earmark.io.arrays import halved, read_arrays, write_arrays
from earmark.io.audio import read_audio
from earmark.io.files import read_text, write_text
from earmark.stages import start
from earmark.stages.job import Job
from earmark.training.export import frozen_encoder

PROJECTION, SIGNATURE = "projection.safetensors", "encoder_signature.txt"
_PROJECTION_FRAMES = 60_000  # bounds memory where recordings are long


def fit_projection(job: Job, data: Path, out: Path) -> None:
    if (out / PROJECTION).exists():
        return
    if model := start.load(data):
        write_text(out / SIGNATURE, model.config.encoder_signature)
        write_arrays(out / PROJECTION, halved(model.projection.arrays))
        return
    settings = job.settings.encoder
    encoder = frozen_encoder(settings)
    train = [Path(utterance.audio) for utterance in iter_utterances(data) if utterance.split == "train"]
    sample = random.Random(0).sample(train, min(settings.projection_utterances, len(train)))
    frames_each = _PROJECTION_FRAMES // len(sample)
    pieces = (
        next(encoder.pieces(normalise_loudness(read_audio(audio))))[:, :frames_each]
        for audio in progress(sample, "fitting the projection")
    )
    projection = Projection.fit(pieces, settings.components)
    write_text(out / SIGNATURE, encoder.signature)
    write_arrays(out / PROJECTION, halved(projection.arrays))


def extract(job: Job, data: Path, out: Path) -> None:
    model, projection = start.load(data), read_projection(out)
    encoder = model.load_encoder() if model else frozen_encoder(job.settings.encoder)
    if encoder.signature != read_text(out / SIGNATURE):
        raise InputError(f"{job.settings.encoder.name}: the projection was fitted on other weights. Use the same ones.")
    share = [(index, Path(utterance.audio)) for index, utterance in job.share(enumerate(iter_utterances(data)))]
    for index, audio in progress(share, f"features {job.number}/{job.count}"):
        paths = [store.array_path(out, index, stream) for stream in store.STREAMS]
        if all(path.exists() for path in paths):
            continue
        for path, array in zip(paths, compute_features(read_audio(audio), encoder, projection), strict=True):
            store.write_array(path, array)
    log(f"Features are ready for {len(share)} utterances.")


def read_projection(folder: Path) -> Projection:
    return Projection(**read_arrays(folder / PROJECTION))


def collect(job: Job, data: Path, out: Path) -> None:
    for split in SPLITS:
        entries = enumerate(zip(iter_utterances(data), iter_recordings(data), strict=True))
        cuts = (store.cut_of(u, recording, out, index) for index, (u, recording) in entries if u.split == split)
        store.write_cuts(out, split, cuts)
