"""A page of results: sections of tables and pictures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from earmark.io.files import write_text
from earmark.report.figures import image_uri
from earmark.report.pages import render
from earmark.report.summary import Table

AUDIT = "audit/index.html"  # beside the report's own folder


class Picture:
    def __init__(self, caption: str, drawn: Figure) -> None:
        self.caption, self.uri = caption, image_uri(drawn)


class PageSection:
    """One inside another is folded away. One with nothing to show is left out."""

    def __init__(self, title: str, parts: Iterable[Table | Picture | PageSection], lead: str = "") -> None:
        self.title, self.lead = title, lead
        self.parts = [part for part in parts if not isinstance(part, Table) or part.rows]


def write_page(path: Path, notes: Sequence[str], sections: Sequence[PageSection]) -> None:
    """It links to the run's audit, if there is one."""
    has_audit = (path.parent.parent / AUDIT).exists()
    write_text(path, render("run.html", notes=notes, sections=sections, audit=f"../{AUDIT}" if has_audit else None))
