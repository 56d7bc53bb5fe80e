"""Features on disk: lhotse CutSets whose arrays are plain .npy files beside the manifest.

`cut.load_features()` gives PLP, `cut.load_fbank()` the filter banks, and `cut.load_encoder()` the encoder's frames.
"""

import io
import os
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path

import numpy as np
from lhotse import CutSet, Features, MonoCut, Recording
from lhotse.array import Array, TemporalArray

from earmark.corpus.utterance import Split, Utterance
from earmark.cuts.manifests import supervision_of
from earmark.features import extraction
from earmark.features.frames import ENCODER_STRIDE, FRAME_SECONDS
from earmark.io.files import atomic, read_text, write_bytes, write_text

STREAMS = extraction.Features._fields
_ARRAYS = "arrays"
_ARRAYS_LINK = "arrays_path.txt"  # relative, so that a work folder can be moved; lhotse's own paths are absolute


def array_paths(folder: Path, digest: str) -> list[Path]:
    """One for each stream of the audio that has this digest."""
    return [folder / _ARRAYS / digest[:2] / f"{digest}-{stream}.npy" for stream in STREAMS]


def keep_arrays(folder: Path, digests: Set[str]) -> None:
    """Delete those of any other audio."""
    for path in folder.glob(f"{_ARRAYS}/*/*"):
        if path.name.partition("-")[0] not in digests:
            path.unlink()


def write_array(path: Path, array: np.ndarray) -> None:
    np.save(encoded := io.BytesIO(), array)
    write_bytes(path, encoded.getvalue())


def cut_of(utterance: Utterance, recording: Recording, folder: Path, digest: str) -> MonoCut:
    root, paths = folder.resolve() / _ARRAYS, dict(zip(STREAMS, array_paths(folder.resolve(), digest), strict=True))

    def stored(stream: str) -> Array:
        path = paths[stream]
        return Array("numpy_files", str(root), str(path.relative_to(root)), list(np.load(path, mmap_mode="r").shape))

    plp = stored("plp")
    features = Features(
        type="plp",
        num_frames=plp.shape[0],
        num_features=plp.shape[1],
        frame_shift=FRAME_SECONDS,
        sampling_rate=recording.sampling_rate,  # lhotse takes this for the cut's, and so for its audio's
        start=0.0,
        duration=recording.duration,
        storage_type=plp.storage_type,
        storage_path=plp.storage_path,
        storage_key=plp.storage_key,
        channels=0,
    )
    custom = {
        "fbank": TemporalArray(stored("fbank"), 0, FRAME_SECONDS, 0.0),
        "encoder": TemporalArray(stored("encoder"), 0, FRAME_SECONDS * ENCODER_STRIDE, 0.0),
    }
    supervision = supervision_of(utterance, recording)
    return MonoCut(utterance.id, 0.0, recording.duration, 0, [supervision], features, recording, custom)


def write_cuts(folder: Path, split: Split, cuts: Iterable[MonoCut]) -> None:
    cut = None
    with atomic(folder / f"cuts_{split}.jsonl.gz") as partial, CutSet.open_writer(partial) as writer:
        for cut in cuts:
            writer.write(cut)
    if cut:
        write_text(folder / _ARRAYS_LINK, os.path.relpath(cut.features.storage_path, folder.resolve()))


def read_cuts(folder: Path, split: Split) -> list[MonoCut]:
    return list(iter_cuts(folder, split))


def iter_cuts(folder: Path, split: Split) -> Iterator[MonoCut]:
    arrays = str((folder.resolve() / read_text(folder / _ARRAYS_LINK)).resolve())
    for cut in CutSet.from_jsonl_lazy(folder / f"cuts_{split}.jsonl.gz"):
        for stream in STREAMS:
            _stored(cut, stream).storage_path = arrays
        yield cut


def load(cut: MonoCut, stream: str) -> np.ndarray:
    """A whole stream. lhotse's own loaders trim by duration, which can cost the last frame."""
    stored = _stored(cut, stream)
    return np.load(Path(stored.storage_path) / stored.storage_key)


def load_all(cut: MonoCut) -> extraction.Features:
    return extraction.Features(*(load(cut, stream) for stream in STREAMS))


def load_joined(cuts: Sequence[MonoCut], stream: str, file: Path | None = None) -> np.ndarray:
    """The cuts' frames end to end, without ever holding them twice. With a `file` they stay on disk."""
    ends = np.cumsum([cut.num_frames if stream == "plp" else cut.custom[stream].num_frames for cut in cuts])
    first = load(cuts[0], stream)
    shape = int(ends[-1]), first.shape[1]
    if file:
        write_bytes(file, b"")
    joined = np.memmap(file, first.dtype, "w+", shape=shape) if file else np.empty(shape, first.dtype)
    for cut, part in zip(cuts, np.split(joined, ends[:-1]), strict=True):
        part[:] = load(cut, stream)
    return joined


def _stored(cut: MonoCut, stream: str) -> Features | Array:
    return cut.features if stream == "plp" else cut.custom[stream].array
