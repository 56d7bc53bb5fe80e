import av
import numpy as np
import pytest
import soundfile

from earmark.errors import InputError
from earmark.io.audio import MAX_SECONDS, read_audio


def tone(rate, channels):
    return np.tile(0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), (channels, 1)).astype(np.float32)


def write_with_ffmpeg(path, rate, channels):
    codec, layout = {".m4a": "aac", ".webm": "libopus"}[path.suffix], ["mono", "stereo"][channels - 1]
    options = {"live": "1"} if path.suffix == ".webm" else {}  # as a browser streams it, with no duration
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(tone(rate, channels), "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [
        ("a.wav", 8000, 1),
        ("a.WAV", 96000, 2),
        ("a.flac", 44100, 2),
        ("a.mp3", 22050, 1),
        ("a.ogg", 48000, 2),
        ("a.m4a", 44100, 2),
        ("a.webm", 48000, 1),
    ],
)
def test_every_format_gives_the_same_tone(name, rate, channels, tmp_path):
    path = tmp_path / name
    if path.suffix in (".m4a", ".webm"):
        write_with_ffmpeg(path, rate, channels)
    else:
        soundfile.write(path, tone(rate, channels).T, rate)
    samples = read_audio(path)
    assert len(samples) == pytest.approx(16000, abs=600)
    assert abs(np.fft.rfft(samples, 16000)).argmax() == 440
    assert samples[2000:14000].std() == pytest.approx(0.5 / np.sqrt(2), rel=0.1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such recording"),
        (lambda path: path.write_bytes(b""), "cannot be read as audio"),
        (lambda path: path.write_text("not audio at all"), "cannot be read as audio"),
        (lambda path: soundfile.write(path, np.zeros(0), 16000), "no samples"),
        (lambda path: soundfile.write(path, np.full(99, np.nan), 16000, "FLOAT"), "NaN"),
        (lambda path: soundfile.write(path, np.zeros(99), 100), "sample rate is 100 Hz"),
        (lambda path: soundfile.write(path, np.zeros(4000 * MAX_SECONDS + 1, "int16"), 4000), "over the limit"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(make, cause, tmp_path):
    make(path := tmp_path / "clip.wav")
    with pytest.raises(InputError, match=rf"clip\.wav: .*{cause}"):
        read_audio(path)


def test_a_playlist_cannot_open_other_files(tmp_path):
    soundfile.write(tmp_path / "private.wav", tone(16000, 1).T, 16000)
    (tmp_path / "clip.m4a").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match="cannot be read as audio"):
        read_audio(tmp_path / "clip.m4a")
