"""A trained ASIM variant, and its folder: config.json and model.safetensors."""

from pathlib import Path

import msgspec
import numpy as np

from earmark.asim.detector import Detector
from earmark.asim.factors import Class, one_hot
from earmark.asim.segments import Segments
from earmark.asim.settings import AsimSettings
from earmark.asim.speaker_embedding import SpeakerEmbedding
from earmark.cuts import store
from earmark.evaluation.labelled import Labelled
from earmark.features.frames import ENCODER_STRIDE
from earmark.io.arrays import prefixed, under
from earmark.io.files import read_text, write_text
from earmark.training.hardware import device
from earmark.training.tensors import read_tensors, write_tensors

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"
STRIDES = {"plp": 1, "encoder": ENCODER_STRIDE}  # frames to a row, of each stream that an ASIM can read


class AsimConfig(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    settings: AsimSettings
    phones: list[str]
    references: list[list[str]]  # those that each network learnt
    classes: list[Class] = []  # of the speaker factors
    embedding: SpeakerEmbedding | None = None

    @classmethod
    def read(cls, folder: Path) -> AsimConfig:
        return msgspec.json.decode(read_text(folder / CONFIG), type=cls)

    def detector(self, segments: Segments) -> Detector:
        """An untrained one. Each of a model's networks learns as many references as the others."""
        sizes = segments.features.shape[1], len(self.phones), len(self.references[0]), segments.factors.shape[1]
        return Detector(self.settings, *sizes, segments.stride, int(segments.speakers.max()) + 1)

    def segments(self, part: Labelled) -> Segments:
        stream, factors = self.settings.features, one_hot(part.utterances, self.settings.factors, self.classes)
        return Segments.of(
            store.load_joined(part.cuts, stream),
            STRIDES[stream],
            self.settings.cmvn,
            part.frames,
            part.alignments,
            factors=np.hstack([factors, self.embedding(part.cuts, stream)]) if self.embedding else factors,
            speakers=part.speakers("sentence"),
            phones=part.phones - 1,
            errors=part.phone_errors,
        )


def save(folder: Path, config: AsimConfig, detectors: list[Detector]) -> None:
    networks = (prefixed(f"network{k}", detector.network.state_dict()) for k, detector in enumerate(detectors, 1))
    write_tensors(folder / WEIGHTS, {name: weights for network in networks for name, weights in network.items()})
    write_text(folder / CONFIG, msgspec.json.format(msgspec.json.encode(config)).decode())


def load(folder: Path, part: Labelled) -> tuple[Detector, Segments]:
    """A trained variant's first network, and `part` as it reads it."""
    config = AsimConfig.read(folder)
    detector = config.detector(segments := config.segments(part))
    detector.network.load_state_dict(under("network1", read_tensors(folder / WEIGHTS)))
    return detector.eval().to(device()), segments


def parameters(folder: Path) -> int:
    return sum(weights.numel() for name, weights in read_tensors(folder / WEIGHTS).items() if name.count(".") > 1)
