"""A trained model, and its folder. Nothing in it can hold code, or name another file to be read.

config.json          settings, feature names and constants, thresholds, and the training speakers
model.safetensors    every weight, as PART.NAME, or PART.INDEX.NAME for the members of an ensemble
*.onnx               a graph for each kind of network, without its weights
adapter.safetensors  if any: changes to the pretrained encoder's weights
lexicon.txt          if any: its corpus's own pronunciations
stress.*             if any: the network that hears word stress
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from earmark.alignment.settings import AlignSettings, DecodingPenalties
from earmark.alignment.topology import STATES_PER_PHONE
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.errors import InputError
from earmark.extras import require
from earmark.features.encoder import Encoder
from earmark.features.extraction import Features
from earmark.features.projection import Projection
from earmark.features.settings import EncoderSettings
from earmark.io.arrays import halved, prefixed, read_arrays, under, write_arrays
from earmark.io.cache import cached
from earmark.io.files import read_text, write_bytes, write_text
from earmark.runtime.graph import checked
from earmark.runtime.network import Network
from earmark.scoring.acoustic_models import AcousticModel, GaussianStates, hmm_features
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.impression import Impression
from earmark.scoring.stress_model import GRAPH as STRESS_GRAPH
from earmark.scoring.stress_model import StressModel
from earmark.scoring.verdicts import Thresholds

FORMAT_VERSION = 2
DEFAULT_MODEL = Path(__file__).parents[1] / "data" / "default_model"
FAST_MODEL = DEFAULT_MODEL.with_name("fast_model")
CONFIG, WEIGHTS, ADAPTER, LEXICON = "config.json", "model.safetensors", "adapter.safetensors", "lexicon.txt"
CLASSIFIER = "matcher"  # the phone classifier's name among the weights
NATIVE = "native"  # and that of the acoustic network that heard no learner, if there is one
IMPRESSION = "impression"
_ADVICE = "Name a scorer's folder, such as exp/models/scorer in a recipe's work folder."


class ModelConfig(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    phones: list[str]
    assessors: list[str]
    panel: int  # how many of the assessors it was trained on; the rest were fitted afterwards
    rated: list[str]  # such as "phone" and "word total": what its corpus had ratings for
    encoder: EncoderSettings
    encoder_signature: str
    align: AlignSettings
    features: FeatureLayout = FeatureLayout()
    acoustic: dict[str, Any]  # how these networks were built and trained; only further training reads them
    scorer: dict[str, Any]
    penalties: DecodingPenalties = msgspec.field(name="leniency")  # as the section of the settings is called
    thresholds: Thresholds
    speakers: list[str] = []  # those that it learnt from, or was tuned on; empty where unknown
    recordings: dict[str, str] = {}  # from a fingerprint of each of their recordings to its speaker


@dataclass
class Model:
    config: ModelConfig
    weights: Mapping[str, np.ndarray]
    graphs: Mapping[str, bytes]  # by file name, without .onnx
    lexicon: Lexicon | None = None
    adapter: Path | None = None
    stress: StressModel | None = None

    def __post_init__(self) -> None:
        self.weights = weights = halved(self.weights)  # so that a model is the same before it is saved as after
        self.phones, graphs = PhoneSet(self.config.phones), self.graphs
        self.projection, self.hmm = Projection(**under("projection", weights)), GaussianStates(**under("hmm", weights))
        self.acoustic = [AcousticModel(graphs["acoustic"], member) for member in self.members("acoustic")]
        self.native = AcousticModel(graphs["acoustic"], own) if (own := under(NATIVE, weights)) else None
        self.scorers = [Network(graphs["scorer"], member) for member in self.members("scorer")]
        self.classifier = Network(graphs["classifier"], under(CLASSIFIER, weights))
        self.impression = Impression(**own) if (own := under(IMPRESSION, weights)) else None

    def members(self, part: str) -> list[dict[str, np.ndarray]]:
        return list(takewhile(len, (under(f"{part}.{index}", self.weights) for index in count())))

    def with_scorers(self, config: ModelConfig, members: Sequence[Mapping[str, np.ndarray]]) -> Model:
        """The scorer's graph suits any number of assessors, so a new panel is only new arrays."""
        return replace(self, config=config, weights={**self.weights, **ensemble("scorer", members)})

    def without(self, part: str) -> Model:
        kept = {name: array for name, array in self.weights.items() if not name.startswith(f"{part}.")}
        return replace(self, weights=kept)

    def load_encoder(self, folder: str | Path | None = None) -> Encoder:
        """`folder` holds the pretrained encoder, in place of the hub."""
        wanted = self.config.encoder
        name = str(folder or wanted.name)
        encoder = Encoder(msgspec.structs.replace(wanted, name=name), self.graphs["encoder"], self.adapter)
        if encoder.signature != self.config.encoder_signature:
            raise InputError(f"{name}: the model learnt from other weights. Use {wanted.name}, as it was then.")
        return encoder

    def acoustic_output(self, duration: float, features: Features, samples: np.ndarray | None = None) -> AcousticOutput:
        frames = hmm_features(features, len(self.config.encoder.layers), self.config.align.encoder_components)
        return AcousticOutput(duration, features, self.hmm.scores(frames), self.acoustic, self.native, samples)

    def save(self, folder: Path) -> None:
        write_arrays(folder / WEIGHTS, self.weights)
        for name, graph in self.graphs.items():
            write_bytes(folder / f"{name}.onnx", graph)
        if self.adapter:
            write_arrays(folder / ADAPTER, read_arrays(self.adapter))
        if self.lexicon:
            self.lexicon.write(folder / LEXICON)
        if self.stress:
            self.stress.save(folder)
        write_text(folder / CONFIG, msgspec.json.format(msgspec.json.encode(self.config)).decode() + "\n")

    @classmethod
    def load(cls, folder: Path, with_stress: bool = True) -> Model:
        config, weights = read_config(folder), read_arrays(folder / WEIGHTS)
        with _blaming(folder):
            _check_sizes(config, weights)
            graphs = _migrated_graphs(folder, config, weights) if config.format == 1 else folder
            paths = (path for path in (graphs / "encoder.onnx", *graphs.glob("*.onnx")) if path.name != STRESS_GRAPH)
            return cls(
                msgspec.structs.replace(config, format=FORMAT_VERSION),
                weights,
                {path.stem: checked(path.read_bytes()) for path in paths},
                Lexicon.read(folder / LEXICON) if (folder / LEXICON).exists() else None,
                folder / ADAPTER if (folder / ADAPTER).exists() else None,
                StressModel.load(folder, weights) if with_stress else None,
            )


