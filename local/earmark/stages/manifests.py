"""Stages 0 and 1: a recipe's prepare.py fetches its corpus and reads it, and the result becomes lhotse manifests."""

import hashlib
import inspect
import os
import re
import runpy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
from lhotse import Recording

from earmark.console import log, progress
from earmark.corpus.lexicon import Lexicon
from earmark.corpus.rejections import write_rejections
from earmark.corpus.utterance import Rejection, Utterance
from earmark.cuts.aligned import LEXICON
from earmark.cuts.manifests import recording_of, write_audio_digests, write_manifests
from earmark.errors import InputError
from earmark.io import kaldi
from earmark.io.audio import SAMPLE_RATE, decode, read_audio, write_audio
from earmark.stages import record
from earmark.stages.job import Job

_OVERSHOOT_SECONDS = 0.5  # Kaldi's own tolerance
_SHELL_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s|<]+)""")
_ONE_AT_A_TIME, _whole = Lock(), lru_cache(maxsize=2)(read_audio)  # neighbouring segments share a recording


def fetch(job: Job, reader: Path, out: Path) -> None:
    _function(reader, "fetch")(out, job.settings.corpus)


def prepare(job: Job, reader: Path, corpus: Path, out: Path) -> None:
    entries = []
    for entry in read(job, reader, corpus):
        if isinstance(entry, Lexicon):
            entry.write(out / LEXICON)
        else:
            entries.append(entry)
    write(job, entries, corpus, out)


def read(job: Job, reader: Path, corpus: Path) -> Iterable[Utterance | Rejection | Lexicon]:
    """A reader that takes a second argument gets the config's [corpus] table."""
    function = _function(reader, "read")
    return function(*(corpus.resolve(), job.settings.corpus)[: len(inspect.signature(function).parameters)])


def write(job: Job, entries: Sequence[Utterance | Rejection], corpus: Path, out: Path) -> None:
    if not entries:
        raise InputError(f"{corpus}: no utterances were found here. Check --corpus.")
    copies = Counter(entry.id for entry in entries)
    record.watch(out, (path for entry in entries if isinstance(entry, Utterance) for path in _files_of(entry, corpus)))

    def examine(entry: Utterance | Rejection) -> tuple[Utterance, Recording, str] | Rejection:
        if copies[entry.id] > 1:
            return Rejection(entry.id, f"{copies[entry.id]} utterances have this id; give each its own")
        if isinstance(entry, Rejection):
            return entry
        try:
            utterance = msgspec.convert(msgspec.to_builtins(entry), Utterance)
            if kaldi.is_pipe(utterance.audio):
                utterance.audio = str(_run_pipe(job, utterance, corpus, out))
            if utterance.span:
                utterance.audio, utterance.span = str(_cut_out(utterance, utterance.span, out)), None
            audio = decode(Path(utterance.audio))
        except InputError as error:
            return Rejection(entry.id, str(error))
        except msgspec.ValidationError as error:
            return Rejection(entry.id, f"a field has the wrong type ({error}); correct it in the corpus")
        return utterance, recording_of(utterance, audio), hashlib.sha256(audio.samples.data).hexdigest()

    with ThreadPoolExecutor(job.count) as pool:
        outcomes = list(progress(pool.map(examine, entries), "reading audio", len(entries)))
    kept = sorted((outcome for outcome in outcomes if isinstance(outcome, tuple)), key=lambda kept: kept[0].id)
    write_manifests(out, [(utterance, recording) for utterance, recording, _ in kept])
    write_audio_digests(out, {utterance.id: digest for utterance, _, digest in kept})
    write_rejections(out, [outcome for outcome in outcomes if isinstance(outcome, Rejection)])
    log(f"{len(kept)} of {len(entries)} utterances have readable audio.")


def _files_of(utterance: Utterance, corpus: Path) -> list[str]:
    """Of a pipe, those that its command names."""
    if not kaldi.is_pipe(audio := str(utterance.audio)):
        return [str(Path(audio).absolute())]
    words = (str(corpus.absolute() / "".join(word)) for word in _SHELL_WORD.findall(audio))
    return [path for path in words if os.path.isfile(path)]  # noqa: PTH113 - pathlib raises on a very long word


def _run_pipe(job: Job, utterance: Utterance, corpus: Path, out: Path) -> Path:
    if not job.settings.manifests.allow_pipes:
        raise InputError(
            "its audio is a shell command, which was not run; "
            "if you trust this corpus, set allow_pipes = true under [manifests]"
        )
    target = out.resolve() / "audio" / f"{kaldi.key_of(utterance.id)}.wav"
    kaldi.run_pipe(utterance.audio, target, corpus)
    return target


def _cut_out(utterance: Utterance, span: tuple[float, float], out: Path) -> Path:
    """An end of -1 is the recording's, as in Kaldi."""
    with _ONE_AT_A_TIME:
        samples = _whole(Path(utterance.audio))
    (start, end), seconds = span, len(samples) / SAMPLE_RATE
    end = seconds if end == -1 else end
    if not 0 <= start < min(end, seconds) or end > seconds + _OVERSHOOT_SECONDS:
        raise InputError(f"{start} to {end} s lies outside {utterance.audio}, which lasts {seconds:.2f} s; correct it")
    target = out.resolve() / "audio" / f"{kaldi.key_of(utterance.id)}.flac"
    write_audio(target, samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])
    return target


def _function(reader: Path, name: str) -> Callable[..., Any]:
    """A function of the recipe's own code."""
    functions = runpy.run_path(str(reader))
    if name not in functions:
        raise InputError(f"{reader} has no {name}() function. Add one, or give --corpus. See docs/recipes.md.")
    return functions[name]
