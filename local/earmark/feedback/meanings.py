"""What each score is out of and what it means, and the same for verdicts. Every output takes its words from here."""

from typing import NamedTuple

from earmark.corpus.utterance import BEST_SCORE
from earmark.scoring.results import SentenceScores, Verdict

SCALE = (
    "Scores are what human assessors would be likely to give: 9 or more is excellent, 7 is good, and under 5 is hard "
    "to follow. Assessors often forgive one wrong sound, so read the marks too."
)


class Meaning(NamedTuple):
    label: str
    best: float  # 1 is a share, which is shown as a percentage
    explanation: str

    @property
    def out_of(self) -> str:
        return "of 100%" if self.best == 1 else f"out of {self.best:g}"

    @property
    def heading(self) -> str:
        """For a column of bare numbers."""
        return f"{self.label} ({'%' if self.best == 1 else self.out_of})"

    def number(self, value: float) -> str:
        return f"{value:.0%}" if self.best == 1 else f"{value:.1f}"

    def shown(self, value: float) -> str:
        """7.1 out of 10, or 80%."""
        return self.number(value) if self.best == 1 else f"{self.number(value)} {self.out_of}"


# Each is filed under its field's name.
SENTENCE_SCORES = {
    "total": Meaning("Total", BEST_SCORE, "the reading as a whole"),
    "accuracy": Meaning("Accuracy", BEST_SCORE, "how right the sounds were"),
    "fluency": Meaning("Fluency", BEST_SCORE, "how smoothly it ran, without stops or repeats"),
    "prosody": Meaning("Prosody", BEST_SCORE, "how natural the rhythm and melody were"),
    "completeness": Meaning("Completeness", 1, "how many of the words were read"),
}
WORD_SCORES = {
    "total": Meaning("Score", BEST_SCORE, "the word as a whole"),
    "accuracy": Meaning("Accuracy", BEST_SCORE, "how right its sounds were"),
    "stress": Meaning("Stress", BEST_SCORE, "whether the right syllable stood out"),
}
PHONE_SCORES = {
    "score": Meaning("Score", 2, "2 is right, 1 is heavily accented, and 0 is wrong or missing"),
    "match": Meaning("Match", 1, "how likely it is that this was the expected sound"),
}
VERDICTS: dict[Verdict, str] = {
    "correct": "said well",
    "accented": "could be clearer",
    "mispronounced": "has a wrong sound",
    "omitted": "not heard",
    "inserted": "not in the text",
}
MARKS: dict[str, str] = dict(VERDICTS.items(), misplaced="stress on the wrong syllable")
GUESSED = "pronunciation guessed from the spelling"


def explained(scores: SentenceScores) -> list[tuple[Meaning, float]]:
    """The scores that the model gives, the total first."""
    values = ((meaning, getattr(scores, name)) for name, meaning in SENTENCE_SCORES.items())
    return [(meaning, value) for meaning, value in values if value is not None]
