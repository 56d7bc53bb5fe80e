"""Utterances as lhotse manifests: one recording and one supervision each."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from lhotse import AudioSource, Recording, RecordingSet, SupervisionSegment, SupervisionSet

from earmark.corpus.supervisions import SUPERVISIONS, to_custom
from earmark.corpus.utterance import Utterance
from earmark.io.audio import Audio
from earmark.io.files import atomic, read_text, write_text
from earmark.io.kaldi import key_of

RECORDINGS = "recordings.jsonl.gz"
_AUDIO_DIGESTS = "audio.sha256"


def recording_of(utterance: Utterance, audio: Audio) -> Recording:
    source = AudioSource("file", list(range(audio.source_channels)), utterance.audio)
    seconds = audio.source_samples / audio.source_rate
    return Recording(utterance.id, [source], audio.source_rate, audio.source_samples, seconds)


def supervision_of(utterance: Utterance, recording: Recording) -> SupervisionSegment:
    return SupervisionSegment(
        id=utterance.id,
        recording_id=recording.id,
        start=0.0,
        duration=recording.duration,
        text=" ".join(utterance.words),
        speaker=utterance.speaker,
        gender=utterance.metadata.get("gender"),
        custom=to_custom(utterance),
    )


def write_manifests(folder: Path, entries: Iterable[tuple[Utterance, Recording]]) -> None:
    with (
        atomic(folder / RECORDINGS) as recordings_path,
        atomic(folder / SUPERVISIONS) as supervisions_path,
        RecordingSet.open_writer(recordings_path) as recordings,
        SupervisionSet.open_writer(supervisions_path) as supervisions,
    ):
        for utterance, recording in entries:
            recordings.write(recording)
            supervisions.write(supervision_of(utterance, recording))


def iter_recordings(folder: Path) -> Iterator[Recording]:
    """In the utterances' order."""
    return iter(RecordingSet.from_jsonl_lazy(folder / RECORDINGS))


def read_recordings(folder: Path) -> dict[str, Recording]:
    return {recording.id: recording for recording in iter_recordings(folder)}


def write_audio_digests(folder: Path, digests: Mapping[str, str]) -> None:
    """Of the decoded samples, by id. They tell a recording from any other, whatever its name or container."""
    write_text(folder / _AUDIO_DIGESTS, "".join(f"{key_of(name)} {digest}\n" for name, digest in digests.items()))


def read_audio_digests(folder: Path) -> dict[str, str]:
    pairs = (line.rpartition(" ") for line in read_text(folder / _AUDIO_DIGESTS).splitlines())
    return {unquote(key): digest for key, _, digest in pairs}
