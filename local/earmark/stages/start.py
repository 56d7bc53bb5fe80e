"""Starting from a trained model. Stage 2 copies it beside the manifests, and later stages take their parts from it."""

import json
import shutil
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from earmark.console import log
from earmark.errors import InputError
from earmark.features.encoder import Encoder
from earmark.features.settings import EncoderSettings
from earmark.io.arrays import read_arrays, under
from earmark.io.files import read_text
from earmark.scoring.model import ADAPTER, CONFIG, DEFAULT_MODEL, WEIGHTS, Model, ModelConfig
from earmark.stages.digests import digest_of, file_digest
from earmark.stages.record import LOGS, RECORD
from earmark.stages.settings import Settings
from earmark.training.settings import NetworkSettings

_FOLDER, ENCODER_GRAPH = "start", "encoder.onnx"


def choose(settings: Settings, phones: Iterable[str], rated_hours: float, out: Path) -> Model | None:
    """`rated_hours` are those of the training speakers."""
    name = settings.start.model
    if not name or (name == "auto" and rated_hours >= settings.start.small_hours):
        return None
    folder = DEFAULT_MODEL if name in ("auto", "default") else Path(name)
    model = Model.load(folder)
    if unknown := sorted(phone for phone in phones if phone not in model.phones):
        obstacle = f"it has no phone '{unknown[0]}'"
    elif section := _differing_section(settings, model.config):
        obstacle = f"it was made with other [{section}] settings"
    else:
        log(f"Starting from the {'default model' if folder == DEFAULT_MODEL else f'model in {folder}'}.")
        model.save(out / _FOLDER)
        return model
    if name != "auto":
        raise InputError(f'start.model: {folder} cannot be used, because {obstacle}. Match it, or set model = "".')
    log(f"Training from nothing. The default model cannot be used, because {obstacle}.")
    return None


def load(data: Path) -> Model | None:
    return Model.load(data / _FOLDER) if (data / _FOLDER).exists() else None


# Stages 3 to 5 read their own parts and not the whole `Model`, or any change in the scorer's code would redo them.


def part(data: Path, name: str) -> dict[str, np.ndarray]:
    """Weights such as "hmm" or "acoustic.0", or none if there is no starting model."""
    return under(name, read_arrays(data / _FOLDER / WEIGHTS)) if (data / _FOLDER).exists() else {}


def borrow(adapted: Path, data: Path) -> None:
    """An adapted encoder has only the parts that stages 3 to 5 read."""
    shutil.copytree(adapted, data / _FOLDER, ignore=shutil.ignore_patterns(RECORD, LOGS), dirs_exist_ok=True)


def encoder(data: Path) -> Encoder | None:
    if not (graph := data / _FOLDER / ENCODER_GRAPH).exists():
        return None
    return Encoder(msgspec.convert(_config(data)["encoder"], EncoderSettings), graph.read_bytes(), adapter(data))


def adapter(data: Path) -> Path | None:
    return path if (path := data / _FOLDER / ADAPTER).exists() else None


def encoder_signature(data: Path) -> str:
    return _config(data)["encoder_signature"]


def encoder_digest(data: Path) -> str:
    """Of all that the starting model lends to the features, or empty if there is none."""
    if not (data / _FOLDER).exists():
        return ""
    files = [file_digest(path) for name in (ENCODER_GRAPH, ADAPTER) if (path := data / _FOLDER / name).exists()]
    projection = sorted((name, array.tobytes()) for name, array in part(data, "projection").items())
    return digest_of([encoder_signature(data), files, projection])


def _config(data: Path) -> dict[str, Any]:
    return json.loads(read_text(data / _FOLDER / CONFIG))


def _differing_section(settings: Settings, config: ModelConfig) -> str | None:
    """Only shapes have to agree. How the model was trained, and how its encoder saves time, are its own affair."""
    shapes = {
        "encoder": (settings.encoder, config.encoder, ("name", "layers", "components")),
        "align": (settings.align, config.align, ("encoder_components",)),
        "posteriors.encoder": (
            settings.posteriors.encoder,
            msgspec.convert(config.acoustic, NetworkSettings),
            ("fbank_context", "encoder_offsets", "hidden", "prior_weight"),
        ),
    }
    differing = (
        name for name, (ours, theirs, own) in shapes.items() if attrgetter(*own)(ours) != attrgetter(*own)(theirs)
    )
    return next(differing, None)
