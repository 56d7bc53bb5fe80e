import io
import os
import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile

from earmark.errors import InputError
from earmark.io.audio import MAX_SECONDS, decode, read_audio

SECONDS = 2
LOSSLESS = ["wav pcm_s16le", "wav pcm_s24le", "wav pcm_f32le", "wav pcm_u8", "wav pcm_mulaw", "aiff pcm_s16be"]
LOSSLESS += ["caf pcm_s16le", "w64 pcm_s16le", "au pcm_s16be", "flac flac", "ogg flac", "ipod alac"]
LOSSY = ["mp3 libmp3lame", "ogg libopus", "webm libopus", "matroska aac", "mp4 aac", "adts aac"]
COMMON = ["wav pcm_s16le", "aiff pcm_s16be", "flac flac", "mp3 libmp3lame", "ogg libopus", "webm libopus", "mp4 aac"]


def tone(rate, channels=1, hertz=440):
    wave = 0.5 * np.sin(2 * np.pi * hertz * np.arange(SECONDS * rate) / rate)
    return np.tile(wave[:, None], channels).astype(np.float32)


def encoded(kind, rate=16000, channels=1, piped=False, hertz=440):
    """A writer to a pipe cannot go back to put the length in the header."""
    (form, codec), layout, file = kind.split(), {1: "mono", 2: "stereo", 8: "7.1"}[channels], io.BytesIO()
    options = {"movflags": "frag_keyframe+empty_moov"} if piped and form in ("mp4", "ipod") else {}
    with av.open(SimpleNamespace(write=file.write) if piped else file, "w", form, options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        wave = tone(rate, channels, hertz)
        for start in range(0, len(wave), 4000):
            frame = av.AudioFrame.from_ndarray(wave[start : start + 4000].reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def assert_tones(samples, *hertz):
    """Without a header to say how much it is, a codec's padding stays: up to 0.2 s for AAC at 8 kHz."""
    assert -0.01 < len(samples) / 16000 / len(hertz) - SECONDS < 0.2
    for piece, expected in zip(np.array_split(samples, len(hertz)), hertz, strict=True):
        assert abs(np.fft.rfft(piece[8000:24000])).argmax() == expected
        assert piece[8000:24000].std() == pytest.approx(0.5 / np.sqrt(2), rel=0.15)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", LOSSLESS + LOSSY)
def test_every_container_codec_rate_and_layout_is_read_whole(kind, piped):
    rates = (8000, 16000, 48000) if "lib" in kind else (8000, 22050, 44100)
    for rate, channels in zip(rates, (1, 2, 2), strict=True):
        samples = read_audio(encoded(kind, rate, channels, piped))
        assert_tones(samples, 440)
        assert kind in LOSSY or len(samples) == SECONDS * 16000


@pytest.mark.parametrize("form", ["WAVEX", "RF64", "NIST", "OGG", "MP3"])
def test_another_writers_files(form):
    soundfile.write(file := io.BytesIO(), tone(32000, 2), 32000, format=form)
    assert_tones(read_audio(file), 440)


def test_the_source_is_described_as_libsndfile_reads_it(tmp_path):
    for kind, rate, channels in [("ogg libopus", 16000, 1), ("flac flac", 96000, 8)]:
        (path := tmp_path / "clip").write_bytes(encoded(kind, rate, channels))
        audio, info = decode(path), soundfile.info(path)
        assert (audio.source_rate, audio.source_channels) == (info.samplerate, info.channels)
        assert audio.source_samples == info.frames


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", [*COMMON, "adts aac"])
def test_joined_files_are_read_across_a_change_of_rate(kind, piped):
    assert_tones(read_audio(encoded(kind, 48000, 2, piped) + encoded(kind, 16000, 1, piped, hertz=700)), 440, 700)


@pytest.mark.parametrize(("rate", "channels"), [(22050, 1), (44100, 2)])
def test_a_stream_may_change_only_its_rate_or_its_channels(rate, channels):
    assert_tones(read_audio(encoded("adts aac", 44100, 1) + encoded("adts aac", rate, channels, hertz=700)), 440, 700)


def test_tags_are_not_sound():
    picture = np.random.default_rng(0).bytes(3 * 128 * 128 - 10)
    before, after = b"ID3\3\0\0\0\3\0\0APIC" + len(picture).to_bytes(4) + b"\0\0" + picture, b"TAG\xe9".ljust(128)
    assert_tones(read_audio((before + encoded("mp3 libmp3lame") + after) * 2), 440, 440)
    assert len(read_audio(encoded("wav pcm_s16le") + b"LIST\0\4\0\0" + b"INFO" * 256)) == SECONDS * 16000


@pytest.mark.parametrize("size", [0, 4096, 0x7FFFF000])
def test_a_wav_whose_size_was_never_put_in(size):
    head, tag, rest = encoded("wav pcm_s16le").partition(b"data")
    assert_tones(read_audio(head + tag + size.to_bytes(4, "little") + rest[4:]), 440)


@pytest.mark.parametrize(
    ("kind", "piped"), [(kind, False) for kind in COMMON] + [(kind, True) for kind in [*LOSSY[1:], "flac flac"]]
)
@pytest.mark.parametrize("share", [0.6, 0.9])
def test_a_truncated_file_is_named_as_such(kind, piped, share, tmp_path):
    whole = encoded(kind, piped=piped)
    (path := tmp_path / "clip").write_bytes(whole[: round(share * len(whole))])
    with pytest.raises(InputError, match="clip: the file is cut off"):
        read_audio(path)


def test_channels_in_opposite_phase_do_not_cancel():
    assert_tones(read_audio((tone(44100, 2) * [1, -1], 44100)), 440)


def test_every_kind_of_source(tmp_path):
    (path := tmp_path / "clip.wav").write_bytes(data := encoded("wav pcm_f32le", 48000, 2))
    reading, writing = os.pipe()
    threading.Thread(target=lambda: (os.write(writing, data), os.close(writing))).start()
    with path.open("rb") as file, os.fdopen(reading, "rb") as pipe:
        arrays = [(tone(48000, 2), 48000), (tone(48000, 2).T, 48000), tone(16000)[:, 0]]
        for source in [str(path), data, file, file, pipe, *arrays]:
            assert_tones(read_audio(source), 440)
    for source in [None, [0.1, 0.2], io.StringIO(), np.zeros((99, 99)), (tone(16000), "fast"), (tone(16000),)]:
        with pytest.raises(InputError, match="audio: "):
            read_audio(source)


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
    soundfile.write(tmp_path / "private.wav", tone(16000), 16000)
    (tmp_path / "clip.m4a").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match="cannot be read as audio"):
        read_audio(tmp_path / "clip.m4a")
