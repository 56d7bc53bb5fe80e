"""The network that hears word stress: an optional part of a model's folder, in files of its own."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.corpus.stress import syllables_of
from earmark.errors import InputError
from earmark.io.arrays import halved, read_arrays, write_arrays
from earmark.io.files import write_bytes
from earmark.runtime.network import Network
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.stress_features import StressFeatures, stress_features
from earmark.scoring.verdicts import Strictness, Thresholds

FORMAT_VERSION = 1
CONFIG, WEIGHTS, GRAPH = FILES = "stress.json", "stress.safetensors", "stress.onnx"
_HEARD_THROUGH = ("projection.", "native.", "acoustic.")  # these change with the encoder, and a refit keeps them
_SAMPLED_VALUES = 64


class StressConfig(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    fingerprint: int  # of the model that it was trained for
    # That the stress was on an accepted syllable, in a word of two and in a longer one. Below it, it is misplaced.
    least_probabilities: tuple[float, float]


@dataclass
class StressModel:
    config: StressConfig
    weights: Mapping[str, np.ndarray]
    graph: bytes

    def __post_init__(self) -> None:
        self.weights = halved(self.weights)
        self._network = Network(self.graph, self.weights)

    def thresholds(self, strictness: Strictness) -> list[float]:
        return [Thresholds(least_match=least).at(strictness).least_match for least in self.config.least_probabilities]

    def listen(self, alignment: Alignment, acoustic: AcousticOutput) -> dict[int, np.ndarray]:
        """For each word of several syllables, the probability that each bore the main stress."""
        if not (any(len(syllables_of(said)) > 1 for said in alignment.pronunciations) and acoustic.pitch):
            return {}
        return self.probabilities(*stress_features(alignment, acoustic.fbank, acoustic.encoder, acoustic.pitch))

    def probabilities(self, features: StressFeatures, word: np.ndarray) -> dict[int, np.ndarray]:
        words, firsts = np.unique(word, return_index=True)
        each = np.split(self._network(**features._asdict())[0], firsts[1:])
        return {int(number): np.exp(own - np.logaddexp.reduce(own)) for number, own in zip(words, each, strict=True)}

    def save(self, folder: Path) -> None:
        write_arrays(folder / WEIGHTS, self.weights)
        write_bytes(folder / GRAPH, self.graph)
        write_bytes(folder / CONFIG, msgspec.json.format(msgspec.json.encode(self.config)) + b"\n")

    @classmethod
    def load(cls, folder: Path, model_weights: Mapping[str, np.ndarray]) -> StressModel | None:
        if not any((folder / name).exists() for name in FILES):
            return None
        config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=StressConfig)
        if config.format != FORMAT_VERSION:
            raise InputError(f"{folder / CONFIG}: its format is {config.format}, not {FORMAT_VERSION}. Upgrade.")
        if config.fingerprint != fingerprint(model_weights):
            raise InputError(
                f"{folder / CONFIG}: the stress network was trained for another model. "
                f"Train it again for this one, with 36_stress.sh, or delete {', '.join(FILES)}."
            )
        return cls(config, read_arrays(folder / WEIGHTS), (folder / GRAPH).read_bytes())


def fingerprint(model_weights: Mapping[str, np.ndarray]) -> int:
    """Another encoder's features have the same shape, and would give wrong verdicts in silence."""
    names = sorted(name for name in model_weights if name.startswith(_HEARD_THROUGH))
    return zlib.crc32(b"".join(model_weights[name].flat[:_SAMPLED_VALUES].astype("<f2").tobytes() for name in names))
