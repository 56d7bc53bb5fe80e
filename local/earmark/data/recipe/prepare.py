"""This recipe's corpus reader. For a layout of your own, write one that yields an `Utterance` for each recording."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.intake.folder import read_corpus


def read(corpus: Path, settings: dict[str, Any]) -> Iterator[object]:
    return read_corpus(corpus, settings)
