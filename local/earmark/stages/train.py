"""Stage 7: one folder and one job for each configured model, so that changing one retrains no other."""

from pathlib import Path

from earmark.console import log
from earmark.errors import DivergedError
from earmark.files import read_text, write_text
from earmark.models.variants import SCORER, check_models, variant
from earmark.stages import record
from earmark.stages.job import Job

FAILED = "failed.txt"  # in place of predictions, with the cause
_PENDING = "log/pending.txt"


def plan(job: Job, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    """Print how many models need training."""
    settings, inputs = job.settings, {data: 2, features: 3, posteriors: 5, gop: 6}
    check_models(settings)
    for folder, stage in inputs.items():
        record.require(folder, stage, settings)
    pending = []
    for name in settings.train.models:
        own = (
            {"scorer": settings.scorer, "leniency": settings.leniency}
            if name == SCORER
            else {"asim": variant(name, settings)}
        )
        if record.begin(out / name, own | {"labels": settings.labels}, list(inputs)):
            pending.append(name)
    write_text(out / _PENDING, "\n".join(pending))
    log(f"Training {', '.join(pending)}." if pending else f"{out} is up to date.")
    print(len(pending))


def train(job: Job, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    from earmark.stages import asim, scorer  # they import torch, which `plan` should not wait for

    name = read_text(out / _PENDING).split()[job.number - 1]
    try:
        if name == SCORER:
            scorer.train(job.settings, data, features, posteriors, gop, out / name)
        else:
            asim.train(name, job.settings, data, gop, out / name)
    except DivergedError as error:  # a result like any other; the remaining models still finish
        log(str(error))
        write_text(out / name / FAILED, str(error))
    record.finish(out / name)
