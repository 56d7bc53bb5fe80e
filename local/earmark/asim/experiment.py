"""One of the thesis's experiments: a variant learns from train's windows, and then predicts every reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from earmark.asim.detector import MEASURES, Detector
from earmark.asim.factors import classes_of
from earmark.asim.model import AsimConfig, save
from earmark.asim.segments import Segments
from earmark.asim.settings import AsimSettings
from earmark.corpus.phones import PhoneSet
from earmark.corpus.utterance import Split
from earmark.errors import DivergedError
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.predictions import Predictions, write_history, write_logits, write_predictions

_PROBED_WINDOWS = 3000  # of each split, whose logits are kept


def run_experiment(
    name: str,
    settings: AsimSettings,
    phones: PhoneSet,
    labelled: Mapping[Split, Labelled],
    splits: Sequence[Split],
    checkpoints: Path,
    out: Path,
) -> None:
    """`splits` are those to predict."""
    references, assessors = labelled["train"].references, labelled["train"].assessors
    # A model of bias learns the assessors, and nothing consolidated.
    learnt = references if settings.bias in ("none", "heads") else assessors
    config = AsimConfig(
        settings=settings,
        phones=phones.names[1:],
        references=[[reference] for reference in learnt] if settings.bias == "none" else [learnt],
        classes=classes_of(labelled["train"].utterances, settings.factors),
    )
    segments = {split: config.segments(part) for split, part in labelled.items()}

    histories, detectors = {}, []
    for number, names in enumerate(config.references):
        columns, key = list(map(references.index, names)), f"network{number + 1}"
        learning, dev = (replace(part, errors=part.errors[:, columns]) for part in (segments["train"], segments["dev"]))
        if not (len(learning.rated_windows()) and len(dev.rated_windows())):
            raise DivergedError(f"{name} has no rated phones to learn from in train or in dev. Add phone ratings.")
        detectors.append(config.detector(learning, number))
        histories[key] = detectors[-1].fit(name, learning, dev, checkpoints / f"{key}.safetensors")

    write_predictions(out, {split: _predict(detectors, segments[split], len(assessors)) for split in splits})
    if settings.has_bias_network:
        write_logits(out, {split: _probe(detectors[0], segments[split]) for split in splits})
    write_history(out, histories, MEASURES if settings.has_bias_network else ())
    save(out, config, detectors)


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
