"""Stages 0 and 1: a recipe's prepare.py fetches its corpus and reads it, and the result becomes lhotse manifests."""

import hashlib
import runpy
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
from lhotse import Recording

from earmark.console import log, progress
from earmark.corpus import kaldi
from earmark.corpus.audio import decode
from earmark.corpus.manifests import recording_of, write_manifests
from earmark.corpus.rejections import write_rejections
from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError
from earmark.files import write_text
from earmark.stages.job import Job

AUDIO_DIGESTS = "audio.sha256"  # lets later stages notice a recording that changed but kept its length


def fetch(job: Job, reader: Path, out: Path) -> None:
    _function(reader, "fetch")(out, job.settings.corpus)


def prepare(job: Job, reader: Path, corpus: Path, out: Path) -> None:
    entries = list(_function(reader, "read")(corpus.resolve()))
    if not entries:
        raise InputError(f"{corpus}: {reader.name} found no utterances here. Check --corpus.")
    copies = Counter(entry.id for entry in entries)

    def examine(entry: Utterance | Rejection) -> tuple[Utterance, Recording, str] | Rejection:
        if copies[entry.id] > 1:
            return Rejection(entry.id, f"{copies[entry.id]} utterances have this id; give each its own")
        if isinstance(entry, Rejection):
            return entry
        try:
            utterance = msgspec.convert(msgspec.to_builtins(entry), Utterance)
            if kaldi.is_pipe(utterance.audio):
                utterance.audio = str(_run_pipe(job, utterance, corpus, out))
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
    write_text(out / AUDIO_DIGESTS, "".join(f"{kaldi.key_of(u.id)} {digest}\n" for u, _, digest in kept))
    write_rejections(out, [outcome for outcome in outcomes if isinstance(outcome, Rejection)])
    log(f"{len(kept)} of {len(entries)} utterances have readable audio.")


def _run_pipe(job: Job, utterance: Utterance, corpus: Path, out: Path) -> Path:
    if not job.settings.manifests.allow_pipes:
        raise InputError(
            "its audio is a shell command, which was not run; "
            "if you trust this corpus, set allow_pipes = true under [manifests]"
        )
    target = out.resolve() / "audio" / f"{kaldi.key_of(utterance.id)}.wav"
    kaldi.run_pipe(utterance.audio, target, corpus)
    return target


def _function(reader: Path, name: str) -> Callable[..., Any]:
    """A function of the recipe's own code."""
    functions = runpy.run_path(str(reader))
    if name not in functions:
        raise InputError(f"{reader} has no {name}() function. Add one, or give --corpus. See docs/recipes.md.")
    return functions[name]
