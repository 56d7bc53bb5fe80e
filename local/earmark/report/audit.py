"""An audit as people read it: a summary for the terminal, and sheets for the panel and for each assessor."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from earmark.audit.results import Assessor, Audit
from earmark.corpus.tables import write_table
from earmark.io.files import PAGE, Kind, guard_outputs, write_text
from earmark.report import audit_words as words
from earmark.report.audit_clips import clip_of
from earmark.report.audit_privacy import Discreet
from earmark.report.pages import render

SHEET_KAPPAS = 45  # all pairs of ten assessors
TERMINAL_WIDTH = 100
PANEL_SHEET = Kind("audit sheet", PAGE.pattern + rb"(?=.*<h1>Audit of the panel</h1>)")
ASSESSOR_SHEET = Kind("assessor's sheet", PAGE.pattern + rb"(?=.*<h1>Assessor )")
OUTPUTS = {
    "index.html": PANEL_SHEET,
    "fair_items.csv": Kind("table of fair scores", rb"\Aitem,speaker,ratings,raw_mean,fair_score,group\r?\n"),
    "fair_speakers.csv": Kind("table of fair scores", rb"\Aspeaker,items,ratings,raw_mean,fair_score,group\r?\n"),
    "audit.json": Kind("audit", rb'\A\{"version":\d+,"assessors":'),
}


def write_audit(audit: Audit, folder: Path, source: str) -> None:
    """The `OUTPUTS`, and assessors/NAME.html. The sheets of those who have left the panel are removed."""
    links = {name: f"assessors/{stem}.html" for name, stem in _file_stems(audit.assessors).items()}
    sheets = [(folder / link, ASSESSOR_SHEET) for link in links.values()]
    guard_outputs([*sheets, *((folder / name, kind) for name, kind in OUTPUTS.items())])
    for earlier in folder.glob("assessors/*.html"):
        if earlier.is_file() and re.search(ASSESSOR_SHEET.pattern, earlier.read_bytes()):
            earlier.unlink()
    for assessor in audit.assessors:
        write_text(folder / links[assessor.assessor], assessor_sheet(audit, assessor, source))
    write_text(folder / "index.html", panel_sheet(audit, source, links))
    write_table(folder / "fair_items.csv", audit.items.round(4))
    write_table(folder / "fair_speakers.csv", audit.speakers.round(4))
    write_text(folder / "audit.json", audit.to_json() + "\n")


def panel_sheet(audit: Audit, source: str, links: dict[str, str] | None = None) -> str:
    return render(
        "audit_panel.html",
        audit=audit,
        origin=_origin(audit, source),
        words=words,
        links=links or {},
        reach=max([abs(x) for a in audit.assessors if a.points for x in (a.points.low, a.points.high)] + [1e-6]),
        criteria={own.criterion: {a.assessor: a for a in own.assessors} for own in audit.criteria},
        kappas=sorted(audit.panel.kappas, key=lambda pair: pair.weighted_kappa)[:SHEET_KAPPAS],
    )


def assessor_sheet(audit: Audit, assessor: Assessor, source: str) -> str:
    """The template is given nothing about the other assessors, so it cannot name them."""
    name, discreet = assessor.assessor, Discreet(audit, assessor.assessor)
    clips = [clip_of(surprise.excerpt) for surprise in assessor.surprises if surprise.excerpt]
    return render(
        "audit_assessor.html",
        assessor=discreet.assessor(assessor),
        origin=_origin(audit, discreet.text(source)),
        words=words,
        findings=discreet.findings(audit.findings),
        criteria=[
            (discreet.text(own.criterion), a.points, discreet.findings(own.findings))
            for own in audit.criteria
            for a in own.assessors
            if a.assessor == name
        ],
        grades=audit.grades,
        phones=[bias for bias in audit.phone_biases if bias.assessor == name],
        clips=[discreet.text(clip) if isinstance(clip, str) else clip for clip in clips],
    )


def summary(audit: Audit) -> str:
    panel = audit.panel
    rows = [
        {
            "assessor": a.assessor,
            "ratings": a.ratings,
            "points": a.points.value if a.points else None,
            "severity": a.severity,
            "95% interval": None if a.low is None else f"{a.low:+.2f} to {a.high:+.2f}",
            "infit": a.infit,
            "outfit": a.outfit,
            "agreement": a.exact_agreement,
            "neural": a.neural_bias,
            "group": None if panel.connected or a.group is None else str(a.group),
        }
        for a in audit.assessors
    ]
    table = pd.DataFrame(rows).dropna(axis="columns", how="all").fillna(float("nan"))
    legend = ["Severity is in logits, and in the scale's own points. Positive is harsher."] * bool(panel.groups)
    if panel.alpha:
        legend.append(f"Krippendorff's alpha (ordinal) is {panel.alpha.ordinal:.2f}. {words.identity(audit)}")
    figures = table.to_string(index=False, float_format="{:.2f}".format, na_rep="-")
    return "\n\n".join([_wrapped(words.answer(audit), "- "), figures, _wrapped(legend, "")]).rstrip()


def _wrapped(paragraphs: Sequence[str], bullet: str) -> str:
    wrapper = textwrap.TextWrapper(TERMINAL_WIDTH, bullet, " " * len(bullet))
    return "\n".join(map(wrapper.fill, paragraphs))


def _origin(audit: Audit, source: str) -> str:
    return f"Audited on {date.today()}, from {source}{' (synthetic speech)' * audit.synthetic}."


def _file_stems(assessors: list[Assessor]) -> dict[str, str]:
    """Safe as file names and as links, readable in any script, and distinct even where the file system ignores case."""
    stems: dict[str, str] = {}
    taken = {
        "con",
        "prn",
        "aux",
        "nul",
        *(f"{port}{number}" for port in ("com", "lpt") for number in range(10)),
    }  # Windows
    for number, assessor in enumerate(assessors, 1):
        name = unicodedata.normalize("NFC", assessor.assessor)
        kept = "".join(char if unicodedata.category(char)[0] in "LMN" or char == "-" else "_" for char in name)
        stem = re.sub("_+", "_", kept)[:50]
        stems[assessor.assessor] = f"{stem}~{number}" if stem.casefold() in taken else stem
        taken.add(stem.casefold())
    return stems
