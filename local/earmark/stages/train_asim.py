"""Stage 7 for an ASIM variant: train on windows, then predict every reference."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor

from earmark.asim.detector import MEASURES, Detector
from earmark.asim.factors import Class, classes_of, one_hot
from earmark.asim.segments import Segments
from earmark.asim.settings import AsimSettings
from earmark.corpus.phones import PhoneSet
from earmark.cuts import store
from earmark.cuts.aligned import PHONES
from earmark.errors import DivergedError
from earmark.evaluation.labelled import Labelled, read_labelled, reported_splits
from earmark.evaluation.predictions import Predictions, write_history, write_logits, write_predictions
from earmark.evaluation.settings import LabelSettings
from earmark.evaluation.windows import Windows
from earmark.features.frames import ENCODER_STRIDE
from earmark.io.arrays import prefixed, under
from earmark.io.files import read_text, write_text
from earmark.stages.record import SCRATCH
from earmark.training.hardware import device
from earmark.training.tensors import read_tensors, write_tensors

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"
_PROBED_WINDOWS = 3000  # of each split, whose logits are kept


class AsimConfig(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    settings: AsimSettings
    phones: list[str]
    references: list[list[str]]  # those that each network learnt
    classes: list[Class] = []  # of the speaker factors

    @classmethod
    def read(cls, folder: Path) -> "AsimConfig":
        return msgspec.json.decode(read_text(folder / CONFIG), type=cls)

    def detector(self, segments: Segments, network: int) -> Detector:
        sizes = segments.features.shape[1], len(self.phones), len(self.references[network]), len(self.classes)
        return Detector(self.settings, *sizes, segments.stride)

    def segments(self, part: Labelled) -> Segments:
        stream = self.settings.features
        stride = ENCODER_STRIDE if stream == "encoder" else 1
        first_rows = np.cumsum([0, *(-(-frames // stride) for frames in part.frames[:-1])])
        return Segments(
            features=store.load_joined(part.cuts, stream),
            rows=np.concatenate(
                [first + np.arange(n) // stride for first, n in zip(first_rows, part.frames, strict=True)]
            ),
            stride=stride,
            factors=one_hot(part.utterances, self.settings.factors, self.classes),
            phones=part.phones - 1,
            errors=part.phone_errors,
            windows=part.windows,
            centred=Windows.centred(part.alignments, part.frames),
        )


def train(name: str, settings: AsimSettings, labels: LabelSettings, data: Path, gop: Path, out: Path) -> None:
    labelled = read_labelled(data, gop, labels)
    references, assessors = labelled["train"].references, labelled["train"].assessors
    # A model of bias learns the assessors, and nothing consolidated.
    learnt = references if settings.bias in ("none", "heads") else assessors
    config = AsimConfig(
        settings=settings,
        phones=PhoneSet.read(data / PHONES).names[1:],
        references=[[reference] for reference in learnt] if settings.bias == "none" else [learnt],
        classes=classes_of(labelled["train"].utterances, settings.factors),
    )
    segments = {split: config.segments(part) for split, part in labelled.items()}

    weights: dict[str, Tensor] = {}
    histories, detectors = {}, []
    for number, names in enumerate(config.references):
        columns, key = list(map(references.index, names)), f"network{number + 1}"
        learning, dev = (replace(part, errors=part.errors[:, columns]) for part in (segments["train"], segments["dev"]))
        if not (len(learning.rated_windows()) and len(dev.rated_windows())):
            raise DivergedError(f"{name} has no rated phones to learn from in train or in dev. Add phone ratings.")
        detectors.append(config.detector(learning, number))
        histories[key] = detectors[-1].fit(name, learning, dev, out / SCRATCH / f"{key}.safetensors")
        weights |= prefixed(key, detectors[-1].network.state_dict())

    splits = reported_splits(labels)
    write_predictions(out, {split: _predict(detectors, segments[split], len(assessors)) for split in splits})
    if settings.has_bias_network:
        write_logits(out, {split: _probe(detectors[0], segments[split]) for split in splits})
    write_history(out, histories, MEASURES if settings.has_bias_network else ())
    write_tensors(out / WEIGHTS, weights)
    write_text(out / CONFIG, msgspec.json.format(msgspec.json.encode(config)).decode())


def load(folder: Path, part: Labelled) -> tuple[Detector, Segments]:
    """A trained variant's first network, and `part` as it reads it."""
    config = AsimConfig.read(folder)
    detector = config.detector(segments := config.segments(part), 0)
    detector.network.load_state_dict(under("network1", read_tensors(folder / WEIGHTS)))
    return detector.eval().to(device()), segments


def parameters(folder: Path) -> int:
    return sum(weights.numel() for name, weights in read_tensors(folder / WEIGHTS).items() if name.count(".") > 1)


def _predict(detectors: list[Detector], segments: Segments, assessors: int) -> Predictions:
    segment, phone = map(np.hstack, zip(*(detector.predict(segments) for detector in detectors), strict=True))
    predictions = {"segment": segment, "phone": phone}
    if detectors[0].settings.has_bias_network:
        predictions = {level: columns[:, :-1] for level, columns in predictions.items()}
        predictions |= {"independent_segment": segment[:, -1:], "independent_phone": phone[:, -1:]}
    return predictions | {"phone_quality": -phone[:, :assessors].mean(axis=1)}


def _probe(detector: Detector, segments: Segments) -> dict[str, Tensor]:
    """Every model is probed on the same windows, so their measures can be compared in pairs."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(segments.windows))[:_PROBED_WINDOWS])
    return detector.probe(segments, segments.windows[chosen]) | {"windows": torch.from_numpy(chosen)}
