"""Telling whether files have changed: by contents, or by sizes and dates where they are too many to read."""

import gzip
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from earmark.errors import InputError


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def file_digest(path: Path) -> str:
    # A gzip header holds the time of writing.
    with gzip.open(path) if path.name.endswith(".jsonl.gz") else path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_digest(path: Path) -> str:
    """A file's contents, or a folder's names, sizes and dates."""
    if path.is_file():
        return file_digest(path)
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    return digest_of(sorted(listing(path.resolve())))


def stamp(path: str) -> str:
    """A file's size and date, or nothing if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - pathlib triples the time of a rerun
    except OSError, ValueError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def listing(root: Path) -> Iterator[tuple[str, int, int]]:
    pending, seen = [str(root)], {str(root)}
    while pending:
        for entry in os.scandir(pending.pop()):
            if entry.name.startswith("."):
                continue
            if entry.is_file():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.is_dir() and (real := os.path.realpath(entry)) not in seen:
                seen.add(real)
                if not _is_work_folder(Path(real)):  # the work may be kept inside the corpus
                    pending.append(entry.path)


def _is_work_folder(path: Path) -> bool:
    return path.name in ("data", "exp") and (path.parent / "data/.lock").exists()
