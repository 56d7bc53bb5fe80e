"""A rated recording as the scorer and the matcher learn from it, by the same path that scoring takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.acoustic.alignment import Aligner, fewest_frames
from earmark.acoustic.graph import Variants
from earmark.acoustic.reading import Reading
from earmark.corpus.phones import PhoneSet
from earmark.corpus.ratings import Scores
from earmark.corpus.utterance import BEST_PHONE_SCORE, Utterance
from earmark.models.ensemble import Rated
from earmark.models.evidence import Evidence, gather
from earmark.models.planting import ANOTHER, UNKNOWN, Planter
from earmark.scoring.heard import Heard
from earmark.scoring.observation import Observation, follow_text, observe
from earmark.settings import Leniency

_WRONG_BELOW = 1.3  # a panel's mean. Only a unanimous 2 counts as right: most assessors let an S for TH pass.


@dataclass(frozen=True)
class Lesson:
    """The marks are those of the attempted words, like the observation."""

    speaker: str
    reading: Reading
    observation: Observation
    each: Scores
    panel: Scores
    fit: float

    @classmethod
    def of(
        cls,
        utterance: Utterance,
        words: Sequence[Variants],
        heard: Heard,
        assessors: Sequence[str],
        phones: PhoneSet,
        leniency: Leniency,
    ) -> "Lesson | None":
        """None if no word was attempted, which leaves nothing to learn."""
        attempt = follow_text(words, heard, phones, leniency)
        if not (observation := observe(attempt, heard, phones)):
            return None
        reading, alignment = attempt.reading, observation.alignment
        lengths = np.array([len(variants[0]) for variants in words])
        lengths[reading.words] = np.diff(alignment.word_bounds)
        attempted = np.isin(np.arange(len(words)), reading.words)
        each, panel = (
            Scores(scores.phone[attempted.repeat(lengths)], scores.word[attempted], scores.sentence)
            for scores in (
                Scores.by_assessor(utterance, assessors, lengths.sum()),
                Scores.of_panel(utterance, lengths.sum()),
            )
        )
        return cls(utterance.speaker, reading, observation, each, panel, attempt.fit)

    def rated(self) -> list[Rated]:
        return [Rated(view, self.each, self.panel) for view in self.observation.views]

    def said(self) -> np.ndarray:
        """What the ratings tell of each phone that was said. An unrated one is taken to be right."""
        marks, expected = self.panel.phone[:, 0], self.observation.views[0].phone
        return np.select([marks < _WRONG_BELOW, marks < BEST_PHONE_SCORE], [ANOTHER, UNKNOWN], expected)

    def planted(
        self, heard: Heard, planter: Planter, phones: PhoneSet, generator: np.random.Generator
    ) -> tuple[Evidence, np.ndarray]:
        """The evidence when the text has planted errors, with what was really said."""
        pronunciations, said = planter.plant(self.observation.alignment.pronunciations, self.said(), generator)
        words, hearing = [[word] for word in pronunciations], heard.hearings[generator.integers(len(heard.hearings))]
        if fewest_frames(words) > len(heard.fbank):
            return self.observation.views[0], self.said()
        alignment, _ = Aligner(words, phones)(self.reading.without_insertions(hearing.log_likelihoods))
        return gather(hearing, alignment, heard.encoder, phones), said
