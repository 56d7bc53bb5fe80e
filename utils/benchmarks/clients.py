#!/usr/bin/env python3
"""A warm server with one client and with sixteen, beside `earmark score --list` on the same recordings.

The list's start-up, which is what it takes for one recording, is not counted against it.
"""

import http.client
import json
import random
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import click
import httpx
from common import FOLDER, model_option, print_table, seconds_for, write_list

from earmark.corpus.supervisions import read_utterances
from earmark.scoring.request import Request

CLIENTS = 16
Form = tuple[bytes, dict[str, str]]  # a body and its headers


@contextmanager
def server(options: Sequence[str]) -> Iterator[int]:
    with subprocess.Popen(["earmark", "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(int(found[1]) for line in process.stderr or () if (found := re.search(r":(\d+)/", line)))
        finally:
            process.terminate()


def form_of(request: Request) -> Form:
    path = Path(str(request.audio))
    built = httpx.Request("POST", "/", files={"audio": (path.name, path.read_bytes())}, data={"text": request.text})
    return built.read(), {"Content-Type": built.headers["Content-Type"]}


def from_server(port: int, forms: Sequence[Form], clients: int) -> Iterator[bytes]:
    """The clients share the cores with the server, so they are the lightest that Python has."""
    own = threading.local()

    def connect() -> None:
        own.connection = http.client.HTTPConnection("127.0.0.1", port)

    def post(form: Form) -> bytes:
        own.connection.request("POST", "/v1/score", *form)
        return own.connection.getresponse().read()

    with ThreadPoolExecutor(clients, initializer=connect) as pool:
        yield from pool.map(post, forms)


def from_list(requests: Sequence[Request], options: Sequence[str]) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        table = write_list(Path(folder) / "list.tsv", requests)
        yield from subprocess.check_output(["earmark", "score", "--list", table, "--json", *options]).splitlines()


def timed(answers: Iterator[bytes]) -> tuple[float, list[object]]:
    lines: list[bytes] = []
    return seconds_for(lambda: lines.extend(answers)), list(map(json.loads, lines))


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.option("--clips", default=400, help="How many test recordings to score.")
@model_option
def main(work: Path, clips: int, model: Path | None) -> None:
    test = [utterance for utterance in read_utterances(work / "data/valid") if utterance.split == "test"]
    requests = [Request(each.audio, " ".join(each.words)) for each in random.Random(0).sample(test, clips)]
    forms, options = list(map(form_of, requests)), ["--model", str(model)] if model else []
    with server(options) as port:
        timed(from_server(port, forms[:CLIENTS], CLIENTS))  # a busy server opens a second session of the encoder
        runs = {
            "One client": timed(from_server(port, forms[: clips // 4], 1)),
            f"{CLIENTS} clients": timed(from_server(port, forms, CLIENTS)),
        }
    start_up, (seconds, listed) = timed(from_list(requests[:1], options))[0], timed(from_list(requests, options))
    of_list = (clips - 1) / (seconds - start_up)
    rows = [["`--list`", str(clips), f"{of_list:.1f}", "100%", ""]]
    for name, (seconds, results) in runs.items():
        rate, equal = len(results) / seconds, sum(own == other for own, other in zip(results, listed, strict=False))
        rows.append([name, str(len(results)), f"{rate:.1f}", f"{rate / of_list:.0%}", str(equal)])
    print_table(["Way", "Recordings", "Recordings a second", "Of the list's", "Results equal to the list's"], rows)


if __name__ == "__main__":
    main()
