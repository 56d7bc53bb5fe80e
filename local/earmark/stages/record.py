"""What made a stage's folder, so that a rerun can skip it, carry on with it, or start it afresh.

Each folder holds step.json. It is written when the step begins, with its settings and the digests of its inputs,
and again when the step ends, with what it made. Only the second makes the folder a result. Digests are of contents,
so a stage that is redone with the same outcome costs the later stages nothing.
"""

import gzip
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from earmark.errors import InputError
from earmark.io.files import PARTIAL_PREFIX, write_text
from earmark.stages.settings import Settings

FORMAT_VERSION = 1
RECORD = "step.json"
LOGS = "log"
SCRATCH = "scratch"  # shards and checkpoints: kept across a kill, deleted on success
_READ_DOWNSTREAM = ("encoder", "align", "posteriors", "labels")  # later stages need these to read the results


class Record(msgspec.Struct):
    format: int
    settings: dict[str, Any]
    inputs: dict[str, str]  # earlier steps' folders, relative to this one -> digest
    sources: list[str]  # digests of the user's own files and folders
    files: dict[str, int] | None = None  # name -> bytes, once finished
    digest: str = ""


Finder = Callable[[Path], Record | None]


def begin(folder: Path, settings: dict[str, Any], inputs: Sequence[Path], sources: Sequence[Path] = ()) -> bool:
    """Make `folder` ready for work, and say whether there is any to do."""
    wanted = Record(
        FORMAT_VERSION,
        _plain(settings),
        {os.path.relpath(path.resolve(), folder.resolve()): _read(path).digest for path in inputs},
        [_source_digest(path) for path in sources],
    )
    found = _find(folder)
    if found and msgspec.structs.replace(found, files=None, digest="") == wanted:
        if found.files is None:
            for partial in folder.rglob(f"{PARTIAL_PREFIX}*"):
                _remove(partial)
            return True
        if _damaged_file(folder, found) is None:
            return False
    _clear(folder)
    _write(folder, wanted)
    return True


def finish(folder: Path) -> None:
    record, digest = _read(folder), hashlib.sha256()
    record.files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and name.parts[0] not in (RECORD, LOGS, SCRATCH):
            record.files[str(name)] = path.stat().st_size
            digest.update(f"{name} {_file_digest(path)}".encode())
    record.digest = digest.hexdigest()
    _write(folder, record)
    _remove(folder / SCRATCH)


def require(inputs: Mapping[Path, int], settings: Settings) -> None:
    """Refuse an input that is missing, unfinished, damaged, or out of step with its own inputs or the settings.

    Each comes with the number of the stage that makes it.
    """
    find, wanted = cache(_find), _plain({name: getattr(settings, name) for name in _READ_DOWNSTREAM})
    for folder, stage in inputs.items():
        _require(folder, stage, wanted, find)


def _require(folder: Path, stage: int, settings: dict[str, Any], find: Finder) -> None:
    record = find(folder)
    if record is None or record.files is None:
        problem = "is unfinished" if record else "is missing"
    elif damaged := _damaged_file(folder, record):
        problem = f"is damaged: {damaged} is missing or has changed size"
    elif stale := _staleness(folder, record, settings, find):
        raise InputError(f"{folder} is out of date: {stale}. Rerun without --stage, and with the same --config.")
    else:
        return
    raise InputError(f"{folder} {problem}. Run stage {stage} first (--stage {stage}), or rerun without --stage.")


def _staleness(folder: Path, record: Record, settings: dict[str, Any], find: Finder) -> str | None:
    for section, values in settings.items():
        if record.settings.get(section, values) != values:
            return f"{folder} was made with other [{section}] settings"
    for name, digest in record.inputs.items():
        path = (folder / name).resolve()
        if earlier := find(path):  # one that was deleted to save space has not changed
            if earlier.digest != digest:
                return f"{path} has changed"
            if stale := _staleness(path, earlier, settings, find):
                return stale
    return None


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(settings))


def _damaged_file(folder: Path, record: Record) -> str | None:
    for name, size in (record.files or {}).items():
        try:
            if os.stat(f"{folder}/{name}").st_size != size:  # noqa: PTH116 - pathlib triples the time of a rerun
                return name
        except FileNotFoundError:
            return name
    return None


def _clear(folder: Path) -> None:
    """Empty a step's folder. The record goes last, so a kill half way leaves the folder still known as ours."""
    contents = [path for path in folder.glob("*") if path.name != RECORD]
    if not (folder / RECORD).exists() and any(not path.name.startswith(PARTIAL_PREFIX) for path in contents):
        raise InputError(f"{folder} holds files that earmark did not make. Move them, or choose another folder.")
    write_text(folder / RECORD, "")
    for path in contents:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _find(folder: Path) -> Record | None:
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=Record)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None
    if record.format > FORMAT_VERSION:
        raise InputError(f"{folder} was made by a newer earmark. Upgrade, or choose another work folder.")
    return record


def _read(folder: Path) -> Record:
    if record := _find(folder):
        return record
    raise InputError(f"{folder} has no {RECORD}. Run the stage that makes it.")


def _write(folder: Path, record: Record) -> None:
    write_text(folder / RECORD, msgspec.json.format(msgspec.json.encode(record)).decode() + "\n")


def _file_digest(path: Path) -> str:
    # A gzip header holds the time of writing.
    with gzip.open(path) if path.name.endswith(".jsonl.gz") else path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _source_digest(path: Path) -> str:
    """A file's contents; or a folder's names, sizes and dates, since a corpus is too large to read on every run."""
    if path.is_file():
        return _file_digest(path)
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    return hashlib.sha256(repr(sorted(_listing(path.resolve()))).encode()).hexdigest()


def _listing(root: Path) -> Iterator[tuple[str, int, int]]:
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
