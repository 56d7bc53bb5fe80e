"""The named models. Each is a few changes to the [asim] settings, and a config can add more under [variants.NAME]."""

import re
from typing import Any

from earmark.errors import InputError
from earmark.settings import AsimSettings, Settings, changed

SCORER = "scorer"
VARIANTS: dict[str, dict[str, Any]] = {
    "asim-e1": {"bias": "heads", "output": "E1"},
    "asim-e2": {"bias": "heads", "output": "E2"},
    "asim-e3": {"bias": "heads"},
    "base-s": {"bias": "none"},
    "base-m": {"bias": "tag"},
    "dasim": {"bias": "dual"},
    "asim1": {"bias": "encoding"},
    "asim2": {"bias": "encoding+logits"},
    "asim2n": {"bias": "encoding+logits", "logit_norm": "layer"},
    "asim2rn": {"bias": "encoding+logits", "logit_norm": "relu+layer"},
    "asim3": {"bias": "logits"},
    "asim3n": {"bias": "logits", "logit_norm": "layer"},
    "asim3rn": {"bias": "logits", "logit_norm": "relu+layer"},
}
_NAME = re.compile(r"(?!gop|most-frequent|stratified|assessor|experts)[a-z0-9][a-z0-9.-]*")


def variant(name: str, settings: Settings) -> AsimSettings:
    known = [*VARIANTS, *settings.variants.keys() - VARIANTS.keys()]
    if name not in known:
        raise InputError(f"train.models: '{name}' is not a model. The valid names are {SCORER}, {', '.join(known)}.")
    if not _NAME.fullmatch(name):
        raise InputError(f"variants.{name}: use lower-case letters, digits, dots and dashes, and no baseline's name.")
    return changed(settings.asim, VARIANTS.get(name, {}) | settings.variants.get(name, {}), f"variants.{name}.")


def check_models(settings: Settings) -> None:
    """Fail now, rather than after the stages before training."""
    for name in [*settings.train.models, *settings.variants]:
        if name != SCORER or name in settings.variants:
            variant(name, settings)
    if len(set(settings.train.models)) < len(settings.train.models):
        raise InputError("train.models names a model twice. Name each once.")
