"""What made a stage's folder, so that a rerun can skip it, carry on with it, or start it afresh.

Each folder holds step.json. It is written when the step begins, with its settings and the digests of its inputs and
its code, and again when the step ends, with what it made. Only the second makes the folder a result. Digests are of
contents, so a stage that is redone with the same outcome costs the later stages nothing.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from earmark.errors import InputError
from earmark.io.files import PARTIAL_PREFIX, write_text
from earmark.stages.code import code_digest, package_stamp
from earmark.stages.digests import file_digest, source_digest, stamp

FORMAT_VERSION = 2
RECORD = "step.json"
LOGS = "log"
SCRATCH = "scratch"  # shards and checkpoints: kept across a kill, deleted on success


class Record(msgspec.Struct):
    format: int
    settings: dict[str, Any]
    inputs: dict[str, str]  # earlier steps' folders, relative to this one -> digest
    sources: dict[str, str]  # the user's own files and folders -> digest
    code: dict[str, str] = {}  # the step's functions -> digest
    package: str = ""  # the stamp of the package that those digests are of
    recordings: dict[str, str] = {}  # those that the sources led to, wherever they lie -> size and date
    files: dict[str, int] | None = None  # name -> bytes, once finished
    digest: str = ""

    def has_current_code(self) -> bool:
        if self.format < FORMAT_VERSION:
            return False
        present = (entry for entry in self.code if not entry.endswith(".py") or Path(entry).exists())
        return self.package == package_stamp() or all(code_digest(entry) == self.code[entry] for entry in present)

    def changed_recordings(self) -> Iterator[str]:
        return (path for path, before in self.recordings.items() if stamp(path) != before)

    def damaged_files(self, folder: Path) -> Iterator[str]:
        sizes = (self.files or {}).items()
        return (name for name, size in sizes if not stamp(f"{folder}/{name}").startswith(f"{size} "))


def begin(
    folder: Path,
    settings: Mapping[str, Any],
    inputs: Sequence[Path],
    sources: Sequence[Path] = (),
    functions: Sequence[str] = (),
    incremental: bool = False,
) -> bool:
    """Make `folder` ready for work, and say whether there is any to do.

    An `incremental` step keeps its files when only its inputs have changed, and must itself bring them up to date.
    """
    wanted = Record(
        FORMAT_VERSION,
        plain(settings),
        {os.path.relpath(path.resolve(), folder.resolve()): _read(path).digest for path in inputs},
        {str(path.resolve()): source_digest(path) for path in sources},
    )
    entries = [*functions, *(path for path in wanted.sources if path.endswith(".py"))]
    found = find(folder)
    if found and _has_same_method(found, wanted, entries):
        damaged = list(found.damaged_files(folder))
        is_current = found.inputs == wanted.inputs and not any(found.changed_recordings())
        if is_current and found.files is not None and not damaged:
            return False
        if not (incremental or (is_current and found.files is None)):
            _clear(folder)
        for path in [*folder.rglob(f"{PARTIAL_PREFIX}*"), *(folder / name for name in damaged)]:
            _remove(path)
    else:
        _clear(folder)
    wanted.package, wanted.code = package_stamp(), {entry: code_digest(entry) for entry in entries}
    _write(folder, wanted)
    return True


def watch(folder: Path, recordings: Iterable[str]) -> None:
    """Note the files that a step is about to read, so that replacing one puts the step out of date."""
    if record := find(folder):
        record.recordings = {path: stamp(path) for path in recordings}
        _write(folder, record)


def finish(folder: Path) -> None:
    record, digest = _read(folder), hashlib.sha256()
    record.files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and name.parts[0] not in (RECORD, LOGS, SCRATCH):
            record.files[str(name)] = path.stat().st_size
            digest.update(f"{name} {file_digest(path)}".encode())
    record.digest = digest.hexdigest()
    _write(folder, record)
    _remove(folder / SCRATCH)


def find(folder: Path) -> Record | None:
    try:
        fields = msgspec.json.decode((folder / RECORD).read_bytes(), type=dict)
        if (version := msgspec.convert(fields.get("format"), int)) > FORMAT_VERSION:
            raise InputError(f"{folder} was made by a newer earmark. Upgrade, or choose another work folder.")
        return msgspec.convert(_from_format_1(fields) if version == 1 else fields, Record)
    except FileNotFoundError, NotADirectoryError, msgspec.DecodeError:
        return None


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """As they read back from a record."""
    return msgspec.json.decode(msgspec.json.encode(settings))


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It names neither its sources nor its code, so only a fetched corpus, which depends on neither, stays current."""
    is_fetched = not (fields.get("inputs") or fields.get("sources"))
    return fields | {"format": FORMAT_VERSION if is_fetched else 1, "sources": {}}


def _has_same_method(found: Record, wanted: Record, entries: Sequence[str]) -> bool:
    same = (found.settings, found.sources, set(found.code)) == (wanted.settings, wanted.sources, set(entries))
    return same and found.has_current_code()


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


def _read(folder: Path) -> Record:
    if record := find(folder):
        return record
    raise InputError(f"{folder} has no {RECORD}. Run the stage that makes it.")


def _write(folder: Path, record: Record) -> None:
    write_text(folder / RECORD, msgspec.json.format(msgspec.json.encode(record)).decode() + "\n")
