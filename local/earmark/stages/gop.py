"""Stage 6: align with each DNN-HMM, and compute GOP and the posterior features of every phone."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.alignment.aligner import Aligner
from earmark.alignment.gop import gop, log_ratios, phone_means
from earmark.alignment.posteriors import Posteriors
from earmark.console import progress
from earmark.corpus.utterance import Split
from earmark.cuts import aligned, store
from earmark.cuts.aligned import Language, utterance_of
from earmark.io.kaldi_archive import archive
from earmark.stages.job import Job
from earmark.stages.posteriors import INPUTS, Networks

_LONGEST_FIRST: tuple[Split, ...] = ("test", "train", "dev")


def compute(job: Job, data: Path, features: Path, posteriors: Path, out: Path) -> None:
    for name, split in job.share(product(INPUTS, _LONGEST_FIRST)):
        cuts = progress(store.iter_cuts(features, split), f"GOP on {name}, {split}")
        networks = Networks(posteriors, name, job.settings)
        aligned.export(out / name, split, _scored(cuts, Language(data), networks, out / name, split))


def _scored(
    cuts: Iterable[MonoCut], language: Language, networks: Networks, out: Path, split: Split
) -> Iterator[MonoCut]:
    with archive(out / f"{split}.gop.ark") as add_scores, archive(out / f"{split}.feats.ark") as add_vectors:
        for cut in cuts:
            utterance, frames = utterance_of(cut), (store.load(cut, "fbank"), store.load(cut, "encoder"))
            mean = Posteriors.mean(
                [network.compute_posteriors(*frames) for network in networks.held_out_for(utterance.speaker)]
            )
            alignment, _ = Aligner(language.variants(utterance), language.phones)(mean.log_likelihoods)
            means = phone_means(np.log(mean.phone_posteriors), alignment)
            expected = np.array(language.phones.numbers(alignment.symbols))
            add_scores(cut.id, scores := gop(means, expected))
            # The columns of Kaldi's compute-gop: the phone, its log posteriors, and their ratios.
            add_vectors(cut.id, np.hstack([expected[:, None], means, log_ratios(means, expected)]))
            yield aligned.attach(cut, alignment, scores)
