"""Stage 4: an HMM from a flat start, and its forced alignments."""

import random
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.acoustic.alignment import Aligner
from earmark.acoustic.flat_start import GaussianStates, flat_start, hmm_features
from earmark.console import progress
from earmark.corpus.utterance import SPLITS
from earmark.features import store
from earmark.settings import Settings
from earmark.stages import aligned
from earmark.stages.aligned import Language, utterance_of
from earmark.stages.job import Job
from earmark.tensors import read_tensors, write_tensors

MODEL = "hmm.safetensors"


def train(job: Job, data: Path, features: Path, out: Path) -> None:
    language, cuts = Language(data), store.read_cuts(features, "train")
    sample = random.Random(0).sample(cuts, min(len(cuts), job.settings.align.max_utterances))
    frames = [frames_of(cut, job.settings) for cut in sample]
    texts = [language.variants(utterance_of(cut)) for cut in sample]
    model = flat_start(frames, texts, language.phones, job.settings.align)
    write_tensors(out / MODEL, model.state_dict())


def align(job: Job, data: Path, features: Path, out: Path) -> None:
    language, model = Language(data), read_hmm(out)
    for split in job.share(SPLITS):
        cuts = store.read_cuts(features, split)
        for cut in progress(cuts, f"aligning {split}"):
            aligner = Aligner(language.variants(utterance_of(cut)), language.phones)
            aligned.attach(cut, aligner(model.scores(frames_of(cut, job.settings)))[0])
        aligned.export(out, split, cuts)


def read_hmm(folder: Path) -> GaussianStates:
    return GaussianStates(**read_tensors(folder / MODEL))


def frames_of(cut: MonoCut, settings: Settings) -> np.ndarray:
    layers, components = len(settings.encoder.layers), settings.align.encoder_components
    return hmm_features(store.load(cut, "plp"), store.load(cut, "encoder"), layers, components)
