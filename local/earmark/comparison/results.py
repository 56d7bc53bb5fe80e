"""What a comparison returns. docs/comparing.md describes each field."""

from msgspec import Struct

FORMAT_VERSION = 1


class CharacterResult(Struct, kw_only=True):
    character: str
    word: int  # its place in `words`
    start: float  # seconds, in the learner's recording
    end: float
    probability: float  # the paper's baseline: the recogniser's, for the learner
    hellinger: float
    jensen_shannon: float
    cross_entropy: float
    heard: str  # the likeliest character in its place; empty for none
    expert: int  # which of `experts` it was compared with
    expert_probability: float
    expert_unclear: bool  # if so, the three distances mean little
    flagged: bool  # both improbable and far from the expert


class ExpertResult(Struct, kw_only=True):
    name: str
    synthesised: bool
    transcript: str
    clarity: float  # the share of characters that were clearly heard
    poor: bool


class ComparedWord(Struct, kw_only=True):
    """A word as it was written, or one that the learner added."""

    word: str
    extra: bool = False  # it is not in the text, so it has only its times
    start: float
    end: float
    characters: tuple[int, int] = (0, 0)  # a half-open span of `characters`
    flagged: bool = False  # one of them is
    expert: int | None = None  # the one whom most of them met
    expert_start: float | None = None
    expert_end: float | None = None


class Comparison(Struct, kw_only=True):
    text: str
    words: list[str]
    transcript: str  # what the recogniser heard the learner say
    message: str | None
    experts: list[ExpertResult]
    characters: list[CharacterResult]
    reading: list[ComparedWord] = []
    format: int = FORMAT_VERSION
