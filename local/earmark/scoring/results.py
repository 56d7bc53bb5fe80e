"""What scoring returns. Times are in seconds, and docs/scoring.md describes each field."""

from typing import Literal

from msgspec import Struct

Status = Literal["ok", "no-speech", "mismatch", "error"]
Verdict = Literal["correct", "accented", "mispronounced", "omitted", "inserted"]
StressVerdict = Literal["correct", "misplaced"]
Ending = Literal["rising", "falling", "level"]
FLAGGED = ("mispronounced", "omitted")
FORMAT_VERSION = 1


class Candidate(Struct, kw_only=True):
    """A phone that a sound may have been."""

    phone: str
    ipa: str | None = None
    probability: float


class PhoneResult(Struct, kw_only=True):
    phone: str
    ipa: str | None = None  # None where the model's phones are neither ARPAbet nor IPA
    letters: tuple[int, int] | None = None  # word[start:end] spells it
    start: float | None = None
    end: float | None = None
    score: float | None = None  # 0 to 2: what the panel would say
    match: float | None = None  # the probability that this sound was the expected phone
    gop: float | None = None
    verdict: Verdict | None = None
    heard: str | None = None
    candidates: list[Candidate] = []  # the likeliest first
    assessors: dict[str, float] = {}


class Syllable(Struct, kw_only=True):
    """A stress is 1 on the word's main syllable, and 0 on the others."""

    ipa: str | None = None
    phones: list[str] = []  # the word's, in order, each in one syllable
    start: float | None = None
    end: float | None = None
    expected_stress: int | None = None
    heard_stress: int | None = None


class WordResult(Struct, kw_only=True):
    word: str
    ipa: str | None = None  # of its usual form, which may not be the variant that was said
    start: float | None = None
    end: float | None = None
    verdict: Verdict | None = None
    guessed: bool = False
    accuracy: float | None = None
    stress: float | None = None
    total: float | None = None
    advice: str | None = None  # for the learner
    phones: list[PhoneResult] = []
    syllables: list[Syllable] = []
    stress_verdict: StressVerdict | None = None  # None for one syllable, or where it could not be judged


class SentenceScores(Struct, kw_only=True):
    """A score is None if the model's corpus never rated it."""

    accuracy: float | None
    fluency: float | None
    prosody: float | None
    completeness: float | None  # None for free speech, which has no text to complete
    total: float | None


class Pause(Struct, kw_only=True):
    start: float
    end: float
    expected: bool  # the text has a break there
    before_word: int  # the place in `Assessment.words` of the word that it precedes, or interrupts


class Rate(Struct, kw_only=True):
    """From the start of the first word to the end of the last, pauses included."""

    words_per_minute: float
    words_correct_per_minute: float
    syllables_per_second: float | None  # None where the phones are not ARPAbet


class Pitch(Struct, kw_only=True):
    range_semitones: float
    ending: Ending | None  # None if the last word has too little voice to tell


class Assessment(Struct, kw_only=True):
    id: str
    text: str
    transcribed: bool = False  # no text was given, so `text` is what was recognised
    speaker: str | None = None
    date: str | None = None
    duration: float | None = None
    status: Status
    message: str | None = None
    scores: SentenceScores | None = None
    words: list[WordResult] = []
    pauses: list[Pause] = []
    rate: Rate | None = None
    pitch: Pitch | None = None
    format: int = FORMAT_VERSION

    @property
    def expected_words(self) -> list[WordResult]:
        """The words of the text, without the inserted ones."""
        return [word for word in self.words if word.verdict != "inserted"]
