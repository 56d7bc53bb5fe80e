"""Fetching and unpacking files, so that only a whole and verified result ever bears the final name."""

import gzip
import hashlib
import shutil
import ssl
import tarfile
import time
import zlib
from functools import cache
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import certifi
from filelock import FileLock
from tqdm import tqdm

from earmark.errors import InputError
from earmark.io.files import PARTIAL_PREFIX

MAX_FAILURES = 5  # in a row, without getting any further
FIRST_WAIT_SECONDS = 1.0
MAX_UNPACKED_BYTES = 50 * 10**9
MAX_MEMBERS = 2_000_000

_BLOCK_BYTES = 1 << 16
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class WholeFileOnlyError(InputError):
    """The server will not send a part of a file."""


class _Source(NamedTuple):
    url: str
    size: int | None
    offset: int | None
    token: str | None
    timeout_seconds: float


def download(
    url: str,
    path: Path,
    *,
    size: int | None,
    sha256: str | None,
    offset: int | None = None,
    token: str | None = None,
    timeout_seconds: float = 60,
) -> None:
    """Fetch `url` to `path`, unless it is there already. An interrupted download carries on at the next call.

    With `offset`, only the `size` bytes from there on are fetched.
    `timeout_seconds` is the longest silence allowed from the server, not a limit on the whole download.
    """
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{url}: not a web address. Give one that starts with https://.")
    partial, lock = _partial_and_lock(path)
    with lock:
        if path.exists():
            if fault := _fault(path, size, sha256):
                raise InputError(f"{path}: {fault}. Delete it, and it will be downloaded again.")
            return
        partial.touch()
        _fetch_with_retries(_Source(url, size, offset, token, timeout_seconds), partial)
        if fault := _fault(partial, size, sha256):
            partial.unlink()
            raise InputError(f"{url}: {fault}, so the download was discarded. Try again, or from another mirror.")
        partial.replace(path)


def unpack(archive: Path, target: Path, *, max_bytes: int = MAX_UNPACKED_BYTES) -> None:
    """Unpack a .tar.gz of plain files and folders as the new folder `target`."""
    partial, lock = _partial_and_lock(target)
    with lock:
        if target.exists() and (target.is_file() or any(target.iterdir())):
            raise InputError(f"{target}: already exists, so {archive} was not unpacked there. Move it away.")
        shutil.rmtree(partial, ignore_errors=True)  # left by a killed run
        try:
            partial.mkdir()
            _extract(archive, partial, max_bytes)
            partial.replace(target)
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{archive}: not a whole .tar.gz ({error}). Delete it and download it again.") from error
        except OSError as error:
            raise InputError(f"{archive}: cannot unpack it ({error}). Check the path and the free space.") from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _partial_and_lock(path: Path) -> tuple[Path, FileLock]:
    """The temporary name is fixed, so that a rerun finds it; hence two runs must take turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f"{PARTIAL_PREFIX}{path.name}"), FileLock(path.with_name(f".{path.name}.lock"))


def _fault(path: Path, size: int | None, sha256: str | None) -> str | None:
    if size is not None and path.stat().st_size != size:
        return f"it has {path.stat().st_size:,} bytes instead of {size:,}"
    if sha256 is None:
        return None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return None if digest == sha256.lower() else f"its SHA-256 is {digest} instead of {sha256}"


def _fetch_with_retries(source: _Source, partial: Path) -> None:
    failures, furthest = 0, partial.stat().st_size
    while source.size is None or partial.stat().st_size < source.size:
        try:
            return _fetch_rest(source, partial)
        except (OSError, HTTPException) as error:
            failures = 1 if partial.stat().st_size > furthest else failures + 1
            furthest = max(furthest, partial.stat().st_size)
            status = error.code if isinstance(error, HTTPError) else None
            if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.write_bytes(b"")
            elif status and status < 500 and status not in _WORTH_RETRYING:
                failures = MAX_FAILURES
            if failures >= MAX_FAILURES:
                raise InputError(
                    f"{source.url}: the download failed ({error}). Check the address, the connection and the free "
                    "space, then run again: it carries on where it stopped."
                ) from error
            time.sleep(FIRST_WAIT_SECONDS * 2 ** (failures - 1))
    return None


def _fetch_rest(source: _Source, partial: Path) -> None:
    url, size, offset, token, timeout_seconds = source
    start = partial.stat().st_size
    first, last = start + (offset or 0), "" if offset is None or size is None else offset + size - 1
    request = Request(url, headers={"Range": f"bytes={first}-{last}"} if first or last else {})
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=timeout_seconds, context=_trust()) as response:
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            if offset is not None:
                raise WholeFileOnlyError(f"{url}: the server sends only whole files. Try another mirror.")
            start = 0  # the server sends everything
        elif not response.headers.get("Content-Range", "").startswith(f"bytes {first}-"):
            partial.write_bytes(b"")
            raise HTTPException("the server sent the wrong part of the file")
        total = size if response.length is None else start + response.length
        if size is not None and total != size:  # such as a proxy's login page, which must not replace what we have
            raise InputError(f"{url}: the server offers {total:,} bytes instead of {size:,}. Try another mirror.")
        name = partial.name.removeprefix(PARTIAL_PREFIX)
        progress = tqdm(desc=name, total=total, initial=start, unit="B", unit_scale=True, disable=None)
        with progress, partial.open("ab" if start else "wb") as file:
            while (size is None or file.tell() <= size) and (block := response.read1(_BLOCK_BYTES)):
                progress.update(file.write(block))
    if total is not None and partial.stat().st_size < total:
        raise HTTPException("the connection closed early")


@cache
def _trust() -> ssl.SSLContext:
    """The system's certificates and certifi's, since python.org's build for macOS finds none of the former."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _extract(archive: Path, folder: Path, max_bytes: int) -> None:
    """Copy the contents only: the archive's owners and permissions mean nothing here."""
    too_big = InputError(f"{archive}: holds over {max_bytes:,} bytes or {MAX_MEMBERS:,} files. Unpack it yourself.")
    unpacked_bytes = 0
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for count, member in enumerate(tqdm(tar, archive.name, unit=" files", disable=None), start=1):
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise InputError(
                    f"{archive}: {member.name!r} is a link, a device or a path out of the folder. Use another copy."
                )
            unpacked_bytes += member.size
            if unpacked_bytes > max_bytes or count > MAX_MEMBERS:
                raise too_big
            (folder / (name if member.isdir() else name.parent)).mkdir(parents=True, exist_ok=True)
            if source := tar.extractfile(member):
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(source, file)
        while padding := stream.read(_BLOCK_BYTES):  # tar stops short of the end, where gzip keeps its checksum
            unpacked_bytes += len(padding)
            if unpacked_bytes > max_bytes:
                raise too_big
