"""A trained model, and its folder: config.json, model.safetensors and any lexicon.txt. None can hold code."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from torch import nn

from earmark.alignment.settings import AlignSettings, DecodingPenalties
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.phones import PhoneSet
from earmark.errors import InputError
from earmark.features.projection import Projection
from earmark.features.settings import EncoderSettings
from earmark.io.files import read_text, write_text
from earmark.training.acoustic_network import PosteriorNetwork
from earmark.training.flat_start import GaussianStates
from earmark.training.hardware import device
from earmark.training.phone_classifier import PhoneClassifier
from earmark.training.scorer_network import ScorerNetwork
from earmark.training.settings import NetworkSettings, ScorerSettings
from earmark.training.tensors import prefixed, read_tensors, under, write_tensors

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parents[1] / "data" / "default_model"
DEFAULT_ALIGNER = DEFAULT_MODEL.with_name("default_aligner")
CONFIG, WEIGHTS, LEXICON = "config.json", "model.safetensors", "lexicon.txt"


class Thresholds(msgspec.Struct, kw_only=True):
    """Chosen on speakers whom the acoustic networks had not heard."""

    least_match: float = 0.0  # below either of these, a phone is flagged
    least_score: float = 0.0
    least_fit: float = -1e9  # below this, the recording is not of the text


class ModelConfig(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    phones: list[str]
    assessors: list[str]
    panel: int  # how many of the assessors it was trained on; the rest were fitted afterwards
    rated: list[str]  # such as "phone" and "word total": what its corpus had ratings for
    encoder: EncoderSettings
    encoder_signature: str
    align: AlignSettings
    acoustic: NetworkSettings
    scorer: ScorerSettings
    leniency: DecodingPenalties
    thresholds: Thresholds


@dataclass
class Model:
    config: ModelConfig
    projection: Projection
    hmm: GaussianStates
    acoustic: list[PosteriorNetwork]
    scorers: list[ScorerNetwork]
    matcher: PhoneClassifier
    lexicon: Lexicon | None = None  # its corpus's own

    def __post_init__(self) -> None:
        self.phones = PhoneSet(self.config.phones)

    def save(self, folder: Path) -> None:
        parts: dict[str, nn.Module] = {"projection": self.projection, "hmm": self.hmm, "matcher": self.matcher}
        parts |= {f"acoustic.{index}": network for index, network in enumerate(self.acoustic)}
        parts |= {f"scorer.{index}": network for index, network in enumerate(self.scorers)}
        tensors = {
            key: tensor for name, part in parts.items() for key, tensor in prefixed(name, part.state_dict()).items()
        }
        write_tensors(folder / WEIGHTS, tensors, half=True)
        if self.lexicon:
            self.lexicon.write(folder / LEXICON)
        write_text(folder / CONFIG, msgspec.json.format(msgspec.json.encode(self.config)).decode() + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Model":
        config, tensors = _read_config(folder), read_tensors(folder / WEIGHTS)
        try:
            projection, hmm = Projection(**under("projection", tensors)), GaussianStates(**under("hmm", tensors))
            acoustic = [
                PosteriorNetwork.restore(config.acoustic, under(f"acoustic.{index}", tensors))
                for index in range(config.acoustic.folds)
            ]
            matcher, scorers = PhoneClassifier(len(config.phones), projection.features), []
            matcher.load_state_dict(under("matcher", tensors))
            for index in range(config.scorer.members):
                sizes = len(config.phones), projection.features, len(config.assessors), config.panel
                scorers.append(ScorerNetwork(config.scorer, *sizes).eval().to(device()))
                scorers[-1].load_state_dict(under(f"scorer.{index}", tensors))
        except (KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"{folder}: {WEIGHTS} does not belong with {CONFIG}. Copy both again.") from error
        lexicon = Lexicon.read(folder / LEXICON) if (folder / LEXICON).exists() else None
        return cls(config, projection, hmm, acoustic, scorers, matcher.eval().to(device()), lexicon)


def _read_config(folder: Path) -> ModelConfig:
    advice = "Name a scorer's folder, such as exp/models/scorer in a recipe's work folder."
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder}: no {CONFIG} here. {advice}")
    try:
        fields = msgspec.json.decode(read_text(folder / CONFIG), type=dict)
        if (version := fields.get("format")) != FORMAT_VERSION:
            raise InputError(f"{folder}: its format is {version}, and this earmark reads {FORMAT_VERSION}. Upgrade.")
        return msgspec.convert(fields, ModelConfig)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / CONFIG}: not a scorer's settings ({error}). {advice}") from error
