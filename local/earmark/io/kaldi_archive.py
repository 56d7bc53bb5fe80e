"""Kaldi's archives of arrays.

kaldiio has its own licence and can run pipes and unpickle entries, so it stays in this module and only writes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import kaldiio
import numpy as np

from earmark.io.files import atomic, writing
from earmark.io.kaldi import key_of


@contextmanager
def archive(ark: Path) -> Iterator[Callable[[str, np.ndarray], None]]:
    """Gives a function that adds an array to `ark`. Its index is beside it, with the extension .scp."""
    target = ark.resolve()

    def add(name: str, array: np.ndarray) -> None:
        key = key_of(name)
        # kaldiio's own index would point at the temporary name.
        index.write(f"{key} {target}:{file.tell() + len(key.encode()) + 1}\n")
        kaldiio.save_ark(file, {key: np.ascontiguousarray(array, np.float32)})

    with writing(ark.with_suffix(".scp")) as index, atomic(ark) as partial, partial.open("wb") as file:
        yield add
