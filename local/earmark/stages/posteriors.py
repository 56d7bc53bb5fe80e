"""Stage 5: the DNN-HMMs, one on filter banks and one on the frozen encoder."""

import json
from collections.abc import Iterable, Sequence
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.alignment.aligner import Aligner, Alignment
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.ratings import Scores
from earmark.corpus.split import folds_by_speaker
from earmark.corpus.utterance import SPLITS
from earmark.cuts import store
from earmark.cuts.aligned import Language, utterance_of
from earmark.io.arrays import halved, read_arrays, write_arrays
from earmark.io.files import read_text, write_text
from earmark.scoring.acoustic_models import AcousticModel, GaussianStates
from earmark.scoring.model import NATIVE
from earmark.stages import align, start
from earmark.stages.job import Job
from earmark.stages.record import SCRATCH
from earmark.stages.settings import Settings
from earmark.training.acoustic_network import PosteriorNetwork
from earmark.training.export import acoustic_graph
from earmark.training.hybrid import Example, Examples, train_network
from earmark.training.settings import NetworkSettings
from earmark.training.tensors import arrays_of, tensors_of

INPUTS = ("encoder", "fbank")
_NATIVE_FILE = "native.safetensors"
_NATIVES_EVERY = 3  # recordings


def train(job: Job, data: Path, features: Path, alignments: Path, out: Path) -> None:
    _train(job, data, features, align.read_hmm(alignments), out, INPUTS)


def train_on_encoder(job: Job, data: Path, features: Path, out: Path) -> None:
    """For a recipe that computes no GOP, and whose `out` has the flat start already."""
    _train(job, data, features, align.read_hmm(out), out, INPUTS[:1])


def _train(job: Job, data: Path, features: Path, hmm: GaussianStates, out: Path, inputs: Sequence[str]) -> None:
    write_arrays(out / align.MODEL, hmm.arrays)  # so that this folder is the whole acoustic model
    if native := start.part(data, NATIVE):
        write_arrays(out / "encoder" / _NATIVE_FILE, native)
    borrowed = list(takewhile(len, (start.part(data, f"acoustic.{number}") for number in count())))
    corpus = _Corpus(job.settings, data, features, hmm, native)
    networks = [(name, fold) for name in inputs for fold in range(_settings(job.settings, name).folds)]
    for name, fold in job.share(networks):
        settings, is_borrowed = _settings(job.settings, name), name == "encoder" and bool(borrowed)
        folds = {} if is_borrowed else folds_by_speaker(map(utterance_of, corpus.train), settings.folds, seed=0)
        write_text(out / name / "folds.json", json.dumps(folds, indent=1))
        if is_borrowed:
            for number, weights in enumerate(borrowed):
                write_arrays(_path(out, name, number), weights)
        elif not _path(out, name, fold).exists():
            own = [cut for cut in corpus.train if folds.get(cut.supervisions[0].speaker) != fold]
            network = train_network(
                f"{name}-{fold + 1}",
                settings,
                len(corpus.language.phones) * STATES_PER_PHONE,
                corpus.examples(own, settings, out / SCRATCH / f"train{job.number}.f16"),
                corpus.examples(corpus.dev, settings, out / SCRATCH / f"dev{job.number}.f16"),
                out / SCRATCH,
                seed=fold,
            )
            write_arrays(_path(out, name, fold), halved(arrays_of(network)))


class _Corpus:
    """Train and dev, each recording aligned once however many folds it is in."""

    def __init__(
        self, settings: Settings, data: Path, features: Path, hmm: GaussianStates, native: dict[str, np.ndarray]
    ) -> None:
        self.settings, self.language, self._hmm = settings, Language(data), hmm
        self._native = PosteriorNetwork.restore(settings.posteriors.encoder, tensors_of(native)) if native else None
        self.train, self.dev = (self._worth_learning(store.iter_cuts(features, split)) for split in SPLITS[:2])
        self._aligned: dict[str, tuple[Aligner, Alignment, np.ndarray]] = {}

    def examples(self, cuts: Sequence[MonoCut], settings: NetworkSettings, file: Path) -> Examples:
        """The encoder's frames are joined in `file`, and read from there."""
        encoder = store.load_joined(cuts, "encoder", file) if settings.encoder_offsets else np.zeros((0, 0), np.float16)
        return Examples([self._example(cut, settings) for cut in cuts], encoder)

    def _example(self, cut: MonoCut, settings: NetworkSettings) -> Example:
        utterance = utterance_of(cut)
        if cut.id not in self._aligned:
            features, aligner = store.load_all(cut), Aligner(self.language.variants(utterance), self.language.phones)
            scores = self._hmm.scores(align.frames_of(features, self.settings))
            if self._native:
                scores += self._native.compute_posteriors(features.fbank, features.encoder).log_likelihoods
            self._aligned[cut.id] = aligner, *aligner(scores)
        aligner, alignment, states = self._aligned[cut.id]
        marks = Scores.of_panel(utterance, len(alignment.symbols)).phone[:, 0]
        accepted = ~(marks < settings.least_accepted_score - 1e-3) if utterance.phones else None
        is_vouched_for = utterance.native or not np.isnan(marks).all()
        return Example(store.load(cut, "fbank"), aligner, alignment, states, accepted, is_vouched_for)

    def _worth_learning(self, cuts: Iterable[MonoCut]) -> list[MonoCut]:
        """Spliced recordings are not of their text. Beside a native network, these need few natives."""
        every = _NATIVES_EVERY if self._native else 1
        numbered = ((number, cut, utterance_of(cut)) for number, cut in enumerate(cuts))
        return [cut for number, cut, u in numbered if not u.has_splices and (not u.native or number % every == 0)]


class Networks:
    """One input's networks, read back and exported."""

    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        paths = takewhile(Path.exists, (_path(folder, name, fold) for fold in count()))
        weights = list(map(read_arrays, paths))
        graph = acoustic_graph(PosteriorNetwork.restore(_settings(settings, name), tensors_of(weights[0])))
        self._by_fold = [AcousticModel(graph, own) for own in weights]
        self.all = self._by_fold[: _settings(settings, name).kept or None]
        self._folds: dict[str, int] = json.loads(read_text(folder / name / "folds.json"))
        native = folder / name / _NATIVE_FILE
        self.native = AcousticModel(graph, read_arrays(native)) if native.exists() else None

    def holds_out(self, speaker: str) -> bool:
        return speaker in self._folds

    def held_out_for(self, speaker: str) -> list[AcousticModel]:
        """The networks that never heard this speaker, whose posteriors are therefore like a new user's."""
        return [self._by_fold[self._folds[speaker]]] if speaker in self._folds else self.all


def _settings(settings: Settings, name: str) -> NetworkSettings:
    return getattr(settings.posteriors, name)


def _path(folder: Path, name: str, fold: int) -> Path:
    return folder / name / f"network{fold + 1}.safetensors"
