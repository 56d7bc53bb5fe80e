"""Stage 5: the DNN-HMMs, one on filter banks and one on the frozen encoder."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from lhotse import MonoCut

from earmark.alignment.aligner import Aligner
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.ratings import Scores
from earmark.corpus.split import folds_by_speaker
from earmark.cuts import store
from earmark.cuts.aligned import Language, utterance_of
from earmark.io.arrays import halved, read_arrays, write_arrays
from earmark.io.files import read_text, write_text
from earmark.scoring.acoustic_models import AcousticModel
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


def train(job: Job, data: Path, features: Path, alignments: Path, out: Path) -> None:
    language, hmm = Language(data), align.read_hmm(alignments)
    train_cuts, dev_cuts = store.read_cuts(features, "train"), store.read_cuts(features, "dev")
    write_arrays(out / align.MODEL, hmm.arrays)  # so that this folder is the whole acoustic model
    classes = len(language.phones) * STATES_PER_PHONE

    def examples_of(cuts: Sequence[MonoCut], settings: NetworkSettings) -> Examples:
        examples = []
        for cut in cuts:
            utterance = utterance_of(cut)
            aligner = Aligner(language.variants(utterance), language.phones)
            alignment, states = aligner(hmm.scores(align.frames_of(store.load_all(cut), job.settings)))
            marks = Scores.of_panel(utterance, len(alignment.symbols)).phone[:, 0]
            accepted = ~(marks < settings.least_accepted_score - 1e-3) if utterance.phones else None
            examples.append(Example(store.load(cut, "fbank"), aligner, alignment, states, accepted))
        encoder = store.load_joined(cuts, "encoder") if settings.encoder_offsets else np.zeros((0, 0), np.float16)
        return Examples(examples, encoder)

    networks = [(name, fold) for name in INPUTS for fold in range(_settings(job.settings, name).folds)]
    for name, fold in job.share(networks):
        if _path(out, name, fold).exists():
            continue
        settings = _settings(job.settings, name)
        borrowed = start.part(data, f"acoustic.{fold}") if name == "encoder" else {}
        folds = {} if borrowed else folds_by_speaker(map(utterance_of, train_cuts), settings.folds, seed=0)
        write_text(out / name / "folds.json", json.dumps(folds, indent=1))
        if borrowed:
            write_arrays(_path(out, name, fold), borrowed)
            continue
        own_cuts = [cut for cut in train_cuts if folds.get(cut.supervisions[0].speaker) != fold]
        data_sets = examples_of(own_cuts, settings), examples_of(dev_cuts, settings)
        network = train_network(f"{name}-{fold + 1}", settings, classes, *data_sets, out / SCRATCH, seed=fold)
        del data_sets  # or two folds' features would be held at once
        write_arrays(_path(out, name, fold), halved(arrays_of(network)))


class Networks:
    """One input's networks, read back and exported."""

    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        own = _settings(settings, name)
        self.weights = [read_arrays(_path(folder, name, fold)) for fold in range(own.folds)]
        self.graph = acoustic_graph(PosteriorNetwork.restore(own, tensors_of(self.weights[0])))
        self.all = [AcousticModel(self.graph, weights) for weights in self.weights]
        self._folds: dict[str, int] = json.loads(read_text(folder / name / "folds.json"))

    def held_out_for(self, speaker: str) -> list[AcousticModel]:
        """The networks that never heard this speaker, whose posteriors are therefore like a new user's."""
        return [self.all[self._folds[speaker]]] if speaker in self._folds else self.all


def _settings(settings: Settings, name: str) -> NetworkSettings:
    return getattr(settings.posteriors, name)


def _path(folder: Path, name: str, fold: int) -> Path:
    return folder / name / f"network{fold + 1}.safetensors"
