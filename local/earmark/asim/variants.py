"""The named models. Each is a few changes to the [asim] settings, and a config can add more under [variants.NAME].

`base` names a variant to start from. A list in place of a value is a sweep, and makes one model for each.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Any

from earmark.asim.settings import AsimSettings, ModelSettings
from earmark.config import changed
from earmark.errors import InputError

SCORER = "scorer"
MAX_RUNS = 1000
VARIANTS: dict[str, dict[str, Any]] = {
    "asim-e1": {"bias": "heads", "output": "E1"},
    "asim-e2": {"bias": "heads", "output": "E2"},
    "asim-e3": {"bias": "heads"},
    "asim-e3-age": {"base": "asim-e3", "factors": ["age"]},
    "asim-e3-gender": {"base": "asim-e3", "factors": ["gender"]},
    "asim-e3-age-gender": {"base": "asim-e3", "factors": ["age", "gender"]},
    "base-s": {"bias": "none"},
    "base-m": {"bias": "tag"},
    "dasim": {"bias": "dual"},
    "asim1": {"bias": "encoding"},
    "asim2": {"bias": "encoding+logits"},
    "asim2n": {"base": "asim2", "logit_norm": "layer"},
    "asim2rn": {"base": "asim2", "logit_norm": "relu+layer"},
    "asim3": {"bias": "logits"},
    "asim3n": {"base": "asim3", "logit_norm": "layer"},
    "asim3rn": {"base": "asim3", "logit_norm": "relu+layer"},
    "asim3n-max": {"base": "asim3n", "cosine": "max", "alpha": 0.1},
    "asim3n-abs": {"base": "asim3n", "cosine": "abs", "alpha": 0.1},
    "iasim": {"base": "asim3n", "beta": 1e-5},
    "iasim-strong": {"base": "iasim", "beta": 1e-2},
    "iasimc": {"base": "iasim", "cosine": "abs", "alpha": 1e-3},
    "iasimsp": {"base": "iasim", "factors": ["age", "gender"], "factors_into": "bias"},
    "asim3n-centred": {"base": "asim3n", "centred": True},
    "asim3n-encoder": {"base": "asim3n", "features": "encoder", "feature_dropout": 0.5},
    # Why ASIM trails GOP on segments.
    "asim3n-full": {  # Table 5.5's size, trained until dev stops it
        "base": "asim3n",
        "lstm_layers": 6,
        "lstm_size": 64,
        "ffn_layers": 6,
        "ffn_size": 1024,
        "club_layers": 5,
        "club_size": 512,
        "absent_weight": 1.0,
        "window_share": 1.0,
        "epochs": 100,
        "patience": 6,
        "batch_size": 256,
        "learning_rate": 1e-4,
        "weight_decay": 0.0,
        "decay": False,
    },
    "asim3n-worst": {"base": "asim3n", "pooling": "worst"},
    "asim3n-pooled": {"base": "asim3n", "pooling": "overlapping"},
    "asim3n-edges": {"base": "asim3n-pooled", "edge_weight": 0.25},
    "asim3n-rare": {"base": "asim3n-pooled", "error_weight": 3.0},
    "asim3n-pooled-encoder": {
        "base": "asim3n-pooled",
        "features": "encoder",
        "feature_dropout": 0.7,
        "absent_weight": 0.1,
        "weight_decay": 0.3,
        "epochs": 12,
        "members": 3,
    },
    # More speech, and the thesis's future work (7.2).
    "asim3n-native": {"base": "asim3n-pooled", "pretraining_epochs": 6},
    "asim3n-half": {"base": "asim3n-pooled", "hidden_share": 0.5},
    "asim3n-half-taught": {"base": "asim3n-half", "self_training": 0.85},
    "asim3n-adversarial": {"base": "asim3n-pooled", "gamma": 0.1},
    "asim3n-cmvn": {"base": "asim3n-pooled", "cmvn": True},
    "asim3n-invariant": {"base": "asim3n-adversarial", "cmvn": True},
    "asim3n-speaker": {"base": "asim3n-pooled", "speaker_embedding": 16, "factors_into": "bias"},
}
_NAME = re.compile(r"(?!gop|most-frequent|stratified|assessor|experts)[a-z0-9][a-z0-9.-]*")


@dataclass(frozen=True)
class Run:
    """One training: a job of stage 7, and a folder under exp/models."""

    folder: str
    model: str  # its seeds share this name
    asim: AsimSettings | None  # None for the scorer
    seed: int = 1  # which of its model's trainings it is

    @property
    def is_pretrained(self) -> bool:
        return bool(self.asim and self.asim.pretraining_epochs)


def runs(settings: ModelSettings) -> list[Run]:
    """Every configured training. It refuses any mistake, so call it before the costly stages too."""
    for name in settings.variants:
        sweep(name, settings)
    found = [Run(SCORER, SCORER, None) for name in settings.train.models if name == SCORER]
    for name in filter(SCORER.__ne__, settings.train.models):
        for model, own in sweep(name, settings).items():
            for number in range(own.seeds):
                folder = f"{model}-seed{number + 1}" if number else model  # so that more seeds retrain nothing
                found.append(Run(folder, model, changed(own, {"seed": own.seed + number, "seeds": 1}), number + 1))
    if repeated := [folder for folder, count in Counter(run.folder for run in found).items() if count > 1]:
        raise InputError(f"train.models names a model twice ({repeated[0]}). Name each once.")
    if not settings.native.corpus and (pretrained := [run.model for run in found if run.is_pretrained]):
        raise InputError(f"{pretrained[0]} is pre-trained on native speech. Name some as corpus, under [native].")
    return found


def sweep(name: str, settings: ModelSettings) -> dict[str, AsimSettings]:
    """The models that a name stands for: itself, or NAME-beta0.001 and so on."""
    changes = _changes(name, settings, ())
    if not _NAME.fullmatch(name) or name == SCORER:
        raise InputError(f"variants.{name}: use lower-case letters, digits, dots and dashes, and no baseline's name.")
    swept = {key: values for key, values in changes.items() if _is_sweep(key, values)}
    models = {}
    for values in product(*swept.values()):
        chosen = dict(zip(swept, values, strict=True))
        suffix = "".join(f"-{key}{_spelt(value)}" for key, value in chosen.items()).replace("_", "-")
        models[name + suffix] = changed(settings.asim, changes | chosen, f"variants.{name}.")
        if len(models) > MAX_RUNS:
            raise InputError(f"variants.{name} sweeps more than {MAX_RUNS} models. Shorten its lists.")
    return models


def _changes(name: str, settings: ModelSettings, derived: tuple[str, ...]) -> dict[str, Any]:
    """A config's changes to a built-in variant are its own: the built-in ones that start from it do not get them."""
    known = {**VARIANTS, **settings.variants}
    if name not in known:
        where = f"variants.{derived[-1]}.base" if derived else "train.models"
        raise InputError(f"{where}: '{name}' is not a model. The valid names are {SCORER}, {', '.join(known)}.")
    if name in derived:
        raise InputError(f"variants.{name}.base leads back to itself. Name another variant.")
    built_in, own = dict(VARIANTS.get(name, {})), dict(settings.variants.get(name, {}))
    if "base" in built_in:
        built_in = _changes(built_in.pop("base"), ModelSettings(), ()) | built_in
    inherited = _changes(str(own.pop("base")), settings, (*derived, name)) if "base" in own else {}
    return built_in | inherited | own


def _is_sweep(key: str, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and (key != "factors" or isinstance(value[0], list))


def _spelt(value: Any) -> str:
    words = value if isinstance(value, list) else [value]
    text = ".".join(f"{word:g}" if isinstance(word, float) else str(word) for word in words) or "none"
    return re.sub(r"[^\w.-]", "-", text.lower() if text[0].isdigit() else f"-{text.lower()}")
