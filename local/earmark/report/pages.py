"""Self-contained HTML pages from the templates beside this file. Values are escaped, so users' text stays text."""

import base64
import io

import jinja2
import numpy as np
import soundfile

from earmark.io.audio import SAMPLE_RATE

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("earmark.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template_name: str, **values: object) -> str:
    return _TEMPLATES.get_template(template_name).render(values)


def audio_uri(samples: np.ndarray) -> str:
    """The audio itself, as MP3, which every browser plays."""
    with soundfile.SoundFile(encoded := io.BytesIO(), "w", SAMPLE_RATE, 1, format="MP3") as file:
        for start in range(0, len(samples), SAMPLE_RATE):
            file.write(samples[start : start + SAMPLE_RATE].clip(-1, 1))
    return "data:audio/mpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
