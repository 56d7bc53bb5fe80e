"""One of the thesis's experiments: a variant learns from train's windows, and then predicts every reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from msgspec import structs
from torch import Tensor

from earmark.asim.detector import MEASURES, Detector
from earmark.asim.factors import classes_of
from earmark.asim.model import AsimConfig, save
from earmark.asim.native import shaped_like
from earmark.asim.pseudo_labels import unrated_utterances, with_pseudo_labels, with_speakers_hidden
from earmark.asim.segments import Segments
from earmark.asim.settings import AsimSettings
from earmark.asim.speaker_embedding import SpeakerEmbedding
from earmark.config import changed
from earmark.corpus.phones import PhoneSet
from earmark.corpus.utterance import Split
from earmark.errors import DivergedError
from earmark.evaluation.labelled import Labelled
from earmark.evaluation.predictions import Predictions, write_history, write_logits, write_predictions
from earmark.training.loop import History

_PROBED_WINDOWS = 3000  # of each split, whose logits are kept
_SEEDS_APART = 1000  # of a model's members, so that none has the seed of another training


def run_experiment(
    name: str,
    settings: AsimSettings,
    phones: PhoneSet,
    labelled: Mapping[Split, Labelled],
    splits: Sequence[Split],
    checkpoints: Path,
    out: Path,
    native: Segments | None = None,
) -> None:
    """`splits` are those to predict, and `native` is speech to pre-train on."""
    references, assessors = labelled["train"].references, labelled["train"].assessors
    # A model of bias learns the assessors, and nothing consolidated.
    learnt = references if settings.bias in ("none", "heads") else assessors
    groups = [[reference] for reference in learnt] if settings.bias == "none" else [learnt]
    config = AsimConfig(
        settings=settings,
        phones=phones.names[1:],
        references=groups * settings.members,
        classes=classes_of(labelled["train"].utterances, settings.factors),
    )
    if settings.speaker_embedding:
        config.embedding = SpeakerEmbedding.fit(labelled["train"].cuts, settings.features, settings.speaker_embedding)
    segments = {split: config.segments(part) for split, part in labelled.items()}

    histories, detectors = dict[str, History](), []
    for number, names in enumerate(config.references):
        columns, key = list(map(references.index, names)), f"network{number + 1}"
        learning, dev = (replace(part, errors=part.errors[:, columns]) for part in (segments["train"], segments["dev"]))
        own = changed(settings, {"seed": settings.seed + number // len(groups) * _SEEDS_APART})
        detector, phases = train_network(
            name, structs.replace(config, settings=own), learning, dev, native, checkpoints / key
        )
        histories |= {key + phase: history for phase, history in phases.items()}
        detectors.append(detector)

    write_predictions(out, {split: predict_together(detectors, segments[split], len(assessors)) for split in splits})
    if settings.has_bias_network:
        write_logits(out, {split: _probe(detectors[0], segments[split]) for split in splits})
    write_history(out, histories, MEASURES if settings.has_bias_network else ())
    save(out, config, detectors)


def train_network(
    name: str, config: AsimConfig, learning: Segments, dev: Segments, native: Segments | None, checkpoints: Path
) -> tuple[Detector, dict[str, History]]:
    """Any pre-training, any teacher, and then the network itself. Each phase has a history, under its suffix."""
    settings, histories, all_rated = config.settings, dict[str, History](), len(learning.rated_windows())
    learning = with_speakers_hidden(learning, settings.hidden_share)
    if not (len(learning.rated_windows()) and len(dev.rated_windows())):
        raise DivergedError(f"{name} has no rated phones to learn from in train or in dev. Add phone ratings.")
    if settings.self_training and not len(unrated_utterances(learning)):
        raise DivergedError(f"{name} has no unrated speech to label. Add some to train, or set hidden_share.")

    def fitted(phase: str, own: AsimSettings, segments: Segments, start: Detector | None) -> Detector:
        detector = structs.replace(config, settings=own).detector(segments)
        if start:
            detector.network.load_state_dict(start.network.state_dict())
        checkpoint = checkpoints / f"training{phase}.safetensors"
        histories[phase] = detector.fit(name + phase, segments, dev, checkpoint, all_rated)
        return detector

    start = None
    if native:  # dev is of learners, so it cannot say when to stop
        plain = changed(settings, {"epochs": settings.pretraining_epochs, "patience": 0, "gamma": 0})
        start = fitted("-native", plain, shaped_like(native, learning), None)
    if settings.self_training:
        learning = with_pseudo_labels(name, learning, fitted("-teacher", settings, learning, start), checkpoints)
    return fitted("", settings, learning, start), histories


def predict_together(detectors: list[Detector], segments: Segments, assessors: int) -> Predictions:
    """`detectors` are a model's networks: those of its first member, then of its second, and so on."""
    settings, answers = detectors[0].settings, zip(*(detector.predict(segments) for detector in detectors), strict=True)
    segment, phone = (np.mean(np.hsplit(np.hstack(level), settings.members), axis=0) for level in answers)
    if settings.pooling == "overlapping":
        segment = segments.windows.worst(phone)
    predictions = {"segment": segment, "phone": phone}
    if settings.has_bias_network:
        predictions = {level: columns[:, :-1] for level, columns in predictions.items()}
        predictions |= {"independent_segment": segment[:, -1:], "independent_phone": phone[:, -1:]}
    return predictions | {"phone_quality": -phone[:, :assessors].mean(axis=1)}


def _probe(detector: Detector, segments: Segments) -> dict[str, Tensor]:
    """Every model is probed on the same windows, so their measures can be compared in pairs."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(segments.windows))[:_PROBED_WINDOWS])
    return detector.probe(segments, segments.windows[chosen]) | {"windows": torch.from_numpy(chosen)}
