"""The settings of expert comparison and of the crowd-votes study."""

from typing import Annotated, Literal

from msgspec import Meta

from earmark.config import Count, Natural, Section

ENGLISH_RECOGNISER = "facebook/wav2vec2-base-960h"


class VoteSettings(Section, frozen=True):
    """The crowd-votes study. "auto" is the paper's way where the corpus allows it."""

    recogniser: str = ENGLISH_RECOGNISER  # a character CTC model on the Hugging Face hub, or a folder
    expert: Literal["auto", "recorded", "synthesised"] = "auto"
    clips: Literal["auto", "validated", "with-invalidated"] = "auto"
    sentences: Count = 1000  # sampled, for recorded experts
    least_speakers: Annotated[int, Meta(ge=2)] = 10  # of each such sentence
    most_readings: Count = 100  # sampled of each; a few sentences have thousands, and pairs grow as the square
    pairs: Count = 20_000  # at most; half have a down-voted learner
    least_pairs: Annotated[int, Meta(ge=8)] = 100
    seed: Natural = 0
