"""English from learners and from native speakers: five corpora, all under licences that allow commercial use.

--corpus names a folder with any of these in it. Only speechocean762 is rated, and it is required.

speechocean762/   Zhang et al., Interspeech 2021. https://www.openslr.org/101, CC BY 4.0.
librispeech/      Panayotov et al., ICASSP 2015: audiobooks. https://www.openslr.org/31 and /12, CC BY 4.0.
an4/              Carnegie Mellon University, 1991: letters, digits and dates. BSD-style.
speech_commands/  Warden, 2018: single words, recorded at home. CC BY 4.0.
commonvoice/      Mozilla Common Voice 1, cv-valid-*: sentences, recorded at home. CC0. It is downloaded by hand.
"""

import re
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.corpus.tables import read_table
from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError
from earmark.intake.combined import as_corpus
from earmark.io.download import download, unpack
from earmark.io.files import read_text

LEARNERS = runpy.run_path(str(Path(__file__).parents[1] / "speechocean762/prepare.py"))
ARCHIVES = {
    "librispeech/train-clean-5": "https://www.openslr.org/resources/31/train-clean-5.tar.gz",
    "librispeech/test-clean": "https://www.openslr.org/resources/12/test-clean.tar.gz",
    "an4/release": "https://github.com/cmusphinx/an4/archive/b567d132.tar.gz",
    "speech_commands/v0.01": "https://download.tensorflow.org/data/speech_commands_v0.01.tar.gz",
}
NATIVE_ACCENTS = {"us", "canada", "england", "scotland", "wales", "ireland", "australia", "newzealand"}
MOST_COMMANDS = 5000  # of 65,000, which say the same thirty words


def fetch(target: Path, settings: dict[str, Any]) -> None:
    """[corpus.urls] can name a mirror for any of ARCHIVES, and [corpus.speechocean762] is as in that recipe."""
    LEARNERS["fetch"](target / "speechocean762", settings.get("speechocean762", {}))
    for folder, url in ARCHIVES.items():
        if not (target / folder).exists():
            archive = target / f"{folder}.tar.gz"
            download(settings.get("urls", {}).get(folder, url), archive, size=None, sha256=None)
            unpack(archive, target / folder)  # which checks the archive's own checksum


def read(corpus: Path) -> Iterator[Utterance | Rejection]:
    if not (corpus / "speechocean762").is_dir():
        raise InputError(f"{corpus}: no speechocean762/ here. {Path(__file__)} lists the folders that are read.")
    yield from as_corpus("speechocean762", LEARNERS["read"](corpus / "speechocean762"))
    if (folder := corpus / "librispeech").is_dir():
        yield from as_corpus("librispeech", librispeech(folder), native=True, dev_share=0.07, test_share=0.09)
    if (folder := corpus / "an4").is_dir():
        yield from as_corpus("an4", an4(folder), native=True, dev_share=0.1)
    if (folder := corpus / "speech_commands").is_dir():
        yield from as_corpus("commands", speech_commands(folder), native=True, dev_share=0.1, test_share=0.1)
    if (folder := corpus / "commonvoice").is_dir():
        clips = list(common_voice(folder))
        yield from as_corpus("commonvoice", (clip for clip in clips if clip.native), dev_share=0.2)
        yield from as_corpus("crowd", (clip for clip in clips if not clip.native), dev_share=0, test_share=0)


def librispeech(folder: Path) -> Iterator[Utterance]:
    for chapter in _files(folder, "*.trans.txt"):
        for name, *words in map(str.split, read_text(chapter).splitlines()):
            yield Utterance(name, str(chapter.with_name(f"{name}.flac")), name.partition("-")[0], words)


def an4(folder: Path) -> Iterator[Utterance]:
    recordings = {path.stem: path for path in _files(folder, "*.wav")}
    for split in ("train", "test"):
        for transcript in _files(folder, f"an4_{split}.transcription"):
            for text, name in re.findall(r"^(.*)\((\S+)\)", read_text(transcript), re.MULTILINE):
                words = [re.sub(r"\(\d\)", "", word) for word in text.split() if not word.startswith("<")]
                yield Utterance(name, str(recordings.get(name, folder / name)), name.split("-")[1], words, split)


def speech_commands(folder: Path) -> Iterator[Utterance]:
    # Names are hashes of the speakers, so the first few thousand are a random sample of them.
    for path in sorted(_files(folder, "*_nohash_*.wav"), key=lambda path: path.name)[:MOST_COMMANDS]:
        word = path.parent.name
        yield Utterance(f"{word}-{path.stem}", str(path), path.stem.partition("_")[0], [word])


def common_voice(folder: Path) -> Iterator[Utterance]:
    """This release names no speakers. Clips with the same accent, age and gender count as one, and stay together."""
    for table in _files(folder, "cv-valid-*.csv"):
        for row in read_table(table, ("filename", "text", "accent", "age", "gender")).to_dict("records"):
            name = row["filename"].removesuffix(".mp3").replace("/", "-")
            profile = {key: row[key] for key in ("accent", "age", "gender") if row[key]}
            native = row["accent"] in NATIVE_ACCENTS
            yield Utterance(
                id=name,
                audio=str(table.parent / row["filename"]),
                speaker="-".join(profile.values()) if native else name,
                words=row["text"].split(),
                metadata=profile,
                native=native,
            )


def _files(folder: Path, pattern: str) -> list[Path]:
    """At any depth, and through links at the top, which `rglob` would not follow."""
    return sorted([*folder.glob(pattern), *(path for part in folder.iterdir() for path in part.glob(f"**/{pattern}"))])
