"""Stage 4: an HMM from a flat start, and its forced alignments."""

import random
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.alignment.aligner import Aligner
from earmark.console import progress
from earmark.corpus.utterance import SPLITS
from earmark.cuts import aligned, store
from earmark.cuts.aligned import Language, utterance_of
from earmark.features.extraction import Features
from earmark.io.arrays import read_arrays, write_arrays
from earmark.scoring.acoustic_models import GaussianStates, hmm_features
from earmark.stages import start
from earmark.stages.job import Job
from earmark.stages.settings import Settings
from earmark.training.flat_start import flat_start

MODEL = "hmm.safetensors"


def train(job: Job, data: Path, features: Path, out: Path) -> None:
    write_arrays(out / MODEL, start.part(data, "hmm") or _from_nothing(job.settings, data, features).arrays)


def _from_nothing(settings: Settings, data: Path, features: Path) -> GaussianStates:
    language, count = Language(data), sum(1 for _ in store.iter_cuts(features, "train"))
    chosen = set(random.Random(0).sample(range(count), min(count, settings.align.max_utterances)))
    sample = (cut for number, cut in enumerate(store.iter_cuts(features, "train")) if number in chosen)
    frames, texts = zip(
        *((frames_of(store.load_all(cut), settings), language.variants(utterance_of(cut))) for cut in sample),
        strict=True,
    )
    return flat_start(frames, texts, language.phones, settings.align)


def align(job: Job, data: Path, features: Path, out: Path) -> None:
    language, model = Language(data), read_hmm(out)

    def with_times(cut: MonoCut) -> MonoCut:
        aligner = Aligner(language.variants(utterance_of(cut)), language.phones)
        return aligned.attach(cut, aligner(model.scores(frames_of(store.load_all(cut), job.settings)))[0])

    for split in job.share(SPLITS):
        aligned.export(out, split, map(with_times, progress(store.iter_cuts(features, split), f"aligning {split}")))


def read_hmm(folder: Path) -> GaussianStates:
    return GaussianStates(**read_arrays(folder / MODEL))


def frames_of(features: Features, settings: Settings) -> np.ndarray:
    return hmm_features(features, len(settings.encoder.layers), settings.align.encoder_components)
