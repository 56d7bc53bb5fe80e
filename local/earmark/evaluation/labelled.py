"""One split with its alignments and labels, laid end to end: what training and scoring both index into."""

from collections.abc import Set
from functools import cached_property
from pathlib import Path

import numpy as np
from lhotse import MonoCut
from msgspec.structs import replace

from earmark.corpus.leaks import Familiar
from earmark.corpus.phones import SILENCE, PhoneSet
from earmark.corpus.ratings import Scores, assessors_of
from earmark.corpus.utterance import CONSOLIDATED, SPLITS, Split
from earmark.cuts import store
from earmark.cuts.aligned import PHONES, alignment_of, utterance_of
from earmark.evaluation.dawid_skene import DawidSkene
from earmark.evaluation.references import reference_errors
from earmark.evaluation.settings import LabelSettings
from earmark.evaluation.windows import Windows


class Labelled:
    def __init__(
        self,
        cuts: list[MonoCut],
        phones: PhoneSet,
        settings: LabelSettings,
        train: Labelled | None = None,
        withheld: Set[str] = frozenset(),
    ) -> None:
        """The assessors and the Dawid-Skene model are those of `train`, or without it the split's own.

        The ratings of `withheld` speakers are neither learnt from nor evaluated.
        """
        self.cuts, self.withheld, self._phone_set = cuts, withheld, phones
        self.utterances = [
            replace(u, ratings={}, consensus=None) if u.speaker in withheld else u for u in map(utterance_of, cuts)
        ]
        self.alignments = [alignment_of(cut) for cut in self.cuts]
        self.frames = [cut.num_frames for cut in self.cuts]
        self.windows = Windows.sliding(self.alignments, self.frames)
        self.phones = np.concatenate([phones.numbers(alignment.symbols) for alignment in self.alignments])
        self.assessors: list[str] = train.assessors if train else assessors_of(self.utterances)
        self.references = [*self.assessors, *CONSOLIDATED]
        self._phone_counts = [len(alignment.symbols) for alignment in self.alignments]
        sized = zip(self.utterances, self._phone_counts, strict=True)
        errors = np.concatenate([reference_errors(u, self.assessors, count, settings) for u, count in sized])
        marks = errors[:, : len(self.assessors)]
        self.dawid_skene: DawidSkene = train.dawid_skene if train else DawidSkene.fit(marks)
        self.phone_errors = np.column_stack([errors, self.dawid_skene.errors(marks)])

    @cached_property
    def segment_errors(self) -> np.ndarray:
        return self.windows.errors(self.phone_errors)

    def errors(self, level: str) -> np.ndarray:
        return self.segment_errors if level == "segment" else self.phone_errors

    @cached_property
    def panel(self) -> Scores:
        return Scores.joined(list(map(Scores.of_panel, self.utterances, self._phone_counts, strict=True)))

    @cached_property
    def each(self) -> Scores:
        sized = zip(self.utterances, self._phone_counts, strict=True)
        return Scores.joined(Scores.by_assessor(utterance, self.assessors, count) for utterance, count in sized)

    @cached_property
    def heard(self) -> np.ndarray:
        """(phones,) what an assessor heard in a wrong phone's place: its number, 0 for nothing, or NaN if not told."""
        phones, heard = self._phone_set, list[str | None]()
        for utterance, count in zip(self.utterances, self._phone_counts, strict=True):
            ratings = [utterance.consensus, *utterance.ratings.values()]
            told = next((rating.heard for rating in ratings if rating and rating.heard), [[None] * count])
            heard += [SILENCE if symbol == "" else symbol for word in told for symbol in word]
        # A sound that the model has no phone for can never be diagnosed rightly.
        return np.array([np.nan if x is None else phones.numbers([x])[0] if x in phones else -1 for x in heard])

    @cached_property
    def _speaker_numbers(self) -> np.ndarray:
        return np.unique([utterance.speaker for utterance in self.utterances], return_inverse=True)[1]

    def speakers(self, level: str) -> np.ndarray:
        """The speaker's number for each item of a level."""
        numbers = self._speaker_numbers
        if level == "segment":
            return numbers[self.windows.utterance]
        counts = {"phone": self._phone_counts, "word": [len(utterance.words) for utterance in self.utterances]}
        return numbers if level == "sentence" else numbers.repeat(counts[level])


def read_labelled(data: Path, gop: Path, settings: LabelSettings) -> dict[Split, Labelled]:
    """Every split, on the best alignment there is.

    Unless test has speakers of its own, all ratings are withheld. So are those in test that a starting model knows.
    """
    phones, parts = PhoneSet.read(data / PHONES), dict[Split, Labelled]()
    cuts = {split: store.read_cuts(gop / "encoder", split) for split in SPLITS}
    train, dev, test = ({cut.supervisions[0].speaker for cut in cuts[split]} for split in SPLITS)
    withheld = train | dev | test if train & test else test.intersection(Familiar.read(data).speakers)
    for split in SPLITS:
        parts[split] = Labelled(cuts[split], phones, settings, parts.get("train"), withheld)
    return parts


def reported_splits(settings: LabelSettings) -> list[Split]:
    return [split for split in SPLITS if split == "dev" or split in settings.splits]
