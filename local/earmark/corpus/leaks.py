"""The ways in which a model could be tested on what it learnt from. `digests` are of each utterance's audio, by id."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from earmark.corpus.utterance import SPLITS, Utterance
from earmark.io.files import read_text, write_bytes

_FAMILIAR = "familiar_speakers.json"
_FINGERPRINT_DIGITS = 16
_SERIAL_NUMBER = re.compile(r"\D{0,12}\d+")  # 1, s01, speaker_12: any corpus may have these


class Familiar(msgspec.Struct):
    """A corpus's speakers whom its starting model learnt from."""

    speakers: list[str] = []
    namesakes: list[str] = []  # they share only a serial number with one who was

    @classmethod
    def among(
        cls, utterances: Sequence[Utterance], digests: Mapping[str, str], names: Iterable[str], known: Mapping[str, str]
    ) -> Familiar:
        """`names` are the model's speakers, and `known` their `fingerprints`."""
        matches = {(u.speaker, known[key]) for u in utterances if (key := digests[u.id][:_FINGERPRINT_DIGITS]) in known}
        is_same_corpus = any(ours == theirs for ours, theirs in matches)
        named_alike = {utterance.speaker for utterance in utterances}.intersection(names)
        speakers = {name for name in named_alike if is_same_corpus or not _SERIAL_NUMBER.fullmatch(name)}
        speakers |= {ours for ours, _ in matches}
        return cls(sorted(speakers), sorted(named_alike - speakers))

    @classmethod
    def read(cls, data: Path) -> Familiar:
        return msgspec.json.decode(read_text(data / _FAMILIAR), type=cls) if (data / _FAMILIAR).exists() else cls()

    def write(self, data: Path) -> None:
        write_bytes(data / _FAMILIAR, msgspec.json.encode(self))


def fingerprints(utterances: Iterable[Utterance], digests: Mapping[str, str]) -> dict[str, str]:
    """What a model keeps of its recordings, to know them again: each one's speaker, under the start of its digest."""
    return {digests[utterance.id][:_FINGERPRINT_DIGITS]: utterance.speaker for utterance in utterances}


def across_splits(utterances: Sequence[Utterance], digests: Mapping[str, str]) -> dict[str, str]:
    """The ids to drop, each with the reason: a later split has its speaker or its audio. Test always stays whole."""
    in_order = sorted(utterances, key=lambda utterance: SPLITS.index(utterance.split))
    last_split, last_copy = {u.speaker: u.split for u in in_order}, {digests[u.id]: u for u in in_order}
    leaks = {}
    for u in utterances:
        if (later := last_split[u.speaker]) != u.split:
            leaks[u.id] = f"speaker {u.speaker} is in both {u.split} and {later}; keep one"
        elif (copy := last_copy[digests[u.id]]).split != u.split:
            leaks[u.id] = f"it is in {u.split}, but its audio is that of {copy.id} in {copy.split}; keep one"
    return leaks


def aliases(utterances: Sequence[Utterance], digests: Mapping[str, str]) -> dict[str, str]:
    """Speakers who share a recording are one person. From each further id of theirs to the first."""
    first_owner, earlier = dict[str, str](), dict[str, str]()

    def first_id(speaker: str) -> str:
        while speaker in earlier:
            speaker = earlier[speaker]
        return speaker

    for utterance in utterances:
        owner = first_owner.setdefault(digests[utterance.id], utterance.speaker)
        first, second = sorted(map(first_id, (owner, utterance.speaker)))
        if first != second:
            earlier[second] = first
    return {speaker: first_id(speaker) for speaker in earlier}
