"""Starting from a trained model. Stage 2 copies it beside the manifests, and later stages take their parts from it."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from earmark.console import log
from earmark.errors import InputError
from earmark.scoring.model import DEFAULT_MODEL, Model, ModelConfig
from earmark.stages.settings import Settings
from earmark.training.settings import NetworkSettings

_FOLDER = "start"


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


def _differing_section(settings: Settings, config: ModelConfig) -> str | None:
    pairs = {
        "encoder": (settings.encoder, config.encoder),
        "align": (settings.align.encoder_components, config.align.encoder_components),
        "posteriors.encoder": (settings.posteriors.encoder, msgspec.convert(config.acoustic, NetworkSettings)),
    }
    return next((section for section, (ours, theirs) in pairs.items() if ours != theirs), None)
