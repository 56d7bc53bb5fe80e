"""Stage 3: PLP, filter banks and encoder features for every utterance."""

import random
from pathlib import Path

from earmark.console import log, progress
from earmark.corpus.audio import read_audio
from earmark.corpus.manifests import read_recordings, read_utterances
from earmark.corpus.utterance import SPLITS
from earmark.features import store
from earmark.features.encoder import Encoder
from earmark.features.frames import levelled
from earmark.features.projection import Projection
from earmark.features.spectral import MelSpectrum, with_deltas
from earmark.files import write_text
from earmark.stages.job import Job
from earmark.tensors import read_tensors, write_tensors

PROJECTION, SIGNATURE = "projection.safetensors", "encoder_signature.txt"
_PROJECTION_FRAMES = 60_000  # bounds memory where recordings are long


def fit_projection(job: Job, data: Path, out: Path) -> None:
    if (out / PROJECTION).exists():
        return
    settings = job.settings.encoder
    encoder = Encoder(settings.name, settings.layers)
    train = [utterance for utterance in read_utterances(data) if utterance.split == "train"]
    sample = random.Random(0).sample(train, min(settings.projection_utterances, len(train)))
    frames_each = _PROJECTION_FRAMES // len(sample)
    pieces = (
        next(encoder.pieces(levelled(read_audio(Path(utterance.audio)))))[:, :frames_each]
        for utterance in progress(sample, "fitting the projection")
    )
    projection = Projection.fit(pieces, settings.components)
    write_text(out / SIGNATURE, encoder.signature)
    write_tensors(out / PROJECTION, projection.state_dict(), half=True)


def extract(job: Job, data: Path, out: Path) -> None:
    encoder = Encoder(job.settings.encoder.name, job.settings.encoder.layers)
    projection = Projection(**read_tensors(out / PROJECTION))
    share = job.share(list(enumerate(read_utterances(data))))
    for index, utterance in progress(share, f"features {job.number}/{job.count}"):
        paths = [store.array_path(out, index, stream) for stream in store.STREAMS]
        if all(path.exists() for path in paths):
            continue
        samples = levelled(read_audio(Path(utterance.audio)))
        spectrum = MelSpectrum.of(samples)
        arrays = with_deltas(spectrum.plp()), spectrum.fbank(), projection(encoder.pieces(samples))
        for path, array in zip(paths, arrays, strict=True):
            store.write_array(path, array)
    log(f"Features are ready for {len(share)} utterances.")


def collect(job: Job, data: Path, out: Path) -> None:
    utterances, recordings = read_utterances(data), read_recordings(data)
    for split in SPLITS:
        members = [(index, utterance) for index, utterance in enumerate(utterances) if utterance.split == split]
        store.write_cuts(out, split, [store.cut_of(u, recordings[u.id], out, index) for index, u in members])
