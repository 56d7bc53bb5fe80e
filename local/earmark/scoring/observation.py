"""From the acoustic networks' posteriors to the features of each phone. Training and scoring both come this way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.decoding import DecodeResult, decode
from earmark.alignment.gop import gop, phone_means
from earmark.alignment.graph import Variants
from earmark.alignment.settings import DecodingPenalties
from earmark.corpus.phones import PhoneSet
from earmark.scoring import refusal
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.phone_features import PhoneFeatures, extract
from earmark.scoring.timing import sharpened

_LONGEST_SENTENCE = 50  # phones; the scorer learns from single sentences, so a passage is cut into such


class AlignedText(NamedTuple):
    decoded: DecodeResult
    fit: float  # see `refusal.fit`
    alignment: Alignment | None = None  # of the attempted words, if there are any
    sharp: Alignment | None = None  # the same, with the boundaries that users are shown


@dataclass(frozen=True)
class Observation:
    """The words that were attempted, and no others."""

    alignment: Alignment
    gop: np.ndarray
    views: list[PhoneFeatures]  # each network on its own alignment, and then each on the sharpened one

    @property
    def own_views(self) -> list[PhoneFeatures]:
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


def decode_text(
    words: Sequence[Variants], acoustic: AcousticOutput, phones: PhoneSet, penalties: DecodingPenalties
) -> AlignedText:
    scores = acoustic.together.log_likelihoods
    decoded = decode(words, phones, scores, penalties)
    if not decoded.words:
        return AlignedText(decoded, -np.inf)
    alignment = decoded.aligner([words[index] for index in decoded.words], phones)(scores)
    fit = refusal.fit(words, decoded, alignment, acoustic.together, phones)
    return AlignedText(decoded, fit, alignment, sharpened(decoded, alignment, acoustic, phones))


def observe(
    aligned: AlignedText, acoustic: AcousticOutput, phones: PhoneSet, layout: FeatureLayout
) -> Observation | None:
    """Models disagree about boundaries, and averaging scores over their alignments cancels much of that noise."""
    decoded, _, alignment, sharp = aligned
    if alignment is None or sharp is None:
        return None
    own = [(acoustic.together, alignment)]
    if len(acoustic.by_network) > 1:
        align = decoded.aligner(alignment.as_said, phones)
        own = [(posteriors, align(posteriors.log_likelihoods)) for posteriors in acoustic.by_network]
    views = [
        extract(*pair, acoustic.encoder, phones, layout)
        for pair in own + [(posteriors, sharp) for posteriors in acoustic.by_network]
    ]
    means = phone_means(np.log(acoustic.together.phone_posteriors), alignment)
    return Observation(alignment, gop(means, views[0].phone), views)
