"""Stage 7: one folder and one job for each configured model and seed, so that changing one retrains no other."""

from pathlib import Path

from earmark.asim.factors import check_factors
from earmark.asim.variants import Run, runs
from earmark.config import Section
from earmark.console import log
from earmark.corpus.supervisions import read_utterances
from earmark.errors import DivergedError, InputError
from earmark.io.files import read_text, write_text
from earmark.stages import record
from earmark.stages.job import Job
from earmark.stages.prerequisites import Prerequisites
from earmark.stages.settings import Settings

FAILED = "failed.txt"  # in place of predictions, with the cause
_NATIVE = "native_speech"  # no model's name has an underscore
_PENDING = "log/pending.txt"


def plan(job: Job, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    """Print how many models need training."""
    settings, inputs = job.settings, {data: 2, features: 3, posteriors: 5, gop: 6}
    prerequisites, pending = Prerequisites(settings), []
    for folder, stage in inputs.items():
        prerequisites.require(folder, stage)
    if corpus := native_corpus(settings):
        _prepare_native_speech(settings, corpus, data, features, out / _NATIVE)
    for run in runs(settings):
        function = "train_asim.train" if run.asim else "train_scorer.train"
        own_inputs = [*inputs, out / _NATIVE] if run.is_pretrained else list(inputs)
        if record.begin(out / run.folder, sections_of(run, settings), own_inputs, functions=[function]):
            pending.append(run)
    if factors := {run.model: run.asim.factors for run in pending if run.asim and run.asim.factors}:
        check_factors(factors, read_utterances(data))
    names = [run.folder for run in pending]
    write_text(out / _PENDING, "\n".join(names))
    log(f"Training {', '.join(names)}." if pending else f"{out} is up to date.")
    print(len(pending))


def native_corpus(settings: Settings) -> Path | None:
    """Its folder, if a model is pre-trained."""
    if not any(run.is_pretrained for run in runs(settings)):
        return None
    from earmark.cuts.aligned import PHONES  # it imports lhotse

    corpus = Path(settings.native.corpus)
    if not (corpus / PHONES).exists():
        raise InputError(
            f"native.corpus: {corpus} is not a recipe's data/valid. Make one with egs/english/run.sh --stop-stage 2."
        )
    return corpus


def _prepare_native_speech(settings: Settings, corpus: Path, data: Path, features: Path, out: Path) -> None:
    sections = {"native": settings.native, "adapt": settings.adapt}
    if record.begin(out, sections, [data, features], [corpus], ["native.prepare"]):
        from earmark.stages import native  # it imports torch

        native.prepare(settings, data, features, out)
        record.finish(out)


def sections_of(run: Run, settings: Settings) -> dict[str, Section]:
    """The settings that a model depends on."""
    if run.asim:
        return {"asim": run.asim, "labels": settings.labels}
    return {name: getattr(settings, name) for name in ("scorer", "leniency", "start", "labels")}


def train(job: Job, data: Path, features: Path, posteriors: Path, gop: Path, out: Path) -> None:
    from earmark.stages import train_asim, train_scorer  # they import torch, which `plan` should not wait for

    name = read_text(out / _PENDING).split()[job.number - 1]
    own = next(run.asim for run in runs(job.settings) if run.folder == name)
    try:
        if own:
            train_asim.train(name, own, job.settings.labels, data, gop, out / _NATIVE, out / name)
        else:
            train_scorer.train(job.settings, data, features, posteriors, gop, out / name)
    except DivergedError as error:  # a result like any other; the remaining models still finish
        log(str(error))
        write_text(out / name / FAILED, str(error))
    record.finish(out / name)


def outcomes(settings: Settings, models: Path) -> tuple[list[Run], list[Run]]:
    """The configured runs that gave a model, and those that failed."""
    finished, failed = list[Run](), list[Run]()
    for run in runs(settings):
        (failed if (models / run.folder / FAILED).exists() else finished).append(run)
    return finished, failed
