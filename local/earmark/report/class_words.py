"""What the workbook, the page and the terminal say about a class, so that all three say the same."""

from collections.abc import Sequence

from earmark.feedback.gradebook import Gradebook, Pupil
from earmark.feedback.meanings import SENTENCE_SCORES
from earmark.feedback.register import NO_NAME
from earmark.scoring.results import Assessment

PACE = "Words correct a minute"
CHANGE = "Change in total"
NO_COMMON_SOUND = "No sound is a problem for several pupils."
NO_HARD_WORD = "No word was mispronounced by enough pupils to stand out."
PROGRESS = "Compare dates with texts of like difficulty. The class's figure is the mean of those who read that day."
TERMS = {
    **{meaning.heading: meaning.explanation for meaning in SENTENCE_SCORES.values()},
    PACE: "words that were read with no wrong sound, for each minute from the first word to the last",
    CHANGE: "the pupil's mean total on their latest date, less that on their first. With only a sentence or two on "
    "each date, it can move a point or two by chance",
    "Slip": "a try at a sound that was wrong, was left out or could have been clearer",
    "Sounds to practise": "up to three, the worst first. The scorer makes mistakes too, so a sound is named only if it "
    "slipped too often for them to explain. One that was hardly read cannot be named",
}
_STATUSES = {"ok": "Scored", "no-speech": "No speech", "mismatch": "Not the text", "error": "Could not be scored"}


def status_of(status: str) -> str:
    return _STATUSES[status]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def headline(book: Gradebook) -> str:
    named, labels = sum(pupil.name != NO_NAME for pupil in book.pupils), book.dates.labels
    who = f" by {counted(named, 'pupil')}" if named else ""
    when = f", {' to '.join(dict.fromkeys([labels[0], labels[-1]]))}" if labels and book.dates.in_order else ""
    unscored = book.averages.unscored
    rest = f"{unscored:,} {'was' if unscored == 1 else 'were'} not scored" if unscored else "All were scored"
    return f"{counted(len(book.results), 'recording')}{who}{when}. {rest}."


def marking(book: Gradebook) -> list[str]:
    """How the marks differ from the usual ones."""
    one = f"These marks are one assessor's: they are what {book.assessor} would be likely to give, not the panel."
    strictness = f"Words were flagged with the {book.strictness} setting."
    return [one] * (book.assessor is not None) + [strictness] * (book.strictness != "normal")


def class_means(book: Gradebook) -> list[str]:
    own = book.averages
    scores = [(meaning, own.scores[name]) for name, meaning in SENTENCE_SCORES.items()]
    means = [f"{meaning.label.lower()} {meaning.shown(value)}" for meaning, value in scores if value is not None]
    means += [] if own.pace is None else [f"{own.pace:.0f} {PACE.lower()}"]
    return [f"On average: {'; '.join(means)}."] if means else []


def who(pupils: Sequence[Pupil]) -> str:
    names = ", ".join(pupil.name for pupil in pupils)
    return f"{counted(len(pupils), 'pupil')}: {names}" if pupils else "Spread over the class"


def heading(result: Assessment) -> str:
    """Whose recording it is, which, and when."""
    return ", ".join(part for part in (result.speaker, result.id, result.date) if part and part != NO_NAME)


def signed(change: float) -> str:
    return f"{change:+.1f}".replace("-", "−") if change else "0.0"
