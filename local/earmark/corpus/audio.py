"""Any recording, as 16 kHz mono samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from earmark.errors import InputError

SAMPLE_RATE = 16_000
MAX_MINUTES = 30
MIN_RATE_HZ, MAX_RATE_HZ = 4_000, 384_000
_BLOCK_SAMPLES = 1 << 18
# FFmpeg also opens playlists, which can name other files and URLs. Only these containers are recordings.
_CONTAINERS = "mov,matroska,aac,amr,asf,ogg,mp3,wav,flac"


@dataclass(frozen=True)
class Audio:
    samples: np.ndarray  # mono float32, at SAMPLE_RATE
    source_rate: int
    source_channels: int
    source_samples: int


def read_audio(path: Path) -> np.ndarray:
    return decode(path).samples


def decode(path: Path) -> Audio:
    """Decode block by block, so that memory follows the 16 kHz result and not the file's own rate."""
    if not path.is_file():
        raise InputError(f"{path}: no such recording. Check the path.")
    pieces, source_samples, resampler = [], 0, None
    for block, rate in _blocks(path):
        source_samples += len(block)
        _check_limits(path, source_samples, rate)
        resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        pieces.append(resampler.resample_chunk(block.mean(axis=1)))
    if resampler is None:
        raise InputError(f"{path}: the recording holds no samples. Record or export it again.")
    pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    return Audio(checked(np.concatenate(pieces), str(path)), rate, block.shape[1], source_samples)


def checked(samples: np.ndarray, name: str) -> np.ndarray:
    """The samples themselves, if they are a usable 16 kHz mono signal."""
    if samples.ndim != 1:
        raise InputError(f"{name}: expected one channel at 16 kHz, but the shape is {samples.shape}. Mix it down.")
    _check_limits(name, len(samples), SAMPLE_RATE)
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: some samples are NaN or infinite. Export the recording again.")
    return samples


def _check_limits(name: Path | str, samples: int, rate: int) -> None:
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise InputError(f"{name}: the sample rate is {rate} Hz. Resample it to 16 kHz.")
    if samples > MAX_MINUTES * 60 * rate:
        raise InputError(f"{name}: the recording is over the limit of {MAX_MINUTES} minutes. Split it.")


def _blocks(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    """Blocks of shape (samples, channels), each with its rate."""
    try:
        file = soundfile.SoundFile(path)
    except soundfile.LibsndfileError:
        yield from _ffmpeg_blocks(path)  # m4a and webm
        return
    with file:
        if file.frames < 1 << 62:  # libsndfile gives the largest integer for a stream of unknown length
            _check_limits(path, file.frames, file.samplerate)
        try:
            while len(block := file.read(_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
                yield block, file.samplerate
        except soundfile.LibsndfileError as error:
            raise _unreadable(path, error.error_string) from error


def _ffmpeg_blocks(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", options={"format_whitelist": _CONTAINERS}) as container:
            if not container.streams.audio:
                raise _unreadable(path, "it has no audio track")
            _check_limits(path, (container.duration or 0) * SAMPLE_RATE // av.time_base, SAMPLE_RATE)
            to_float = av.AudioResampler(format="fltp")
            for frame in container.decode(audio=0):
                for planar in to_float.resample(frame):
                    yield planar.to_ndarray().T, planar.sample_rate
    except (av.FFmpegError, OSError) as error:
        raise _unreadable(path, error.strerror or "unknown format") from error


def _unreadable(path: Path, cause: str) -> InputError:
    return InputError(f"{path}: cannot be read as audio ({cause}). Export it as WAV, FLAC, MP3, Ogg, m4a or webm.")
