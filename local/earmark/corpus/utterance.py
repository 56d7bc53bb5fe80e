"""The ratings schema. Every corpus reader yields `Utterance`s, and every stage reads them."""

from typing import Literal

from msgspec import Struct

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")

BEST_PHONE_SCORE = 2.0  # 1 is a heavy accent; 0 is wrong or missing
BEST_SCORE = 10.0  # for words and sentences
WORD_ASPECTS = ("accuracy", "stress", "total")
SENTENCE_ASPECTS = ("accuracy", "fluency", "prosody", "total")
CONSOLIDATED = ("MAX", "AND0", "AND1", "dawid-skene")  # references that combine a panel's marks


class Rating(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One assessor's marks for one utterance. Any level, aspect or single mark may be missing."""

    phones: list[list[float | None]] | None = None  # [word][phone]
    insertions: list[tuple[int, int]] = []  # (word, phone that the extra sound came before)
    heard: list[list[str | None]] | None = None  # [word][phone]: what was said in a wrong one's place; "" for nothing
    words: dict[str, list[float | None]] = {}  # aspect -> [word]
    sentence: dict[str, float] = {}  # aspect -> score


class Utterance(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    audio: str  # a path; or a shell command that ends in "|", which runs only if the user opts in
    speaker: str
    words: list[str]
    split: Split = "train"  # validation draws speakers from train for a split that has none
    span: tuple[float, float] | None = None  # seconds, if it is only a part of `audio`; stage 1 cuts it out
    phones: list[list[str]] | None = None  # [word][phone], canonical; without it the lexicon's variants compete
    ratings: dict[str, Rating] = {}  # by assessor
    consensus: Rating | None = None  # the corpus's official panel scores, where they are not the plain mean
    metadata: dict[str, str] = {}  # of the speaker: "gender", "age" and anything else
    votes: tuple[int, int] | None = None  # a crowd's, for and against, on whether the text was read
    synthetic: bool = False  # results on such speech are labelled
    native: bool = False  # said as the dictionary has it. Other unrated speech is not assumed to be correct.
    corpus: str = ""  # which one, in a recipe that has several

    @property
    def has_splices(self) -> bool:
        """Whether errors were spliced into a native's speech. `consensus.heard` then has every phone that is in it."""
        return bool(self.native and self.consensus and self.consensus.heard)


class Rejection(Struct):
    """An utterance that cannot be used."""

    id: str
    reason: str
