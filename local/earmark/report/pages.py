"""Self-contained HTML pages from the templates beside this file. Values are escaped, so users' text stays text."""

import base64
import io

import av
import jinja2
import numpy as np

from earmark.feedback import marks, meanings
from earmark.feedback.delivery import delivery
from earmark.io.audio import SAMPLE_RATE

# LAME's default search takes five times as long as this one. The cutoff keeps the hiss that tells S from TH.
_MP3_OPTIONS = {"b": "32000", "compression_level": "7", "cutoff": "7600"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("earmark.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["meanings"] = meanings
_TEMPLATES.filters |= {
    each.__name__: each for each in (marks.mark_of, marks.marked_letters, marks.usual_sounds, delivery)
}


def render(template_name: str, **values: object) -> str:
    return _TEMPLATES.get_template(template_name).render(values)


def audio_uri(samples: np.ndarray) -> str:
    """The audio itself, as MP3, which every browser plays."""
    frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1).astype(np.float32)[None], "fltp", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    with av.open(encoded := io.BytesIO(), "w", format="mp3") as file:
        stream = file.add_stream("libmp3lame", SAMPLE_RATE, _MP3_OPTIONS, layout="mono")
        packets = stream.encode(frame) + stream.encode(None)
        # The header takes the codec's delay from the first packet, which at 16 kHz is too short to state it all.
        skip = packets[0].get_sidedata("skip_samples")
        skip.update(stream.cctx.initial_padding.to_bytes(skip.data_size, "little"))
        packets[0].set_sidedata(skip)
        file.mux(packets)
    return "data:audio/mpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
