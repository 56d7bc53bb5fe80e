"""From the acoustic networks' posteriors to the features of each phone. Training and scoring both come this way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.alignment.aligner import Alignment
from earmark.alignment.decoding import DecodeResult, decode
from earmark.alignment.gop import gop, phone_means
from earmark.alignment.graph import Variants
from earmark.alignment.posteriors import Posteriors
from earmark.alignment.search import Span
from earmark.alignment.settings import DecodingPenalties
from earmark.corpus.phones import PhoneSet
from earmark.scoring import refusal
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.phone_features import PhoneFeatures, acoustic_values, extract
from earmark.scoring.timing import sharpened

_SHORTEST_TAKE = 0.4  # of the scored one; less may be a weak reader's struggle with the first or last word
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
    fit = refusal.fit(words, decoded, alignment, acoustic.forgiving, phones)
    return AlignedText(decoded, fit, alignment, sharpened(decoded, alignment, acoustic, phones))


def observe(
    aligned: AlignedText, acoustic: AcousticOutput, phones: PhoneSet, layout: FeatureLayout
) -> Observation | None:
    """Models disagree about boundaries, and averaging scores over their alignments cancels much of that noise."""
    decoded, _, alignment, sharp = aligned
    if alignment is None or sharp is None:
        return None
    align, acoustic = decoded.aligner(alignment.as_said, phones), acoustic.without(_other_takes(decoded, alignment))
    own = [(posteriors, align(posteriors.log_likelihoods)) for posteriors in acoustic.by_network]
    pairs = own + [(posteriors, sharp) for posteriors in acoustic.by_network]
    views = views_of(pairs, align, acoustic, phones, layout)
    means = phone_means(np.log(acoustic.together.phone_posteriors), alignment)
    return Observation(alignment, gop(means, views[0].phone), views)


def _other_takes(decoded: DecodeResult, alignment: Alignment) -> list[Span]:
    """Long stretches of speech before or after the take that is scored, which say nothing about how it was read."""
    first, last = alignment.starts[0], alignment.ends[-1]
    outside = [(each.start, each.end) for each in decoded.insertions if each.end <= first or each.start >= last]
    return outside if sum(end - start for start, end in outside) > _SHORTEST_TAKE * (last - first) else []


def views_of(
    pairs: Sequence[tuple[Posteriors, Alignment]],
    align: Callable[[np.ndarray], Alignment],
    acoustic: AcousticOutput,
    phones: PhoneSet,
    layout: FeatureLayout,
) -> list[PhoneFeatures]:
    """Each has a second stream of values from the native network, if there is one, on that network's own alignment."""
    views = [extract(*pair, acoustic.encoder, phones, layout) for pair in pairs]
    if not acoustic.native:
        return views
    stream = acoustic_values(acoustic.native, align(acoustic.native.log_likelihoods), views[0].phone, layout)
    return [view._replace(acoustic=np.hstack([view.acoustic, stream])) for view in views]
