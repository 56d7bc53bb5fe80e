"""Which encoder makes the features."""

from typing import Annotated

from msgspec import Meta

from earmark.config import Count, Natural, Section


class EncoderSettings(Section, frozen=True):
    name: str = "openai/whisper-small"  # on the Hugging Face hub, or a folder
    layers: Annotated[tuple[Count, ...], Meta(min_length=1)] = (5, 7, 9)
    components: Count = 256  # kept of each layer
    projection_utterances: Count = 160  # sampled from train to fit the PCA
    half_rate_from: Natural = 0  # Whisper's layers from this one up see pairs of frames; with 0, none does
    skip_silence: bool = False  # leave the inside of long silences out of the encoder's work
