"""The ratings schema. Every corpus reader yields `Utterance`s, and every stage reads them."""

from typing import Literal

from msgspec import Struct

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")

BEST_PHONE_SCORE = 2.0  # 1 is a heavy accent; 0 is wrong or missing
BEST_SCORE = 10.0  # for words and sentences
WORD_ASPECTS = ("accuracy", "stress", "total")
SENTENCE_ASPECTS = ("accuracy", "fluency", "prosody", "total")


class Rating(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One assessor's marks for one utterance. Any level, aspect or single mark may be missing."""

    phones: list[list[float | None]] | None = None  # [word][phone]
    insertions: list[tuple[int, int]] = []  # (word, phone that the extra sound came before)
    words: dict[str, list[float | None]] = {}  # aspect -> [word]
    sentence: dict[str, float] = {}  # aspect -> score


class Utterance(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    audio: str  # a path; or a shell command that ends in "|", which runs only if the user opts in
    speaker: str
    words: list[str]
    split: Split = "train"  # if no utterance is in dev, validation draws dev speakers from train
    phones: list[list[str]] | None = None  # [word][phone], canonical; without it the lexicon's variants compete
    ratings: dict[str, Rating] = {}  # by assessor
    consensus: Rating | None = None  # the corpus's official panel scores, where they are not the plain mean
    metadata: dict[str, str] = {}  # of the speaker: "gender", "age" and anything else
    synthetic: bool = False  # results on such speech are labelled


class Rejection(Struct):
    """An utterance that cannot be used."""

    id: str
    reason: str
