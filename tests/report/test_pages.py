import base64

import numpy as np

from earmark.io.audio import read_audio
from earmark.report.pages import audio_uri


def test_a_pages_audio_keeps_its_times_and_its_hiss():
    samples = np.zeros(16_000, np.float32)
    samples[4000], samples[8000:] = 0.9, 0.1 * np.sin(2 * np.pi * 7000 / 16_000 * np.arange(8000))
    heard = read_audio(base64.b64decode(audio_uri(samples).partition(",")[2]))
    assert (len(heard), heard.argmax()) == (16_000, 4000)
    assert heard[9000:15_000].std() > 0.8 * samples[9000:15_000].std()
