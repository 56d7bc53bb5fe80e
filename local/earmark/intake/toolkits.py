"""Corpora in Kaldi's layout and in lhotse's. Nothing in them is run or fetched here."""

import re
from collections.abc import Iterator
from pathlib import Path

from lhotse import CutSet, Recording, RecordingSet, SupervisionSegment, SupervisionSet, load_manifest

from earmark.corpus.utterance import SPLITS, Rejection, Split, Utterance
from earmark.cuts import manifests
from earmark.errors import InputError
from earmark.io.kaldi import is_pipe, read_pairs

_MANIFEST = re.compile(r".*(recordings|supervisions|cuts).*\.jsonl?(\.gz)?")
_WHOLE_WITHIN_SECONDS = 0.01


def read_kaldi(corpus: Path) -> Iterator[Utterance | Rejection]:
    """One data directory, or several side by side, which may be named for their splits."""
    for index in sorted([*corpus.glob("wav.scp"), *corpus.glob("*/wav.scp")]):
        folder, sources = index.parent, _unique(index)
        speakers, segments = _unique(folder / "utt2spk"), _unique(folder / "segments", optional=True)
        metadata = {name: _unique(folder / f"spk2{name}", optional=True) for name in ("gender", "age")}
        texts = read_pairs(folder / "text")
        for name in sorted((segments or sources).keys() - dict(texts).keys()):
            yield Rejection(name, f"it has no line in {folder / 'text'}; add its transcript")
        for name, text in texts:
            try:
                recording, *times = segments[name].split() if segments else [name]
                start, end = map(float, times[:2]) if segments else (0.0, None)
                speaker, source = speakers[name], sources[recording]
            except (KeyError, ValueError):
                yield Rejection(name, f"its line in utt2spk, wav.scp or segments in {folder} is missing or malformed")
                continue
            yield Utterance(
                id=name,
                audio=source if is_pipe(source) else _found(source, folder),
                span=None if end is None else (start, end),
                speaker=speaker,
                words=text.split(),
                split=_split_named_in(folder.name if folder != corpus else ""),
                metadata={key: table[speaker] for key, table in metadata.items() if speaker in table},
            )


def read_lhotse(corpus: Path) -> Iterator[Utterance | Rejection]:
    """Recordings with supervisions, or failing those, cuts."""
    paths = [path for path in sorted(corpus.iterdir()) if _MANIFEST.fullmatch(path.name)]
    loaded = {path: _load(path) for path in paths}
    recordings = {r.id: r for found in loaded.values() if isinstance(found, RecordingSet) for r in found}
    has_supervisions = any(isinstance(found, SupervisionSet) for found in loaded.values())
    for path, found in loaded.items():
        if isinstance(found, SupervisionSet):
            yield from (_entry(own, recordings.get(own.recording_id), 0.0, path) for own in found)
        elif isinstance(found, CutSet) and not has_supervisions:
            for cut in found:
                recording = getattr(cut, "recording", None)
                yield from (_entry(own, recording, cut.start, path) for own in cut.supervisions)


def _load(path: Path) -> object:
    try:
        return load_manifest(path)
    except (ValueError, KeyError, TypeError, EOFError, OSError, AssertionError) as error:
        raise InputError(f"{path}: not a lhotse manifest ({error}). Write it again, or move it away.") from error


def _entry(own: SupervisionSegment, recording: Recording | None, offset: float, path: Path) -> Utterance | Rejection:
    if recording is None or recording.transforms or [s.type for s in recording.sources] not in (["file"], ["command"]):
        return Rejection(own.id, f"in {path.name}, its recording is missing or is not one plain file; export it as one")
    (source,) = recording.sources
    audio = f"{source.source} |" if source.type == "command" else _found(source.source, path.parent)
    if "earmark_format" in (own.custom or {}):
        utterance = manifests.utterance_of(own)
    else:
        extra = {"gender": own.gender, "age": (own.custom or {}).get("age")}
        metadata = {key: str(value) for key, value in extra.items() if value}
        words, split = (own.text or "").split(), _split_named_in(path.name)
        utterance = Utterance(own.id, audio, own.speaker or "", words, split, metadata=metadata)
    if abs(own.duration - recording.duration) > _WHOLE_WITHIN_SECONDS:
        utterance.span = offset + own.start, offset + own.end
    utterance.audio = audio
    return utterance


def _unique(path: Path, optional: bool = False) -> dict[str, str]:
    table: dict[str, str] = {}
    for key, value in [] if optional and not path.exists() else read_pairs(path):
        if table.setdefault(key, value) != value:
            raise InputError(f"{path} gives {key} two different values. Keep one.")
    return table


def _found(source: str, folder: Path) -> str:
    """Both toolkits write paths relative to a recipe's folder, which lies somewhere above the data's."""
    return str(
        next((base / source for base in (folder, *folder.parents) if (base / source).is_file()), folder / source)
    )


def _split_named_in(name: str) -> Split:
    return next((split for split in SPLITS if split in re.split(r"[^a-z]+", name.lower())), "train")
