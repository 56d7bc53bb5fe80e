"""What the benchmarks share: they call `earmark` as a user would, and print Markdown."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
import numpy as np
import pandas as pd

from earmark.evaluation.metrics import interval, mean
from earmark.io.audio import SAMPLE_RATE
from earmark.report.summary import markdown_table
from earmark.scoring.request import Request
from earmark.scoring.results import Assessment

ROOT = Path(__file__).resolve().parents[2]
CORES = os.process_cpu_count() or 1
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
model_option = click.option("--model", type=FOLDER, help="In place of the default model.")

PAIRS = "TH/S DH/Z DH/D R/L L/N N/NG M/N P/B T/D K/G F/V V/W S/Z S/SH CH/SH CH/JH IY/IH UW/UH EH/AE AA/AH EY/EH OW/AO"
NEIGHBOURS = defaultdict(list)
for pair in PAIRS.split():
    first, second = pair.split("/")
    NEIGHBOURS[first].append(second)
    NEIGHBOURS[second].append(first)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak of its largest process


# A child starts with its parent's peak memory, so a small process has to be the parent.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)
"""


def cost_of(*command: object) -> Cost:
    return Cost(*map(float, subprocess.check_output([sys.executable, "-c", _METER, *map(str, command)]).split()))


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def write_list(path: Path, requests: Sequence[Request]) -> Path:
    pd.DataFrame(map(vars, requests)).to_csv(path, sep="\t", index=False)
    return path


def arctic_sentences(folder: Path) -> list[tuple[Path, str]]:
    return [
        (path, text)
        for speaker in sorted(folder.glob("cmu_us_*"))
        for name, text in re.findall(r'\( (\S+) "(.*)" \)', (speaker / "etc/txt.done.data").read_text())
        if (path := speaker / f"wav/{name}.wav").exists()
    ]


def timit_halves(folder: Path) -> dict[str, list[Path]]:
    """Settings may be chosen on the first half's recordings."""
    speakers = sorted(path for path in folder.iterdir() if path.is_dir())
    halves = {"tuning": speakers[::2], "held-out": speakers[1::2]}
    return {name: [path for one in half for path in sorted(one.glob("*.wav"))] for name, half in halves.items()}


def timit_words(recording: Path) -> tuple[list[str], np.ndarray]:
    """The words, and their (words, 2) starts and ends in seconds."""
    rows = [line.split() for line in recording.with_suffix(".wrd").read_text().splitlines()]
    return [row[2] for row in rows], np.array([row[:2] for row in rows], float) / SAMPLE_RATE


BOUNDARY_COLUMNS = ["Mean boundary error", "Within 50 ms", "Words not found"]
Times = Sequence[tuple[float | None, float | None]]  # of a recording's words; empty if it could not be aligned


def boundary_cells(recordings: Sequence[Path], found: Sequence[Times]) -> list[str]:
    """A word that was not found counts as outside 50 ms."""
    pairs = zip((timit_words(recording)[1] for recording in recordings), found, strict=True)
    errors = 1000 * abs(np.vstack([truth - np.array(times or np.nan, float) for truth, times in pairs]))
    missed = f"{np.isnan(errors[:, 0]).sum()} of {len(errors)}"
    return [f"{np.nanmean(errors):.1f} ms", f"{np.mean(errors <= 50):.1%}", missed]


def word_times(recordings: Sequence[Path], model: Path | None) -> list[Times]:
    results = run_list("align", [Request(path, " ".join(timit_words(path)[0])) for path in recordings], model)
    return [[(word.start, word.end) for word in result.expected_words] for result in results]


def run_list(command: str, requests: Sequence[Request], model: Path | None) -> list[Assessment]:
    """`earmark COMMAND --list --force --json`. A result has a message if it would have been refused."""
    with tempfile.TemporaryDirectory() as folder:
        table = write_list(Path(folder) / "list.tsv", requests)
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
