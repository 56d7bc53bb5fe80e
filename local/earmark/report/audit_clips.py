"""A phone in its surroundings, to play and to see within a page."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.audit.results import Excerpt
from earmark.errors import InputError
from earmark.io.audio import SAMPLE_RATE, read_audio
from earmark.report.pages import audio_uri

CONTEXT_SECONDS = 1.5
BARS = 160


@dataclass(frozen=True)
class Clip:
    uri: str
    peaks: list[float]  # [BARS], 0 to 1
    start: float  # of the phone, as shares of the clip
    end: float


def clip_of(excerpt: Excerpt) -> Clip | str:
    """The clip, or why there is none: a moved recording should not cost the rest of the sheet."""
    try:
        samples = read_audio(Path(excerpt.audio))
    except InputError as error:
        return str(error)
    first = max(0, round((excerpt.start - CONTEXT_SECONDS) * SAMPLE_RATE))
    samples = samples[first : round((excerpt.end + CONTEXT_SECONDS) * SAMPLE_RATE)]
    if len(samples) < BARS:
        return f"{excerpt.audio} ends before this phone. Rerun the recipe if the recording has changed."
    peaks = np.array([abs(part).max() for part in np.array_split(samples, BARS)])
    start, end = ((time * SAMPLE_RATE - first) / len(samples) for time in (excerpt.start, excerpt.end))
    return Clip(audio_uri(samples), (peaks / max(peaks.max(), 1e-6)).tolist(), start, end)
