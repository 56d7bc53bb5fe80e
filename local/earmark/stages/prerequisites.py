"""Refusing a step's inputs unless they, and all that they came from, are what a run from the start would make."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from earmark.errors import InputError
from earmark.stages import record
from earmark.stages.digests import source_digest
from earmark.stages.record import Record
from earmark.stages.settings import Settings


class Prerequisites:
    def __init__(self, settings: Settings) -> None:
        self._settings = record.plain(msgspec.structs.asdict(settings))
        self._find, self._ancestor_change = cache(record.find), cache(self._change_in_ancestor)

    def require(self, folder: Path, stage: int, own_settings: Mapping[str, Any] | None = None) -> None:
        """`stage` makes `folder`. `own_settings` are the sections that it has in place of the config's."""
        found = self._find(folder)
        if found is None or found.files is None:
            problem = "is unfinished" if found else "is missing"
        elif damaged := next(found.damaged_files(folder), None):
            problem = f"is damaged: {damaged} is missing or has changed size"
        elif change := self._change(folder, found, self._settings | record.plain(own_settings or {})):
            raise InputError(
                f"{folder} is out of date: {change}. Rerun without --stage, which redoes only what it must."
            )
        else:
            return
        raise InputError(f"{folder} {problem}. Run stage {stage} first (--stage {stage}), or rerun without --stage.")

    def _change(self, folder: Path, found: Record, settings: Mapping[str, Any]) -> str | None:
        if found.format < record.FORMAT_VERSION:
            return f"{folder} was made by an earlier earmark"
        for section, values in found.settings.items():
            if settings.get(section) != values:
                return f"{folder} was made with other [{section}] settings than this --config has"
        if source := _changed_source(found):
            return f"{source} has changed"
        if not found.has_current_code():
            return f"the code that made {folder} has changed"
        for name, digest in found.inputs.items():
            path = (folder / name).resolve()
            if earlier := self._find(path):  # one that was deleted to save space has not changed
                if earlier.digest != digest:
                    return f"{path} has changed"
                if change := self._ancestor_change(path):
                    return change
        return None

    def _change_in_ancestor(self, folder: Path) -> str | None:
        found = self._find(folder)
        assert found is not None
        # An ASIM's folder holds its variant's settings, which the step that reads the folder checks.
        return self._change(folder, found, self._settings | {"asim": found.settings.get("asim")})


def _changed_source(found: Record) -> str | None:
    """A run looks once, at its first stage, so that a file saved beside the corpus meanwhile does not stop it.

    What was deleted or unmounted has not changed, for the stages that do not read it.
    """
    if os.environ.get("EARMARK_SOURCES_CHECKED"):
        return None
    sources = (
        path for path, digest in found.sources.items() if Path(path).exists() and source_digest(Path(path)) != digest
    )
    return next((path for path in found.changed_recordings() if Path(path).exists()), None) or next(sources, None)
