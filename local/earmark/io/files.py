"""Reading text, and writing files so that neither a kill nor a slip of the hand costs the user one."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from earmark.errors import InputError

PARTIAL_PREFIX = ".partial-"
_HEAD_BYTES = 1 << 16


class Kind(NamedTuple):
    """A kind of file that earmark writes, known by a pattern in its first bytes."""

    name: str
    pattern: bytes


PAGE = Kind("page", rb'(?s)\A<!doctype html>.*<link rel="icon" href="data:,">.*--paper: light-dark\(')  # base.html
TEXTGRID = Kind(
    "TextGrid", rb'\AFile type = "ooTextFile"[^[]*\nsize = [24]\s+item \[\]:\s+item \[1\]:\s+.*\s+name = "words"'
)
WORKBOOK = Kind("workbook", rb"(?s)\APK\x03\x04.*<dc:creator>earmark</dc:creator>")  # report/sheets.py


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary name with the same extension, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(_partial_name(path))
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.strerror and not error.filename:  # a full disk does not say which file it was
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    with atomic(path) as partial, partial.open("w", encoding="utf-8") as file:
        yield file


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


def write_bytes(path: Path, data: bytes) -> None:
    """Encode in memory and write here: numpy and libsndfile both hide why a write failed."""
    with atomic(path) as partial:
        partial.write_bytes(data)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8 text. Save the file as UTF-8.") from error


def guard_outputs(outputs: Iterable[tuple[Path | None, Kind]], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, outputs that would cost the user a file, or that could not be written.

    An output may replace only an empty file, or an earlier output of its own kind that is not also an input.
    Options that were not given, and inputs that are not paths, are passed over.
    """
    sources = {_identity(path) for path in inputs if isinstance(path, str | os.PathLike)}
    targets, folders = set(), set()
    for path, kind in outputs:
        if path is None:
            continue
        if (target := os.path.realpath(path)) in targets:
            raise InputError(f"{path} is named for two outputs. Give each its own name.")
        targets.add(target)
        if path.parent not in folders:
            folders.add(path.parent)
            _try_writing(path)
        if not (identity := _identity(path)):
            continue
        if identity in sources:
            raise InputError(f"{path} is an input, so it was not written over. Give the {kind.name} another name.")
        if not _is_replaceable(path, kind):
            raise InputError(
                f"{path} exists and is not earmark's own {kind.name}, so it was not written over. "
                f"Give the {kind.name} another name, or move that file."
            )


def _partial_name(path: Path) -> str:
    return f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}"


def _try_writing(path: Path) -> None:
    """In its folder or, since that is made only when it is needed, in the nearest one above."""
    try:
        trial = next(filter(Path.exists, path.absolute().parents), path.parent) / _partial_name(path)
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Give another folder or name.") from error


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """The same for every name of one file: links, and other letter cases where the disk ignores them."""
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


def _is_replaceable(path: Path, kind: Kind) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or re.search(kind.pattern, head) is not None
