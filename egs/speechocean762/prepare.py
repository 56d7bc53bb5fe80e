"""speechocean762: 5,000 English sentences read by 250 Mandarin speakers, half of them children.

Five experts each scored every phone, word and sentence. The corpus lists their marks in a fixed order without
naming them; the five positions become the assessors a1 to a5.

Zhang et al., "speechocean762: An Open-Source Non-native English Speech Corpus For Pronunciation Assessment",
Interspeech 2021. https://www.openslr.org/101, CC BY 4.0.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.console import log
from earmark.corpus.phones import ARPABET, base_phone
from earmark.corpus.utterance import WORD_ASPECTS, Rating, Rejection, Utterance
from earmark.errors import InputError
from earmark.io.download import download, unpack
from earmark.io.files import read_text
from earmark.io.kaldi import is_pipe, read_pairs

URL = "https://www.openslr.org/resources/101/speechocean762.tar.gz"
ARCHIVE_BYTES = 520_810_923
# OpenSLR publishes no checksum. This is the one that several other projects report for their own downloads.
ARCHIVE_SHA256 = "876c34b828c2ebcc35ba2ff1ba5947d50e6b0162fc4a4af91db0942422b3bdd5"

SENTENCE_FIELDS = {"accuracy": "accuracy", "fluency": "fluency", "prosody": "prosodic", "total": "total"}
# Bare is correct, {X} a heavy accent, (X) wrong or missing, and [X] inserted. A bracket may span several phones.
MARKED_SPAN = re.compile(r"([{(\[])([^})\]]*)[})\]]|([^\s{(\[]+)")
MARK_SCORES = {"": 2.0, "{": 1.0, "(": 0.0}


def fetch(target: Path, settings: dict[str, Any]) -> None:
    if unknown := settings.keys() - {"url", "bytes", "sha256"}:
        raise InputError(f"Unknown setting corpus.{min(unknown)}. The valid names are url, bytes and sha256.")
    archive = target / "speechocean762.tar.gz"
    size, sha256 = settings.get("bytes", ARCHIVE_BYTES), settings.get("sha256", ARCHIVE_SHA256)
    download(settings.get("url", URL), archive, size=size, sha256=sha256, timeout_seconds=60)
    if not (target / "unpacked").exists():
        unpack(archive, target / "unpacked")


def read(corpus: Path) -> Iterator[Utterance | Rejection]:
    root = _root(corpus)
    official, detailed = _scores(root / "resource/scores.json"), _scores(root / "resource/scores-detail.json")
    for split in ("train", "test"):
        texts, speakers, ages, genders = (
            dict(read_pairs(root / split / name)) for name in ("text", "utt2spk", "spk2age", "spk2gender")
        )
        sources = read_pairs(root / split / "wav.scp")
        for name in sorted((texts.keys() | speakers.keys()) - dict(sources).keys()):
            yield Rejection(name, f"it has no line in {root / split / 'wav.scp'}; add its recording")
        for name, source in sources:
            speaker = speakers.get(name, "")
            utterance = Utterance(
                id=name,
                audio=source if is_pipe(source) else str(root / source),
                speaker=speaker,
                words=texts.get(name, "").split(),
                split=split,
                metadata={
                    key: table[speaker] for key, table in (("age", ages), ("gender", genders)) if speaker in table
                },
            )
            try:
                if name in official:
                    utterance.phones = [_symbols(word["phones"]) for word in official[name]["words"]]
                    utterance.consensus = _consensus(official[name])
                if name in detailed:
                    words = detailed[name]["words"]
                    utterance.phones = utterance.phones or [_symbols(word["ref-phones"]) for word in words]
                    experts = range(max(len(word["phones"]) for word in words))
                    utterance.ratings = {f"a{expert + 1}": _rating(detailed[name], expert) for expert in experts}
                yield utterance
            except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
                yield Rejection(
                    name, f"its entry in {root / 'resource'}/scores*.json is incomplete ({error!r}); mend it"
                )


def parse_marks(marked: str) -> tuple[list[float | None], list[int]]:
    """ "B (EH0) [L] R" gives the scores [2, 0, 2] and an insertion before phone 2."""
    scores: list[float | None] = []
    insertions = []
    for bracket, span, bare in MARKED_SPAN.findall(marked):
        if bracket == "[":
            insertions.append(len(scores))
        else:
            scores += [MARK_SCORES[bracket]] * len((span or bare).split())
    return scores, insertions


def _rating(entry: dict[str, Any], expert: int) -> Rating:
    marks = [parse_marks(word["phones"][expert]) for word in entry["words"]]
    return Rating(
        phones=[scores for scores, _ in marks],
        insertions=[(word, phone) for word, (_, insertions) in enumerate(marks) for phone in insertions],
        words={aspect: [word[aspect][expert] for word in entry["words"]] for aspect in WORD_ASPECTS},
        sentence={aspect: entry[field][expert] for aspect, field in SENTENCE_FIELDS.items()},
    )


def _consensus(entry: dict[str, Any]) -> Rating:
    """Mean phone scores and median word and sentence scores: what published results are measured against."""
    return Rating(
        phones=[word["phones-accuracy"] for word in entry["words"]],
        heard=list(map(_heard, entry["words"])) if any(w.get("mispronunciations") for w in entry["words"]) else None,
        words={aspect: [word[aspect] for word in entry["words"]] for aspect in WORD_ASPECTS},
        sentence={aspect: entry[field] for aspect, field in SENTENCE_FIELDS.items()},
    )


def _heard(word: dict[str, Any]) -> list[str | None]:
    """What was said in place of each wrong phone. The corpus's git repository has this; OpenSLR's archive does not.

    S* is a sound most like S, <DEL> is nothing, and <unk> could not be made out. A poor S for S names no substitute.
    """
    expected = list(map(base_phone, _symbols(word["phones"])))
    heard: list[str | None] = [None] * len(expected)
    for error in word.get("mispronunciations") or []:
        index, meant = int(error["index"]), base_phone(error["canonical-phone"])
        if dict(enumerate(expected)).get(index) != meant:  # the marks are still good, so the utterance is kept
            log(f"scores.json: {' '.join(expected)} has no {meant} at {index}, so that mispronunciation is left out.")
            continue
        said = error["pronounced-phone"].upper()
        substitute = base_phone(said.removesuffix("*"))
        heard[index] = "" if said == "<DEL>" else substitute if substitute in ARPABET and substitute != meant else None
    return heard


def _symbols(phones: str | list[str]) -> list[str]:
    return phones.split() if isinstance(phones, str) else phones  # older releases have one string


def _scores(path: Path) -> dict[str, Any]:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON ({error}). Unpack the corpus again.") from error


def _root(corpus: Path) -> Path:
    for root in (corpus, corpus / "speechocean762", corpus / "unpacked/speechocean762"):
        if (root / "train").is_dir():
            return root
    raise InputError(f"{corpus}: no train/ folder here. Give --corpus the unpacked speechocean762 folder.")
