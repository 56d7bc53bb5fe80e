"""A few tensors of a pretrained model's safetensors file. Where it is on the hub, only their bytes are fetched."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import ml_dtypes
import numpy as np

from earmark.console import log
from earmark.io.download import WholeFileOnlyError
from earmark.io.hub import fetch_span, locate

CONFIG, WEIGHTS = "config.json", "model.safetensors"
_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_LENGTH_BYTES = 8  # the file opens with the length of its JSON header
_MAX_HEADER_BYTES = 10**8


class Checkpoint:
    """A damaged one raises OSError, KeyError or ValueError."""

    def __init__(self, name: str) -> None:
        self._name, self.folder = name, locate(name, [CONFIG])
        length = int.from_bytes(self._read(range(_LENGTH_BYTES)), "little")
        if length > _MAX_HEADER_BYTES:
            raise ValueError(f"{WEIGHTS} is not a safetensors file")
        self._start = _LENGTH_BYTES + length
        self._entries = json.loads(bytes(self._read(range(_LENGTH_BYTES, self._start))))

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def tensors(self, names: Iterable[str]) -> Iterator[tuple[str, np.ndarray]]:
        spans = {name: range(*(self._start + end for end in self._entries[name]["data_offsets"])) for name in names}
        runs = _joined(spans.values())
        if not self._is_here():
            log(f"Downloading {sum(map(len, runs)) / 1e6:.0f} MB of {self._name}; this happens once.")
        for run in runs:
            data = self._read(run)
            for name, span in spans.items():
                if span.start in run:
                    entry, own = self._entries[name], data[span.start - run.start : span.stop - run.start]
                    yield name, np.frombuffer(own, _TYPES[entry["dtype"]]).reshape(entry["shape"])

    def _is_here(self) -> bool:
        return Path(self._name).is_dir() or (self.folder / WEIGHTS).exists()

    def _read(self, span: range) -> memoryview:
        if not self._is_here():
            try:
                return _mapped(fetch_span(self._name, self.folder.name, WEIGHTS, span), range(len(span)))
            except WholeFileOnlyError:
                locate(self._name, [CONFIG, WEIGHTS])
        return _mapped(self.folder / WEIGHTS, span)


def _mapped(path: Path, span: range) -> memoryview:
    return np.memmap(path, mode="r", offset=span.start, shape=len(span)).data


def _joined(spans: Iterable[range]) -> list[range]:
    runs: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        runs.append(range(runs.pop().start, span.stop) if runs and runs[-1].stop == span.start else span)
    return runs
