"""What is made once and kept: parts of checkpoints, prepared encoders and migrated models. All of it can be deleted."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from earmark.console import log
from earmark.io.files import PARTIAL_PREFIX


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "earmark"  # noqa: PTH111
    return Path(os.environ.get("EARMARK_CACHE") or usual)


def writable_cache_folder() -> Path:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _stand_in(folder)
    return folder


def cached(kind: str, key: list[bytes | str], make: Callable[[Path], None]) -> Path:
    """A folder that `make` fills on first use. Processes that come together take turns, so only one does the work."""
    digests = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in key)
    name = Path(kind) / hashlib.sha256(b"".join(digests)).hexdigest()[:24]
    if os.path.isdir(cache_folder() / name):  # noqa: PTH112 - it never raises
        return cache_folder() / name
    from filelock import FileLock

    folder = writable_cache_folder() / name
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.is_dir():
            partial = folder.with_name(f"{PARTIAL_PREFIX}{folder.name}")
            shutil.rmtree(partial, ignore_errors=True)  # left by a killed run
            try:
                partial.mkdir()
                make(partial)
                partial.replace(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


@cache
def _stand_in(folder: Path) -> Path:
    log(f"{folder} cannot be written, so this work is repeated on every run. Set EARMARK_CACHE to a folder that can.")
    temporary = tempfile.mkdtemp(prefix="earmark-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)
