"""The ways in which a model could be tested on what it learnt from. `digests` are of each utterance's audio, by id."""

from collections.abc import Mapping, Sequence

from earmark.corpus.utterance import SPLITS, Utterance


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
