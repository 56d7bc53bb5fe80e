"""The one decoder. It gives all of a file's samples or an error: no learner is blamed for words that a file lost."""

import io
from collections.abc import Iterator
from itertools import groupby

import av
import numpy as np

from earmark.errors import InputError
from earmark.io import containers

_BLOCK_SAMPLES = 1 << 18
_LOST_SECONDS = 0.15  # a codec's padding and a few bad frames come to less
_STATING_LENGTH = ("au", "flac", "nistsphere", "wav")  # the others' is a guess, or is checked in `containers`
# FFmpeg also opens playlists, which can name other files and URLs. Only these containers are recordings.
_CONTAINERS = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,ircam,matroska,mov,mp3,mpegts,nistsphere,ogg,voc,w64,wav,wv"
# Probing more packets, for another codec hidden in PCM, would take ten times as long as reading a WAV.
_OPTIONS = {"format_whitelist": _CONTAINERS, "max_probe_packets": "1"}


def file_blocks(data: bytes) -> Iterator[tuple[np.ndarray, int]]:
    """Blocks of shape (samples, channels), each with its sample rate."""
    for part in containers.parts(data):
        if containers.is_cut_off(part):
            raise _cut_off()
        try:
            with av.open(io.BytesIO(part), "r", container_options=_OPTIONS) as container:
                yield from _blocks(_frames(container))
        except (av.FFmpegError, OSError, ValueError) as error:
            raise _unreadable("it is damaged, or is not a recording") from error  # FFmpeg's words help no learner


def _blocks(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[np.ndarray, int]]:
    for (rate, *_), run in groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)):
        queue = av.AudioFifo()  # far quicker than handing each short frame to numpy
        for frame in run:
            frame.pts = None  # or the queue refuses a gap
            queue.write(frame)
            if queue.samples >= _BLOCK_SAMPLES and (block := queue.read()):
                yield _floats(block), rate
        if block := queue.read():
            yield _floats(block), rate


def _floats(frame: av.AudioFrame) -> np.ndarray:
    samples = frame.to_ndarray()
    floats = (samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)).astype(np.float32)
    if samples.dtype.kind == "f":
        return floats
    return floats / 2 ** (frame.format.bits - 1) - (samples.dtype.kind == "u")


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    if not container.streams.audio or not (stream := container.streams.audio[0]).codec_context:
        raise _unreadable("it has no audio track of a known kind")
    total, lost, ends_badly = 0, 0, False
    for packet in container.demux(stream):
        total += packet.duration or 0
        try:
            yield from packet.decode()
            ends_badly &= not packet.size
        except av.FFmpegError:
            if not bytes(packet).startswith(containers.TAGS):
                lost, ends_badly = lost + (packet.duration or 0), True
    ends_badly &= container.format.name != "mp3"  # which may end in padding, or in tags of many kinds
    stated = (stream.duration or 0) if container.format.name in _STATING_LENGTH else 0
    if ends_badly or (stated - total) * stream.time_base > _LOST_SECONDS:
        raise _cut_off()
    if lost * stream.time_base > _LOST_SECONDS:
        raise _unreadable("parts of it are damaged")


def _cut_off() -> InputError:
    return InputError("the file is cut off (truncated): part of it is missing. Copy, upload or export it again.")


def _unreadable(cause: str) -> InputError:
    return InputError(f"cannot be read as audio ({cause}). Export it as WAV, FLAC, MP3, Ogg, m4a or webm.")
