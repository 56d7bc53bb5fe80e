"""Several corpora in one recipe."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from earmark.corpus.settings import ValidationSettings
from earmark.corpus.split import complete_splits
from earmark.corpus.utterance import Rejection, Utterance
from earmark.errors import InputError

SEPARATOR = "-"


def as_corpus(
    name: str,
    entries: Iterable[Utterance | Rejection],
    *,
    native: bool = False,
    dev_share: float = ValidationSettings().dev_share,
    test_share: float = ValidationSettings().test_share,
) -> Iterator[Utterance | Rejection]:
    """One reader's entries, under ids and speakers that no other corpus can have.

    Each corpus gets dev and test speakers of its own where it has none. With shares of 0, it is all for training.
    """
    if not name or SEPARATOR in name:
        raise InputError(f"'{name}' cannot name a corpus. Use a word with no '{SEPARATOR}' in it.")
    utterances = []
    for entry in entries:
        entry = replace(entry, id=name + SEPARATOR + entry.id)
        if isinstance(entry, Rejection):
            yield entry
        else:
            speaker = entry.speaker and name + SEPARATOR + entry.speaker
            utterances.append(replace(entry, speaker=speaker, corpus=name, native=native or entry.native))
    if not utterances:
        raise InputError(f"The corpus '{name}' has no utterances. Check its folder, or leave it out.")
    if dev_share or test_share:
        complete_splits(utterances, ValidationSettings(dev_share=dev_share, test_share=test_share))
    yield from utterances
