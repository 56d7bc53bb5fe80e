"""`earmark new-recipe`, and `earmark root`, by which its recipes find the stage scripts."""

import shlex
import shutil
import sysconfig
from pathlib import Path

import click

from earmark.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
_TEMPLATE = _PACKAGE / "data" / "recipe"


def scripts_root() -> Path:
    """The folder with path.sh, steps/ and utils/: inside an installed package, or else the checkout."""
    return _PACKAGE / "scripts" if (_PACKAGE / "scripts").is_dir() else _PACKAGE.parents[1]


@click.command(hidden=True)
def root() -> None:
    """Print the folder that holds steps/ and utils/."""
    click.echo(scripts_root())


@click.command("new-recipe")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def new_recipe(folder: Path) -> None:
    """Write a recipe for your own corpus into FOLDER.

    It reads a folder of audio with spreadsheets, a Kaldi data directory, or lhotse manifests.
    """
    files = ("run.sh", "prepare.py", "conf/default.conf")
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already. Name a new folder.")
    (folder / "conf").mkdir(parents=True, exist_ok=True)
    for name in files:
        shutil.copyfile(_TEMPLATE / name, folder / name)
    script = folder / "run.sh"
    if folder.resolve().parent != scripts_root() / "egs":  # there, the relative path stays right in any clone
        search = f"PATH=$PATH:{shlex.quote(sysconfig.get_path('scripts'))} # where earmark was installed\n"
        text = script.read_text().replace("# shellcheck source", search + "# shellcheck source")
        script.write_text(text.replace('$(dirname "$0")/../..', "$(earmark root)"))
    script.chmod(script.stat().st_mode | 0o111)
    click.echo(f"Now run: {shlex.quote(str(script.absolute()))} --corpus YOUR_FOLDER", err=True)
