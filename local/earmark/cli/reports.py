"""What `earmark score` writes once its list is done: the page and the workbook. A late failure loses no score."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np

from earmark.errors import InputError
from earmark.feedback.gradebook import Gradebook
from earmark.io.files import PAGE, WORKBOOK, Kind, guard_outputs
from earmark.report.assessment import write_page
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

MAX_PAGE_RECORDINGS = 500  # each brings its audio with it
MAX_WORKBOOK_RECORDINGS = 10_000  # all their results are held until the end; and a sheet has 16,384 columns for dates
_STOPPED = "The run stopped before this recording."


@dataclass
class Reports:
    page: Path | None
    workbook: Path | None
    requests: Sequence[Request]
    strictness: str
    assessor: str | None
    notes: Sequence[str]  # about the list
    results: list[Assessment] = field(default_factory=list)
    _audio: dict[object, str] = field(default_factory=dict)  # by its source

    @property
    def outputs(self) -> list[tuple[Path, Kind]]:
        return [(path, kind) for path, kind in ((self.workbook, WORKBOOK), (self.page, PAGE)) if path]

    def check(self, table: Path | None) -> None:
        if self.workbook and self.workbook.suffix.lower() != ".xlsx":
            raise InputError(f"{self.workbook}: --report writes a workbook. End its name in .xlsx, or use --html.")
        limits = {PAGE: MAX_PAGE_RECORDINGS, WORKBOOK: MAX_WORKBOOK_RECORDINGS}
        for _, kind in self.outputs:
            if len(self.requests) > limits[kind]:
                raise InputError(
                    f"{table}: a {kind.name} holds {limits[kind]:,} recordings at most. Split it, or use --json."
                )

    def keep_audio(self, request: Request, samples: np.ndarray) -> None:
        if self.page:
            from earmark.report.pages import audio_uri

            self._audio[request.audio] = audio_uri(samples)

    def add(self, result: Assessment) -> None:
        if self.outputs:
            self.results.append(result)

    def gradebook(self) -> Gradebook:
        unreached = [
            Assessment(
                id=each.name,
                text=each.text or "",
                speaker=each.speaker,
                date=each.date,
                status="error",
                message=_STOPPED,
            )
            for each in self.requests[len(self.results) :]
        ]
        return Gradebook.of([*self.results, *unreached], self.strictness, self.assessor, self.notes)

    def save(self, book: Gradebook) -> bool:
        """Whether each went where it was asked. One that cannot, being open in Excel say, goes under a spare name."""
        as_asked = True
        for path, kind in self.outputs:
            write = self._writer(kind, book)
            try:
                guard_outputs([(path, kind)])  # someone may have saved over it during the run
                write(path)
            except (InputError, OSError) as error:
                as_asked = False
                cause = f"{path}: {error.strerror}." if isinstance(error, OSError) else error
                click.echo(f"earmark: {cause} {_save_spare(path, 'new', write)}", err=True)
        return as_asked

    def rescue(self) -> None:
        """Save an unfinished run's scores, under spare names so that an earlier whole report is not replaced."""
        for path, kind in self.outputs if any(result.scores for result in self.results) else ():
            outcome = _save_spare(path, "unfinished", self._writer(kind, self.gradebook()))
            click.echo(f"earmark: stopped after {len(self.results)} of {len(self.requests)}. {outcome}", err=True)

    def _writer(self, kind: Kind, book: Gradebook) -> Callable[[Path], None]:
        if kind is PAGE:
            return lambda path: write_page(path, book, [self._audio.get(each.audio) for each in self.requests])
        from earmark.report.workbook import write_workbook

        return lambda path: write_workbook(path, book)


def _save_spare(path: Path, label: str, write: Callable[[Path], None]) -> str:
    """Beside `path`, or failing that among temporary files, under a name that nothing has. Says where."""
    for folder in (path.parent, Path(tempfile.gettempdir())):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            descriptor, spare = tempfile.mkstemp(path.suffix, f"{path.stem[:40]}-{label}-", folder)
            os.close(descriptor)
            try:
                write(Path(spare))
            except OSError:
                Path(spare).unlink()
                raise
            return f"The scores are in {spare}."
    return "They could not be saved anywhere else either. Free some space, and run it again."
