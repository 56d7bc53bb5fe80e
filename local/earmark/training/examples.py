"""A rated recording as the scorer and the phone classifier learn from it, by the same path that scoring takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.alignment.aligner import Aligner, fewest_frames
from earmark.alignment.decoding import DecodeResult
from earmark.alignment.graph import Variants
from earmark.alignment.settings import DecodingPenalties
from earmark.corpus.phones import PhoneSet
from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import BEST_PHONE_SCORE, Utterance
from earmark.scoring.acoustic_output import AcousticOutput
from earmark.scoring.feature_layout import FeatureLayout
from earmark.scoring.observation import Observation, decode_text, observe
from earmark.scoring.phone_features import PhoneFeatures, extract
from earmark.training.ensemble import ScorerExample
from earmark.training.error_injection import ANOTHER, UNKNOWN, ErrorInjector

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
    ) -> "RatedRecording | None":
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
        return cls(utterance.speaker, decoded, observation, each, panel, aligned.fit)

    def rated(self) -> list[ScorerExample]:
        return [ScorerExample(view, self.each, self.panel) for view in self.observation.views]

    def said(self) -> np.ndarray:
        """What the ratings tell of each phone that was said. An unrated one is taken to be right."""
        marks, expected = self.panel.phone[:, 0], self.observation.views[0].phone
        return np.select([marks < _WRONG_BELOW, marks < BEST_PHONE_SCORE], [ANOTHER, UNKNOWN], expected)

    def with_injected_errors(
        self, acoustic: AcousticOutput, injector: ErrorInjector, phones: PhoneSet, generator: np.random.Generator
    ) -> tuple[PhoneFeatures, np.ndarray]:
        """The phones' features when the text has injected errors, with what was really said."""
        pronunciations, said = injector.inject(self.observation.alignment.pronunciations, self.said(), generator)
        words, posteriors = (
            [[word] for word in pronunciations],
            acoustic.by_network[generator.integers(len(acoustic.by_network))],
        )
        if fewest_frames(words) > len(acoustic.fbank):
            return self.observation.views[0], self.said()
        alignment, _ = Aligner(words, phones)(self.decoded.without_insertions(posteriors.log_likelihoods))
        return extract(posteriors, alignment, acoustic.encoder, phones), said
