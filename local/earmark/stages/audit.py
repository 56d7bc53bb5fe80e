"""Stage 9: the audit of the assessors."""

from pathlib import Path

from earmark.asim.variants import SCORER
from earmark.audit.folder import PREDICTIONS, audit_corpus
from earmark.console import log
from earmark.corpus.ratings import assessors_of
from earmark.corpus.supervisions import read_utterances
from earmark.report.audit import write_audit
from earmark.stages.job import Job


def audit(job: Job, data: Path, models: Path, out: Path) -> None:
    if len(assessors_of(read_utterances(data))) < 2:
        log("The corpus has fewer than two assessors, so there is no one to compare.")
        return
    result = audit_corpus(data, models / SCORER / PREDICTIONS.name if SCORER in job.settings.train.models else None)
    write_audit(result, out, data.resolve().parent.parent.name)
    log(f"{len(result.assessors)} assessors, {len(result.findings)} findings of bias. See {out / 'index.html'}.")
