"""The `earmark` command."""

import gc
import io
import sys

import click

from earmark.cli.add_assessor import add_assessor
from earmark.cli.audit import audit
from earmark.cli.compare import compare
from earmark.cli.new_recipe import new_recipe, root
from earmark.cli.score import align, score
from earmark.cli.serve import serve
from earmark.cli.stage import stage, step
from earmark.errors import InputError


@click.group(
    commands=[score, align, compare, audit, add_assessor, new_recipe, root, serve, stage, step],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="earmark")
def earmark() -> None:
    """Judge second-language pronunciation, and audit the people who do."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a redirected one is in the local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Nothing is compiled with it, but torch's optimisers import it, and it would report leaks after gc.freeze.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    try:
        earmark()
    except InputError as error:
        sys.exit(f"earmark: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"earmark: {where}{error.strerror or error}. Check the path, its permissions and the free space.")
    finally:
        gc.freeze()  # or Python spends half a second at exit, searching torch for garbage
