"""An audit as people read it: a summary for the terminal, and sheets for the panel and for each assessor."""

import re
from pathlib import Path

import pandas as pd

from earmark.audit.results import Assessor, Audit
from earmark.corpus.tables import write_table
from earmark.io.files import write_text
from earmark.report.audit_clips import clip_of
from earmark.report.pages import render

SUMMARY_FINDINGS = 10
SHEET_KAPPAS = 45  # all pairs of ten assessors
NOISY_INFIT = 1.3


def write_audit(audit: Audit, folder: Path) -> None:
    """audit.json, index.html, assessors/NAME.html, fair_items.csv and fair_speakers.csv."""
    links = {name: f"assessors/{stem}.html" for name, stem in _file_stems(audit.assessors).items()}
    for assessor in audit.assessors:
        write_text(folder / links[assessor.assessor], assessor_sheet(audit, assessor))
    write_text(folder / "index.html", panel_sheet(audit, links))
    write_table(folder / "fair_items.csv", audit.items.round(4))
    write_table(folder / "fair_speakers.csv", audit.speakers.round(4))
    write_text(folder / "audit.json", audit.to_json() + "\n")


def panel_sheet(audit: Audit, links: dict[str, str] | None = None) -> str:
    return render(
        "audit_panel.html",
        audit=audit,
        links=links or {},
        reach=max([abs(x) for a in audit.assessors for x in (a.low, a.high) if x is not None] + [0.5]),
        kappas=sorted(audit.panel.kappas, key=lambda pair: pair.weighted_kappa)[:SHEET_KAPPAS],
        identity=_identity(audit),
    )


def assessor_sheet(audit: Audit, assessor: Assessor) -> str:
    """The template is given nothing about the other assessors, so it cannot name them."""
    return render(
        "audit_assessor.html",
        assessor=assessor,
        verdict=_verdict(assessor),
        notes=audit.notes + assessor.notes,
        findings=[finding for finding in audit.findings if finding.assessor == assessor.assessor],
        tested=[name for name, tests in audit.panel.tests.items() if tests],
        phones=[bias for bias in audit.phone_biases if bias.assessor == assessor.assessor],
        clips=[clip_of(surprise.excerpt) for surprise in assessor.surprises if surprise.excerpt],
    )


def summary(audit: Audit) -> str:
    panel = audit.panel
    rows = [
        {
            "assessor": a.assessor,
            "ratings": a.ratings,
            "severity": a.severity,
            "95% interval": None if a.low is None else f"{a.low:+.2f} to {a.high:+.2f}",
            "points": a.points.value if a.points else None,
            "infit": a.infit,
            "outfit": a.outfit,
            "agreement": a.exact_agreement,
            "neural": a.neural_bias,
            "group": None if panel.connected or a.group is None else str(a.group),
        }
        for a in audit.assessors
    ]
    table = pd.DataFrame(rows).dropna(axis="columns", how="all")
    lines = [table.to_string(index=False, float_format="{:.2f}".format, na_rep="-"), ""]
    if panel.groups:
        lines.append("Severity is in logits, and positive is harsher.")
    if panel.alpha:
        lines.append(f"Krippendorff's alpha (ordinal) is {panel.alpha.ordinal:.2f}. {_identity(audit)}")
    if tests := sum(panel.tests.values()):
        lines.append(f"Findings of bias, in {tests:,} tests at a 5% false-discovery rate: {len(audit.findings):,}.")
    lines += [f"- {finding.sentence}" for finding in audit.findings[:SUMMARY_FINDINGS]]
    if len(audit.findings) > SUMMARY_FINDINGS:
        lines.append("The rest are in --json and --html.")
    return "\n".join(lines).rstrip()


def _verdict(assessor: Assessor) -> str:
    if not assessor.points:
        return "These ratings cannot show how severe this assessor is."
    if assessor.points.low <= 0 <= assessor.points.high:
        verdict = "Not clearly harsher or milder than the panel's average."
    else:
        side = "Harsher" if assessor.points.value > 0 else "Milder"
        verdict = f"{side} than the panel's average, by about {abs(assessor.points.value):.2g} points a rating."
    return verdict + (
        " The ratings are less consistent than the panel's." if (assessor.infit or 0) > NOISY_INFIT else ""
    )


def _identity(audit: Audit) -> str:
    if (p := audit.panel.identity_p) is None:
        return "There are too few disagreements to test whether the assessors' labels carry an identity."
    if p <= 0.05:
        return f"The assessors' labels carry an identity from speaker to speaker (permutation test, p = {p:.3f})."
    return f"The assessors' labels cannot be told from shuffled ones (permutation test, p = {p:.3f})."


def _file_stems(assessors: list[Assessor]) -> dict[str, str]:
    """Safe as file names and as links, and distinct even where the file system ignores case."""
    stems: dict[str, str] = {}
    taken = set()
    for number, assessor in enumerate(assessors, 1):
        stem = re.sub(r"[^\w-]+", "_", assessor.assessor)[:50]
        stems[assessor.assessor] = f"{stem}.{number}" if stem.casefold() in taken else stem
        taken.add(stem.casefold())
    return stems
