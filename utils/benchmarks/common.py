"""What the scoring benchmarks share: they call `earmark` as a user would, and print Markdown."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
import numpy as np
import pandas as pd

from earmark.evaluation.metrics import interval, mean
from earmark.report.summary import markdown_table
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
model_option = click.option("--model", type=FOLDER, help="In place of the default model.")


def run_list(command: str, requests: Sequence[Request], model: Path | None) -> list[Assessment]:
    """`earmark COMMAND --list --force --json`. A result has a message if it would have been refused."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "list.tsv"
        pd.DataFrame(map(vars, requests)).to_csv(table, sep="\t", index=False)
        options = ["--list", str(table), "--force", "--json", *(["--model", str(model)] if model else [])]
        lines = subprocess.run(["earmark", command, *options], check=True, stdout=subprocess.PIPE).stdout
    return msgspec.json.Decoder(Assessment).decode_lines(lines)


def figure(estimate: np.ndarray, form: str = ".3f") -> str:
    low, high = interval(estimate)
    return f"{estimate[0]:{form}} ({low:{form}} to {high:{form}})"


def rate_row(label: str, outcomes: Sequence[tuple[str, bool]]) -> list[str]:
    """From (speaker, outcome) pairs."""
    speakers, happened = zip(*outcomes, strict=True)
    numbers = np.unique(speakers, return_inverse=True)[1]
    return [label, f"{len(outcomes):,}", figure(mean(np.array(happened, float), numbers), ".1%")]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(markdown_table([header, *rows]), end="\n\n", flush=True)
