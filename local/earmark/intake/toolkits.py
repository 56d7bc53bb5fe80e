"""Corpora in Kaldi's layout and in lhotse's. Nothing in them is run or fetched here."""

import re
from collections.abc import Iterator
from pathlib import Path

from lhotse import CutSet, Recording, RecordingSet, SupervisionSegment, SupervisionSet, load_manifest

from earmark.console import log
from earmark.corpus.split import split_named_in
from earmark.corpus.supervisions import from_custom
from earmark.corpus.utterance import Rejection, Split, Utterance
from earmark.errors import InputError
from earmark.io.kaldi import is_pipe, read_pairs

_MANIFEST = re.compile(r".*(recordings|supervisions|cuts).*\.jsonl?(\.gz)?")
_WHOLE_WITHIN_SECONDS = 0.01


def read_kaldi(corpus: Path) -> Iterator[Utterance | Rejection]:
    """One data directory, or several side by side, which may be named for their splits."""
    folders = {index.parent: index.parent.name for index in sorted(corpus.glob("*/wav.scp"))}
    for folder, split in _splits({corpus: ""} | folders if (corpus / "wav.scp").exists() else folders).items():
        sources = _unique(folder / "wav.scp")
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
            except KeyError, ValueError:
                yield Rejection(name, f"its line in utt2spk, wav.scp or segments in {folder} is missing or malformed")
                continue
            yield Utterance(
                id=name,
                audio=source if is_pipe(source) else _found(source, folder),
                span=None if end is None else (start, end),
                speaker=speaker,
                words=text.split(),
                split=split,
                metadata={key: table[speaker] for key, table in metadata.items() if speaker in table},
            )


def read_lhotse(corpus: Path) -> Iterator[Utterance | Rejection]:
    """Recordings with supervisions, or failing those, cuts."""
    paths = [path for path in sorted(corpus.iterdir()) if _MANIFEST.fullmatch(path.name)]
    loaded = {path: _load(path) for path in paths}
    recordings = {r.id: r for found in loaded.values() if isinstance(found, RecordingSet) for r in found}
    has_supervisions = any(isinstance(found, SupervisionSet) for found in loaded.values())
    labelled = {
        path: found
        for path, found in loaded.items()
        if isinstance(found, SupervisionSet if has_supervisions else CutSet)
    }
    for path, split in _splits({path: path.name for path in labelled}).items():
        if has_supervisions:
            yield from (_entry(own, recordings.get(own.recording_id), 0.0, path, split) for own in labelled[path])
        else:
            for cut in labelled[path]:
                recording = getattr(cut, "recording", None)
                yield from (_entry(own, recording, cut.start, path, split) for own in cut.supervisions)


def _load(path: Path) -> object:
    try:
        return load_manifest(path)
    except (ValueError, KeyError, TypeError, EOFError, OSError, AssertionError) as error:
        raise InputError(f"{path}: not a lhotse manifest ({error}). Write it again, or move it away.") from error


def _entry(
    own: SupervisionSegment, recording: Recording | None, offset: float, path: Path, split: Split
) -> Utterance | Rejection:
    if recording is None or recording.transforms or [s.type for s in recording.sources] not in (["file"], ["command"]):
        return Rejection(own.id, f"in {path.name}, its recording is missing or is not one plain file; export it as one")
    (source,) = recording.sources
    audio = f"{source.source} |" if source.type == "command" else _found(source.source, path.parent)
    if "earmark_format" in (own.custom or {}):
        utterance = from_custom(own.id, own.custom)
    else:
        extra = {"gender": own.gender, "age": (own.custom or {}).get("age")}
        metadata = {key: str(value) for key, value in extra.items() if value}
        utterance = Utterance(own.id, audio, own.speaker or "", (own.text or "").split(), split, metadata=metadata)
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


def _splits(names: dict[Path, str]) -> dict[Path, Split]:
    """Where none is named for a split they are one pool. Beside those that are, another could be anything."""
    named = {path: split_named_in(name) for path, name in names.items()}
    if any(named.values()) and (unnamed := [path for path, split in named.items() if not split and names[path]]):
        raise InputError(
            f"{unnamed[0]}: its name does not say which split it is, though others beside it do. "
            "Put train, dev or test at the end of the name, or move it away."
        )
    splits: dict[Path, Split] = {path: split or "train" for path, split in named.items()}
    if len(splits) > 1:
        log(f"Splits: {', '.join(f'{path.name} is {split}' for path, split in splits.items())}.")
    return splits
