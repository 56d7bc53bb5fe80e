"""Which encoder makes the features."""

from typing import Annotated

from msgspec import Meta

from earmark.config import Count, Section


class EncoderSettings(Section, frozen=True):
    name: str = "openai/whisper-small"  # on the Hugging Face hub, or a folder
    layers: Annotated[tuple[Count, ...], Meta(min_length=1)] = (5, 7, 9)
    components: Count = 256  # kept of each layer
    projection_utterances: Count = 160  # sampled from train to fit the PCA
