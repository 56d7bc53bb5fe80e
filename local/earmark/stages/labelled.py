"""One split with its alignments and labels, laid end to end: what training and scoring both index into."""

from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.corpus.manifests import read_utterances
from earmark.corpus.phones import PhoneSet
from earmark.corpus.ratings import Scores, assessors_of
from earmark.corpus.references import CONSOLIDATED, reference_errors
from earmark.corpus.utterance import SPLITS, Split
from earmark.features import store
from earmark.models.windows import Windows
from earmark.settings import LabelSettings
from earmark.stages.aligned import PHONES, alignment_of, utterance_of


class Labelled:
    def __init__(
        self, cuts: Path, split: Split, phones: PhoneSet, assessors: list[str], settings: LabelSettings
    ) -> None:
        self.cuts = store.read_cuts(cuts, split)
        self.utterances = [utterance_of(cut) for cut in self.cuts]
        self.alignments = [alignment_of(cut) for cut in self.cuts]
        self.frames = [cut.num_frames for cut in self.cuts]
        self.windows = Windows.sliding(self.alignments, self.frames)
        self.phones = np.concatenate([phones.numbers(alignment.symbols) for alignment in self.alignments])
        self.assessors = assessors
        self.references = [*assessors, *CONSOLIDATED]
        self._phone_counts = [len(alignment.symbols) for alignment in self.alignments]
        sized = zip(self.utterances, self._phone_counts, strict=True)
        self.phone_errors = np.concatenate([reference_errors(u, assessors, count, settings) for u, count in sized])

    @cached_property
    def segment_errors(self) -> np.ndarray:
        return self.windows.errors(self.phone_errors)

    def errors(self, level: str) -> np.ndarray:
        return self.segment_errors if level == "segment" else self.phone_errors

    @cached_property
    def panel(self) -> Scores:
        return Scores.joined(list(map(Scores.of_panel, self.utterances, self._phone_counts)))

    def speakers(self, level: str) -> np.ndarray:
        """The speaker's number for each item of a level."""
        numbers = np.unique([utterance.speaker for utterance in self.utterances], return_inverse=True)[1]
        if level == "segment":
            return numbers[self.windows.utterance]
        counts = {"phone": self._phone_counts, "word": [len(utterance.words) for utterance in self.utterances]}
        return numbers if level == "sentence" else numbers.repeat(counts[level])


def read_labelled(data: Path, gop: Path, settings: LabelSettings) -> dict[Split, Labelled]:
    """Every split, on the best alignment there is, with the assessors who rated any training utterance."""
    phones = PhoneSet.read(data / PHONES)
    assessors = assessors_of(utterance for utterance in read_utterances(data) if utterance.split == "train")
    return {split: Labelled(gop / "encoder", split, phones, assessors, settings) for split in SPLITS}


def reported_splits(settings: LabelSettings) -> list[Split]:
    return [split for split in SPLITS if split == "dev" or split in settings.splits]
