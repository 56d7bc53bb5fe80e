"""Stage 6: align with each DNN-HMM, and compute GOP and the posterior features of every phone."""

from itertools import product
from pathlib import Path

import numpy as np

from earmark.acoustic.alignment import Aligner
from earmark.acoustic.gop import gop, log_ratios, phone_means, phone_posteriors
from earmark.acoustic.network import Hearing
from earmark.console import progress
from earmark.corpus.kaldi import write_archive
from earmark.corpus.utterance import Split
from earmark.features import store
from earmark.stages import aligned
from earmark.stages.aligned import Language, utterance_of
from earmark.stages.job import Job
from earmark.stages.posteriors import INPUTS, Networks

_LONGEST_FIRST: tuple[Split, ...] = ("test", "train", "dev")


def compute(job: Job, data: Path, features: Path, posteriors: Path, out: Path) -> None:
    language = Language(data)
    for name, split in job.share(list(product(INPUTS, _LONGEST_FIRST))):
        networks = Networks(posteriors, name, job.settings)
        cuts, scores, vectors = store.read_cuts(features, split), {}, {}
        for cut in progress(cuts, f"GOP on {name}, {split}"):
            utterance, frames = utterance_of(cut), (store.load(cut, "fbank"), store.load(cut, "encoder"))
            hearing = Hearing.mean([network.hear(*frames) for network in networks.strangers_to(utterance.speaker)])
            alignment, _ = Aligner(language.variants(utterance), language.phones)(hearing.log_likelihoods)
            means = phone_means(np.log(phone_posteriors(hearing.log_posteriors)), alignment)
            expected = np.array(language.phones.numbers(alignment.symbols))
            scores[cut.id] = gop(means, expected)
            # The columns of Kaldi's compute-gop: the phone, its log posteriors, and their ratios.
            vectors[cut.id] = np.hstack([expected[:, None], means, log_ratios(means, expected)], dtype=np.float32)
            aligned.attach(cut, alignment, scores[cut.id])
        aligned.export(out / name, split, cuts)
        write_archive(out / name / f"{split}.gop.ark", scores.items())
        write_archive(out / name / f"{split}.feats.ark", vectors.items())
