"""The audit of a recipe's work folder."""

from pathlib import Path

from earmark.audit.analysis import audit_design
from earmark.audit.design import build_design
from earmark.audit.fair import add_grade_changes
from earmark.audit.neural import add_neural_evidence
from earmark.audit.ratings import ratings_of
from earmark.audit.results import Audit
from earmark.corpus.supervisions import read_utterances
from earmark.errors import InputError

CORPUS = Path("data/valid")
PREDICTIONS = Path("exp/models/scorer/phone_predictions.tsv")


def audit_work_folder(work_dir: Path, pass_mark: str | None = None) -> Audit:
    if not (work_dir / CORPUS).is_dir():
        raise InputError(f"{work_dir} has no {CORPUS}. Run the recipe's first stages, or give a table of ratings.")
    audit = audit_corpus(work_dir / CORPUS, work_dir / PREDICTIONS)
    if pass_mark is not None:
        add_grade_changes(audit, pass_mark)
    return audit


def audit_corpus(data: Path, predictions: Path | None) -> Audit:
    """Every split's ratings, with the scorer's evidence if it has been trained."""
    utterances = read_utterances(data)
    design = build_design(ratings_of(utterances), str(data))
    audit = audit_design(design)
    if any(utterance.synthetic for utterance in utterances):
        audit.synthetic = True
        audit.notes.append("The corpus holds synthetic speech.")
    if predictions and predictions.exists():
        add_neural_evidence(audit, design, utterances, predictions)
    return audit
