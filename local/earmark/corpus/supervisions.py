"""The utterances in a recipe's supervision manifest. They are read as plain JSON, so an audit needs no lhotse."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from earmark.corpus.utterance import Utterance
from earmark.errors import InputError

FORMAT_VERSION = 1
SUPERVISIONS = "supervisions.jsonl.gz"


def to_custom(utterance: Utterance) -> dict[str, Any]:
    """The `custom` field of its supervision."""
    return {"earmark_format": FORMAT_VERSION, "utterance": msgspec.to_builtins(utterance)}


def from_custom(name: str, custom: dict[str, Any] | None) -> Utterance:
    custom = custom or {}
    if custom.get("earmark_format") != FORMAT_VERSION:
        raise InputError(
            f"Supervision {name} has format {custom.get('earmark_format')}, and this earmark reads "
            f"format {FORMAT_VERSION}. Upgrade earmark, or run the recipe again from stage 1."
        )
    return msgspec.convert(custom["utterance"], Utterance)


def read_utterances(folder: Path) -> list[Utterance]:
    return list(iter_utterances(folder))


def iter_utterances(folder: Path) -> Iterator[Utterance]:
    if not (folder / SUPERVISIONS).is_file():
        raise InputError(f"{folder}: no {SUPERVISIONS} here. Run the recipe up to stage 2 first.")
    return _lines(folder / SUPERVISIONS)


def _lines(path: Path) -> Iterator[Utterance]:
    try:
        with gzip.open(path) as file:
            for fields in map(json.loads, file):
                yield from_custom(fields["id"], fields.get("custom"))
    except (gzip.BadGzipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise InputError(f"{path}: it is damaged ({error}). Run the recipe again from stage 1.") from error
