"""From what the acoustic networks heard to evidence about each phone. Training and scoring both come this way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.acoustic.alignment import Alignment
from earmark.acoustic.gop import gop, phone_means
from earmark.acoustic.graph import Variants
from earmark.acoustic.reading import Reading, follow
from earmark.corpus.phones import PhoneSet
from earmark.models.evidence import Evidence, gather
from earmark.scoring import refusal
from earmark.scoring.heard import Heard
from earmark.scoring.timing import sharpened
from earmark.settings import Leniency

_LONGEST_SENTENCE = 50  # phones; the scorer learns from single sentences, so a passage is cut into such


class Attempt(NamedTuple):
    reading: Reading
    fit: float  # see `refusal.fit`
    alignment: Alignment | None = None  # of the attempted words, if there are any
    sharp: Alignment | None = None  # the same, with the boundaries that users are shown


@dataclass(frozen=True)
class Observation:
    """The words that were attempted, and no others."""

    alignment: Alignment
    gop: np.ndarray
    views: list[Evidence]  # each network on its own alignment, and then each on the sharpened one

    @property
    def own_views(self) -> list[Evidence]:
        return self.views[: len(self.views) // 2]

    def sentences(self) -> list[tuple[int, int]]:
        """Ranges of phones, cut at the longest pauses."""
        alignment, done = self.alignment, []
        pending = [(0, len(alignment.symbols))]
        while pending:
            first, end = pending.pop()
            margin = (end - first) // 5
            cuts = alignment.word_bounds[
                (first + margin < alignment.word_bounds) & (alignment.word_bounds < end - margin)
            ]
            if end - first <= _LONGEST_SENTENCE or not len(cuts):
                done.append((first, end))
                continue
            pauses = alignment.starts[cuts] - alignment.ends[cuts - 1]
            cut = int(cuts[np.argmax(pauses - abs(cuts - (first + end) / 2) / (end - first))])  # ties go to the middle
            pending += [(cut, end), (first, cut)]
        return done


def follow_text(words: Sequence[Variants], heard: Heard, phones: PhoneSet, leniency: Leniency) -> Attempt:
    scores = heard.together.log_likelihoods
    reading = follow(words, phones, scores, leniency)
    if not reading.words:
        return Attempt(reading, -np.inf)
    alignment = reading.aligner([words[index] for index in reading.words], phones)(scores)
    fit = refusal.fit(words, reading, alignment, heard.together, phones)
    return Attempt(reading, fit, alignment, sharpened(reading, alignment, heard, phones))


def observe(attempt: Attempt, heard: Heard, phones: PhoneSet) -> Observation | None:
    """Models disagree about boundaries, and averaging scores over their alignments cancels much of that noise."""
    reading, _, alignment, sharp = attempt
    if alignment is None or sharp is None:
        return None
    align = reading.aligner(alignment.as_said, phones)
    own = [(hearing, align(hearing.log_likelihoods)) for hearing in heard.hearings]
    views = [gather(*pair, heard.encoder, phones) for pair in own + [(hearing, sharp) for hearing in heard.hearings]]
    means = phone_means(np.log(heard.together.phone_posteriors), alignment)
    return Observation(alignment, gop(means, views[0].phone), views)
