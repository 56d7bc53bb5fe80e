"""Any recording, as 16 kHz mono samples."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from earmark.errors import InputError, TooLongError
from earmark.io.files import write_bytes

SAMPLE_RATE = 16_000
MAX_SECONDS = 30 * 60
MIN_RATE_HZ, MAX_RATE_HZ = 4_000, 384_000
_BLOCK_SAMPLES = 1 << 18
# FFmpeg also opens playlists, which can name other files and URLs. Only these containers are recordings.
_CONTAINERS = "mov,matroska,aac,amr,asf,ogg,mp3,wav,flac"

Source = str | os.PathLike[str] | np.ndarray  # a file, or mono samples at 16 kHz


@dataclass(frozen=True)
class Audio:
    samples: np.ndarray  # mono float32, at SAMPLE_RATE
    source_rate: int
    source_channels: int
    source_samples: int


def read_audio(path: Path) -> np.ndarray:
    return decode(path).samples


def write_audio(path: Path, samples: np.ndarray) -> None:
    """As 16-bit WAV or FLAC, by the name."""
    soundfile.write(encoded := io.BytesIO(), samples.clip(-1, 1), SAMPLE_RATE, "PCM_16", format=path.suffix[1:])
    write_bytes(path, encoded.getvalue())


def samples_of(source: Source) -> np.ndarray:
    return (
        checked(source.astype(np.float32), "The array") if isinstance(source, np.ndarray) else read_audio(Path(source))
    )


def decode(file: Path | io.BytesIO, max_seconds: int = MAX_SECONDS) -> Audio:
    """Decode block by block, so that memory follows the 16 kHz result and not the file's own rate."""
    if isinstance(file, Path) and not file.is_file():
        raise InputError(f"{file}: no such recording. Check the path.")
    name = str(file) if isinstance(file, Path) else file.name
    pieces, source_samples, resampler = [], 0, None
    for block, rate in _blocks(file, name, max_seconds):
        source_samples += len(block)
        _check_limits(name, source_samples, rate, max_seconds)
        resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        pieces.append(resampler.resample_chunk(block.mean(axis=1)))
    if resampler is None:
        raise InputError(f"{name}: the recording holds no samples. Record or export it again.")
    pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    return Audio(checked(np.concatenate(pieces), name), rate, block.shape[1], source_samples)


def checked(samples: np.ndarray, name: str) -> np.ndarray:
    """The samples themselves, if they are a usable 16 kHz mono signal."""
    if samples.ndim != 1:
        raise InputError(f"{name}: expected one channel at 16 kHz, but the shape is {samples.shape}. Mix it down.")
    _check_limits(name, len(samples), SAMPLE_RATE, MAX_SECONDS)
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: some samples are NaN or infinite. Export the recording again.")
    return samples


def _check_limits(name: str, samples: int, rate: int, max_seconds: int) -> None:
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise InputError(f"{name}: the sample rate is {rate} Hz. Resample it to 16 kHz.")
    if samples > max_seconds * rate:
        limit = f"{max_seconds} seconds" if max_seconds <= 120 else f"{max_seconds / 60:.3g} minutes"
        raise TooLongError(f"{name}: the recording is over the limit of {limit}. Split it.")


def _blocks(file: Path | io.BytesIO, name: str, max_seconds: int) -> Iterator[tuple[np.ndarray, int]]:
    """Blocks of shape (samples, channels), each with its rate."""
    try:
        # Without its name, or one that ends in .raw would be taken at its word.
        sound = soundfile.SoundFile(file if isinstance(file, Path) else io.BytesIO(file.getvalue()))
    except (soundfile.LibsndfileError, TypeError):
        yield from _ffmpeg_blocks(file, name, max_seconds)  # m4a and webm
        return
    with sound:
        if sound.frames < 1 << 62:  # libsndfile gives the largest integer for a stream of unknown length
            _check_limits(name, sound.frames, sound.samplerate, max_seconds)
        try:
            while len(block := sound.read(_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
                yield block, sound.samplerate
        except soundfile.LibsndfileError as error:
            raise _unreadable(name, error.error_string) from error


def _ffmpeg_blocks(file: Path | io.BytesIO, name: str, max_seconds: int) -> Iterator[tuple[np.ndarray, int]]:
    import av

    try:
        with (
            file.open("rb") if isinstance(file, Path) else io.BytesIO(file.getvalue()) as stream,
            av.open(stream, "r", options={"format_whitelist": _CONTAINERS}) as container,
        ):
            if not container.streams.audio:
                raise _unreadable(name, "it has no audio track")
            _check_limits(name, (container.duration or 0) * SAMPLE_RATE // av.time_base, SAMPLE_RATE, max_seconds)
            to_float = av.AudioResampler(format="fltp")
            for frame in container.decode(audio=0):
                for planar in to_float.resample(frame):
                    yield planar.to_ndarray().T, planar.sample_rate
    except (av.FFmpegError, OSError) as error:
        raise _unreadable(name, error.strerror or "unknown format") from error


def _unreadable(name: str, cause: str) -> InputError:
    return InputError(f"{name}: cannot be read as audio ({cause}). Export it as WAV, FLAC, MP3, Ogg, m4a or webm.")
