"""The commands that the scripts in steps/ are made of."""

import importlib
from pathlib import Path

import click

from earmark.extras import require

PATH = click.Path(path_type=Path)
UP_TO_DATE = 3  # the exit status that utils/step.sh takes for "nothing to do"

config_option = click.option("--config", type=PATH, help="Settings, in TOML.")


@click.command(hidden=True)
@config_option
@click.option("--job", default=1, help="Which job this is, from 1.")
@click.option("--nj", default=1, help="How many jobs share the work.")
@click.argument("name")
@click.argument("paths", nargs=-1, type=PATH)
def stage(config: Path | None, job: int, nj: int, name: str, paths: tuple[Path, ...]) -> None:
    """Call the function NAME (module.function) of earmark.stages."""
    from earmark.stages.job import Job
    from earmark.stages.settings import read_settings

    require("train", "A recipe")
    module, _, function = name.partition(".")
    settings = read_settings(config)
    getattr(importlib.import_module(f"earmark.stages.{module}"), function)(Job(settings, job, nj), *paths)


@click.group(hidden=True)
def step() -> None:
    """Keep the record of what made a folder."""


@step.command()
@config_option
@click.option("--settings", "sections", multiple=True, help="A section of the settings that the step depends on.")
@click.option("--input", "inputs", multiple=True, type=(PATH, int), help="An earlier step's folder, and its stage.")
@click.option("--source", "sources", multiple=True, type=PATH, help="A file or folder of the user's.")
@click.option("--function", "functions", multiple=True, help="A function of earmark.stages that the step runs.")
@click.option("--incremental", is_flag=True, help="Keep the files if only an input changed. The step updates them.")
@click.option("--models", type=PATH, help="Stage 7's folder, in which each configured model is an input.")
@click.argument("folder", type=PATH)
def begin(
    config: Path | None,
    sections: tuple[str, ...],
    inputs: tuple[tuple[Path, int], ...],
    sources: tuple[Path, ...],
    functions: tuple[str, ...],
    incremental: bool,
    models: Path | None,
    folder: Path,
) -> None:
    """Make FOLDER ready for work, or exit with status 3 if it is up to date."""
    from earmark.asim.variants import runs
    from earmark.stages import record
    from earmark.stages.prerequisites import Prerequisites
    from earmark.stages.settings import read_settings
    from earmark.stages.train import native_corpus, sections_of

    settings = read_settings(config)
    trainings = runs(settings)  # a mistake in them is refused by the first stage, not the seventh
    if not inputs:
        native_corpus(settings)
    prerequisites, folders = Prerequisites(settings), [path for path, _ in inputs]
    for path, number in inputs:
        prerequisites.require(path, number)
    if models:
        for run in trainings:
            prerequisites.require(models / run.folder, 7, sections_of(run, settings))
            folders.append(models / run.folder)
    if "validation" in sections and settings.validation.lexicon:
        sources += (Path(settings.validation.lexicon),)
    if "encoder" in sections and Path(settings.encoder.name).is_dir():
        sources += (Path(settings.encoder.name),)
    if "start" in sections and Path(settings.start.model).is_absolute():
        sources += (Path(settings.start.model),)
    if "start" in sections and settings.start.model:  # whether the model fits depends on these
        sections += ("encoder", "align", "posteriors")
    used = {section: getattr(settings, section) for section in sections}
    if not record.begin(folder, used, folders, sources, functions, incremental):
        raise SystemExit(UP_TO_DATE)


@step.command()
@click.argument("folder", type=PATH)
def finish(folder: Path) -> None:
    """Mark FOLDER as a result."""
    from earmark.stages import record

    record.finish(folder)
