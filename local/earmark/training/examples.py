"""A rated recording as the scorer and the phone classifier learn from it, by the same path that scoring takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.alignment.aligner import Aligner, Alignment, fewest_frames
from earmark.alignment.decoding import DecodeResult
from earmark.alignment.gop import LEAST_SUPPORT
from earmark.alignment.graph import Variants
from earmark.alignment.posteriors import Posteriors
from earmark.alignment.settings import DecodingPenalties
from earmark.corpus.phones import SILENCE, PhoneSet
from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import BEST_PHONE_SCORE, Utterance
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.impression import MeanFrame
from earmark.scoring.observation import Observation, decode_text, observe, views_of
from earmark.scoring.phone_features import LAYOUT, PhoneFeatures
from earmark.training.ensemble import ScorerExample
from earmark.training.error_injection import ANOTHER, UNKNOWN, ErrorInjector

SaidPhones = tuple[PhoneFeatures, np.ndarray]  # with `RatedRecording.said`

_REPEATS = 3
_WRONG_BELOW = 1.3  # a panel's mean. Only a unanimous 2 counts as right: most assessors let an S for TH pass.


@dataclass(frozen=True)
class RatedRecording:
    """The marks are those of the attempted words, like the observation."""

    speaker: str
    decoded: DecodeResult
    observation: Observation
    each: Scores
    panel: Scores
    fit: float
    said: np.ndarray  # for each phone: the number of the one that was said, or ABSENT, UNKNOWN or ANOTHER
    has_splices: bool
    mean_frame: MeanFrame

    @classmethod
    def of(
        cls,
        utterance: Utterance,
        words: Sequence[Variants],
        acoustic: AcousticOutput,
        assessors: Sequence[str],
        phones: PhoneSet,
        penalties: DecodingPenalties,
        layout: FeatureLayout,
    ) -> RatedRecording | None:
        """None if no word was attempted, which leaves nothing to learn."""
        aligned = decode_text(words, acoustic, phones, penalties)
        if not (observation := observe(aligned, acoustic, phones, layout)):
            return None
        decoded, alignment = aligned.decoded, observation.alignment
        lengths = np.array([len(variants[0]) for variants in words])
        lengths[decoded.words] = np.diff(alignment.word_bounds)
        attempted = np.isin(np.arange(len(words)), decoded.words)
        each, panel = (
            Scores(scores.phone[attempted.repeat(lengths)], scores.word[attempted], scores.sentence)
            for scores in (
                Scores.by_assessor(utterance, assessors, lengths.sum()),
                Scores.of_panel(utterance, lengths.sum()),
            )
        )
        if utterance.has_splices:
            said = _said_in_splices(utterance, phones)[attempted.repeat(lengths)]
        else:
            said = _said(utterance, observation.views[0], panel, phones)
        return cls(
            utterance.speaker,
            decoded,
            observation,
            each,
            panel,
            aligned.fit,
            said,
            utterance.has_splices,
            MeanFrame.of(acoustic),
        )

    @property
    def is_rated(self) -> bool:
        return not all(np.isnan(level).all() for level in self.panel)

    def rated(self) -> list[ScorerExample]:
        return [ScorerExample(view, self.each, self.panel) for view in self.observation.views]

    def with_injected_errors(
        self, acoustic: AcousticOutput, injector: ErrorInjector, phones: PhoneSet, generator: np.random.Generator
    ) -> SaidPhones:
        """The phones' features when the text has injected errors, with what was really said."""
        pronunciations, said = injector.inject(self.observation.alignment.pronunciations, self.said, generator)
        words, posteriors = [[word] for word in pronunciations], generator.choice(np.array(acoustic.by_network))
        if fewest_frames(words) > len(acoustic.fbank):
            return self.observation.views[0], self.said
        aligner = Aligner(words, phones)

        def align(scores: np.ndarray) -> Alignment:
            return aligner(self.decoded.without_insertions(scores))[0]

        return forced_view(align, posteriors, acoustic, phones), said


def with_errors_repeated(view: PhoneFeatures, said: np.ndarray) -> list[SaidPhones]:
    """For errors in the audio, which are rarer and harder than those in the text, and would be drowned by them."""
    return [(view, said), *[(view, np.where(said == view.phone, UNKNOWN, said))] * _REPEATS]


def forced_view(
    align: Callable[[np.ndarray], Alignment], posteriors: Posteriors, acoustic: AcousticOutput, phones: PhoneSet
) -> PhoneFeatures:
    return views_of([(posteriors, align(posteriors.log_likelihoods))], align, acoustic, phones, LAYOUT)[0]


def _said(utterance: Utterance, view: PhoneFeatures, panel: Scores, phones: PhoneSet) -> np.ndarray:
    """An unrated phone counts as right if a native said it, or if the network clearly heard it."""
    marks, expected = panel.phone[:, 0], view.phone
    supported = view.phone_posteriors(len(phones))[np.arange(len(expected)), expected] >= LEAST_SUPPORT
    doubtful = np.where(np.isnan(marks), ~(supported | utterance.native), marks < BEST_PHONE_SCORE)
    return np.select([marks < _WRONG_BELOW, doubtful], [ANOTHER, UNKNOWN], expected)


def _said_in_splices(utterance: Utterance, phones: PhoneSet) -> np.ndarray:
    assert utterance.consensus and utterance.consensus.heard
    return np.array(phones.numbers([symbol or SILENCE for word in utterance.consensus.heard for symbol in word]))
