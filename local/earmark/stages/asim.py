"""Stage 7 for an ASIM variant: train on PLP windows, then predict every reference."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from torch import Tensor

from earmark.corpus.phones import PhoneSet
from earmark.errors import DivergedError
from earmark.features import store
from earmark.features.spectral import PLP_SIZE
from earmark.files import write_text
from earmark.models.segments import Detector, Segments
from earmark.models.variants import variant
from earmark.models.windows import Windows
from earmark.settings import Settings
from earmark.stages.aligned import PHONES
from earmark.stages.labelled import Labelled, read_labelled, reported_splits
from earmark.stages.predictions import for_every_reference, write_history, write_predictions
from earmark.stages.record import SCRATCH
from earmark.tensors import prefixed, write_tensors

FORMAT_VERSION = 1


def train(name: str, settings: Settings, data: Path, gop: Path, out: Path) -> None:
    own, phones = variant(name, settings), PhoneSet.read(data / PHONES).names[1:]
    labelled = read_labelled(data, gop, settings.labels)
    segments = {split: segments_of(part) for split, part in labelled.items()}
    references, assessors = labelled["train"].references, labelled["train"].assessors
    groups = _references_of_networks(own.bias, len(references), len(assessors))

    weights: dict[str, Tensor] = {}
    histories = {}
    outputs: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {split: [] for split in reported_splits(settings.labels)}
    for number, columns in enumerate(groups, 1):
        parts = {split: replace(part, errors=part.errors[:, columns]) for split, part in segments.items()}
        if not all(len(parts[split].rated_windows()) for split in ("train", "dev")):
            raise DivergedError(f"{name} has no rated phones to learn from in train or in dev. Add phone ratings.")
        detector, key = Detector(own, PLP_SIZE, len(phones), len(columns)), f"network{number}"
        histories[key] = detector.fit(name, parts["train"], parts["dev"], out / SCRATCH / f"{key}.safetensors")
        weights |= prefixed(key, detector.network.state_dict())
        for split in reported_splits(settings.labels):
            outputs[split].append(detector.predict(parts[split]))

    predictions = {}
    for split in reported_splits(settings.labels):
        segment, phone = (np.hstack(level) for level in zip(*outputs[split], strict=True))
        phone_score = -phone[:, : len(assessors)].mean(axis=1)
        if phone.shape[1] < len(references):
            segment, phone = for_every_reference(segment), for_every_reference(phone)
        predictions[split] = {"segment": segment, "phone": phone, "phone_quality": phone_score}
    write_predictions(out, predictions)
    write_history(out, histories)
    write_tensors(out / "model.safetensors", weights)
    learnt = [[references[column] for column in columns] for columns in groups]
    config = {"format": FORMAT_VERSION, "settings": own, "phones": phones, "references": learnt}
    write_text(out / "config.json", msgspec.json.format(msgspec.json.encode(config)).decode())


def _references_of_networks(bias: str, references: int, assessors: int) -> list[list[int]]:
    """A model of bias learns the assessors, and nothing consolidated."""
    if bias == "none":
        return [[column] for column in range(references)]
    return [list(range(references if bias == "heads" else assessors))]


def segments_of(labelled: Labelled) -> Segments:
    frames, centred = store.load_joined(labelled.cuts, "plp"), Windows.centred(labelled.alignments, labelled.frames)
    return Segments(frames, labelled.phones - 1, labelled.phone_errors, labelled.windows, centred)
