"""Kaldi's text files: data-directory tables and CTM."""

import subprocess
from pathlib import Path
from urllib.parse import quote

from earmark.errors import InputError
from earmark.io.files import atomic, read_text


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The (key, rest of the line) pairs of a table such as `text` or `wav.scp`, repeated keys included."""
    rows = (line.split(maxsplit=1) for line in read_text(path).splitlines() if line.strip())
    return [(key, "".join(rest).strip()) for key, *rest in rows]


def is_pipe(audio: str) -> bool:
    return audio.rstrip().endswith("|")


def run_pipe(command: str, target: Path, working_folder: Path) -> None:
    """Save what a wav.scp pipe prints. This runs the corpus's own shell code, so the user must have opted in."""
    with atomic(target) as partial, partial.open("wb") as file:
        shell = ["bash", "-o", "pipefail", "-c", command.rstrip().removesuffix("|")]
        done = subprocess.run(shell, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, cwd=working_folder)
        if done.returncode:
            raise InputError(f"the pipe '{command}' failed: {done.stderr.decode(errors='replace').strip()[-200:]}")


def key_of(name: str) -> str:
    """A name that is safe as a Kaldi key and as a file name. Spaces, slashes and the like are percent-encoded."""
    return "".join(letter if letter.isalnum() or letter in "-_.'" else quote(letter, safe="") for letter in name)


def ctm_line(utterance_id: str, start_seconds: float, end_seconds: float, label: str) -> str:
    return f"{key_of(utterance_id)} 1 {start_seconds:.2f} {end_seconds - start_seconds:.2f} {label}\n"
