"""Any recording, as 16 kHz mono samples."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from numbers import Real
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr

from earmark.errors import InputError, TooLongError
from earmark.io.containers import opus_rate
from earmark.io.files import write_bytes

SAMPLE_RATE = 16_000
MAX_SECONDS = 30 * 60
MAX_BYTES = 2 * 10**9
MIN_RATE_HZ, MAX_RATE_HZ = 4_000, 384_000
_MAX_ARRAY_CHANNELS = 8
_LOUDEST = 1e12  # above any integer sample, and with a square that float32 can hold

File = str | os.PathLike[str] | bytes | BinaryIO
Source = File | np.ndarray | tuple[np.ndarray, int]  # an array comes with its sample rate, or is at 16 kHz
Block = tuple[np.ndarray, int]  # (samples, channels), and the sample rate


@dataclass(frozen=True)
class Audio:
    samples: np.ndarray  # mono float32, at SAMPLE_RATE
    source_rate: int  # at the start, since a stream's rate and channels can change
    source_channels: int
    source_samples: int


def read_audio(source: Source) -> np.ndarray:
    return decode(source).samples


def write_audio(path: Path, samples: np.ndarray) -> None:
    """As 16-bit WAV or FLAC, by the name."""
    write_bytes(path, encode(samples, path.suffix[1:]))


def encode(samples: np.ndarray, container: str) -> bytes:
    """As 16-bit "wav" or "flac"."""
    import soundfile

    soundfile.write(encoded := io.BytesIO(), samples.clip(-1, 1), SAMPLE_RATE, "PCM_16", format=container)
    return encoded.getvalue()


def with_rate(source: Source, sample_rate: int | None) -> Source:
    """A file states its own rate, so `sample_rate` applies only to an array."""
    return (source, sample_rate) if sample_rate is not None and isinstance(source, np.ndarray) else source


def name_of(source: Source, unnamed: str = "audio") -> str:
    """The path or the file object's name, fit to print even if it is not valid Unicode."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return str(name).encode(errors="replace").decode() if isinstance(name, str | os.PathLike) else unnamed


def decode(source: Source, max_seconds: int = MAX_SECONDS) -> Audio:
    """Block by block, so that only the file's bytes and the 16 kHz result are held whole."""
    from earmark.io.ffmpeg import file_blocks

    try:
        if isinstance(source, np.ndarray):
            source = source, SAMPLE_RATE
        if isinstance(source, tuple):
            return _resampled([_array_block(source)], max_seconds)
        data = encoded_bytes(source)
        return _resampled(file_blocks(data), max_seconds, opus_rate(data))
    except InputError as error:
        raise type(error)(f"{name_of(source)}: {error}") from error


def encoded_bytes(file: File) -> bytes:
    if isinstance(file, bytes | bytearray | memoryview):
        return bytes(file)
    if isinstance(file, str | os.PathLike):
        try:
            with Path(file).open("rb") as opened:
                return encoded_bytes(opened)
        except (FileNotFoundError, ValueError) as error:
            raise InputError("no such recording. Check the path.") from error
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror}). Check the path.") from error
    if not hasattr(file, "read") or isinstance(file, io.TextIOBase):
        raise InputError(f"a {type(file).__name__} is not audio. Give a path, bytes, a binary file or a numpy array.")
    with suppress(AttributeError, OSError):  # a pipe cannot be rewound
        file.seek(0)
    data = io.BytesIO()
    while data.write(file.read(1 << 20)):
        if data.tell() > MAX_BYTES:
            raise TooLongError(f"the file is over the limit of {MAX_BYTES // 10**9} GB. Export its audio as FLAC.")
    return data.getvalue()


def _array_block(source: tuple[np.ndarray, int]) -> Block:
    samples, rate = source if len(source) == 2 else (None, None)
    if not (isinstance(samples, np.ndarray) and samples.dtype.kind in "fiu" and isinstance(rate, Real)):
        raise InputError("expected a numpy array of numbers, and then its sample rate.")
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and min(samples.shape) > _MAX_ARRAY_CHANNELS):
        raise InputError(f"the shape {samples.shape} is not that of samples and channels. Mix it down to one channel.")
    channels = np.atleast_2d(samples.astype(np.float32))
    return channels.T if len(channels) <= channels.shape[1] else channels, rate


def _resampled(blocks: Iterable[Block], max_seconds: int, source_rate: int | None = None) -> Audio:
    pieces, seconds, first = [], 0.0, None
    for rate, run in groupby((block for block in blocks if block[0].size), lambda block: block[1]):
        if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
            raise InputError(f"the sample rate is {rate} Hz. Resample it to 16 kHz.")
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        for samples, _ in run:
            first, seconds = first or (source_rate or rate, samples.shape[1]), seconds + len(samples) / rate
            if round(seconds, 6) > max_seconds:
                limit = f"{max_seconds} seconds" if max_seconds <= 120 else f"{max_seconds / 60:.3g} minutes"
                raise TooLongError(f"the recording is over the limit of {limit}. Split it.")
            if not abs(samples).max() < _LOUDEST:
                raise InputError("some samples are NaN or absurdly large. Export the recording again.")
            pieces.append(resampler.resample_chunk(_mono(samples)))
        pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    if first is None:
        raise InputError("the recording holds no samples. Record or export it again.")
    return Audio(np.concatenate(pieces), *first, round(seconds * first[0]))


def _mono(samples: np.ndarray) -> np.ndarray:
    """The mean of the channels. One that is wired in opposite phase would cancel the first, so it is turned over."""
    if samples.shape[1] == 1:
        return samples[:, 0]
    covariance = np.cov(samples.T, bias=True)
    opposed = covariance[0] < -0.5 * np.sqrt(covariance[0, 0] * covariance.diagonal())
    return samples @ (np.where(opposed, -1, 1) / len(opposed)).astype(np.float32)
