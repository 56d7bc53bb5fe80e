"""The audit of a recipe's work folder."""

from pathlib import Path

from earmark.audit.analysis import audit_design
from earmark.audit.design import build_design
from earmark.audit.neural import add_neural_evidence
from earmark.audit.ratings import ratings_of
from earmark.audit.results import Audit
from earmark.corpus.manifests import read_utterances
from earmark.errors import InputError
from earmark.report.audit import write_audit

CORPUS = Path("data/valid")
PREDICTIONS = Path("exp/models/scorer/phone_predictions.tsv")


def audit_work_folder(work_dir: Path) -> Audit:
    """Every split's ratings, with the scorer's evidence if it has been trained."""
    if not (work_dir / CORPUS).is_dir():
        raise InputError(f"{work_dir} has no {CORPUS}. Run the recipe's first stages, or give a table of ratings.")
    utterances = read_utterances(work_dir / CORPUS)
    design = build_design(ratings_of(utterances), str(work_dir / CORPUS))
    audit = audit_design(design)
    if any(utterance.synthetic for utterance in utterances):
        audit.notes.append("The corpus holds synthetic speech.")
    if (work_dir / PREDICTIONS).exists():
        add_neural_evidence(audit, design, utterances, work_dir / PREDICTIONS)
    return audit


def write_work_folder_audit(work_dir: Path, out_dir: Path) -> Audit:
    audit = audit_work_folder(work_dir)
    write_audit(audit, out_dir)
    return audit