def ensemble(part: str, members: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The members' weights, as a model names them."""
    named = (prefixed(f"{part}.{index}", member) for index, member in enumerate(members))
    return {name: array for member in named for name, array in member.items()}


def read_config(folder: Path) -> ModelConfig:
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder}: no {CONFIG} here. {_ADVICE}")
    try:
        fields = msgspec.json.decode(read_text(folder / CONFIG), type=dict)
        if (version := fields.get("format")) not in (1, FORMAT_VERSION):
            raise InputError(f"{folder}: its format is {version}, and this earmark reads {FORMAT_VERSION}. Upgrade.")
        return msgspec.convert(fields, ModelConfig)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / CONFIG}: not a scorer's settings ({error}). {_ADVICE}") from error


def _migrated_graphs(folder: Path, config: ModelConfig, weights: Mapping[str, np.ndarray]) -> Path:
    """Format 1 had no graphs. They are exported into the cache, and the user's folder stays as it is."""

    def export(out: Path) -> None:
        require("train", f"{folder}: opening a model of format 1 for the first time")
        from earmark.training.bundle import format_1_graphs

        for name, graph in format_1_graphs(config, weights).items():
            write_bytes(out / f"{name}.onnx", graph)

    shapes = sorted((name, array.shape) for name, array in weights.items())
    return cached("models", [str(FORMAT_VERSION), msgspec.json.encode(config), repr(shapes)], export)


def _check_sizes(config: ModelConfig, weights: Mapping[str, np.ndarray]) -> None:
    panel, added = (weights[f"scorer.0.phone.{name}"].shape[-1] for name in ("bias", "added"))
    if (panel, panel + added) != (config.panel, len(config.assessors)):
        raise ValueError("the assessors differ")
    if len(weights["hmm.biases"]) != STATES_PER_PHONE * len(config.phones):
        raise ValueError("the phones differ")


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{folder}: a file is missing, or does not belong with {CONFIG} ({error}). Copy the whole folder again."
        ) from error
