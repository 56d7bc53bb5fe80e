"""What FFmpeg does not say about a file of audio: where recordings were joined, and whether its end is missing."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

TAGS = (b"ID3", b"TAG", b"APETAGEX")

_MATROSKA = b"\x1a\x45\xdf\xa3"
_STARTS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rb"RIFF....WAVE(?:fmt |JUNK|LIST|bext)",
        rb"RF64....WAVEds64",
        rb"riff\x2e\x91\xcf\x11",  # Wave64
        rb"\.snd\x00\x00\x00",
        rb"FORM....AIF[FC]",
        rb"fLaC[\x00\x80]\x00\x00\x22",
        rb"OggS\x00\x02.{22}(?:\x01vorbis|OpusHead|\x7fFLAC)",
        _MATROSKA + rb".{1,8}\x42\x86\x81\x01",  # webm too
        rb"\x00\x00\x00.ftyp",  # MP4 and m4a
        rb"caff\x00\x01\x00\x00",
        rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # WMA
    )
]
_ID3 = re.compile(rb"ID3[\x02-\x04]\x00.([\x00-\x7f]{4})(?=[A-Z][A-Z0-9]{2}|\x00{3})", re.DOTALL)
_XING = re.compile(rb"\x00{4}(?:Xing|Info)\x00\x00\x00[\x03\x07\x0f]....(....)", re.DOTALL)  # an MP3's size
_PLACEHOLDER_BYTES = 10**9  # a program that streams PCM gives it a size of 0, or a huge one
_SLACK_BYTES = 128  # writers differ in which headers they count


class _Chunks(NamedTuple):
    """A PCM format that is a run of chunks, each of a name, a size and a body."""

    first: int
    name_bytes: int
    size_bytes: int
    order: Literal["little", "big"]
    alignment: int
    counted_header: int = 0


_CHUNKED = {
    b"RIFF": _Chunks(12, 4, 4, "little", 2),
    b"FORM": _Chunks(12, 4, 4, "big", 2),
    b"caff": _Chunks(8, 4, 8, "big", 1),
    b"riff": _Chunks(40, 16, 8, "little", 8, counted_header=24),  # Wave64
}


def parts(data: bytes) -> list[bytes]:
    """The files that were joined end to end. Bare MP3 and AAC have no one start, and FFmpeg reads across them."""
    if start := next((start for start in _STARTS if start.match(data)), None):
        places = [found.start() for found in start.finditer(data)]
        return [_with_true_size(data[first:last]) for first, last in pairwise([*places, len(data)])]
    return (data.startswith((b"ID3", b"\xff")) and _between_tags(data)) or [_with_true_size(data)]


def is_cut_off(data: bytes) -> bool:
    """Whether the file breaks off before the place that its own headers give."""
    if sound := _sound_chunk(data):
        return sound.stop > len(data) + _SLACK_BYTES
    if data.startswith(b"\xff"):
        return any(xing.start() + int.from_bytes(xing[1]) > len(data) + _SLACK_BYTES for xing in _XING.finditer(data))
    if data.startswith(b"OggS"):
        return (end := _ogg_end(data)) > len(data) or data.find(b"OggS\x00", end) > 0
    if data.startswith(b"ftyp", 4):
        return _mp4_end(data) > len(data)
    return data.startswith(_MATROSKA) and _matroska_end(data) > len(data)


def opus_rate(data: bytes) -> int | None:
    """The rate of an Ogg Opus file as other readers give it. FFmpeg decodes them all at 48 kHz."""
    if not data.startswith(b"OpusHead", 28):
        return None
    recorded = int.from_bytes(data[40:44], "little")
    return next((rate for rate in (8_000, 12_000, 16_000, 24_000) if rate >= recorded), 48_000)


def _between_tags(data: bytes) -> list[bytes]:
    """A picture in a tag can pass for audio, so the tags are cut out."""
    start, pieces = 0, []
    while tag := _ID3.search(data, start):
        pieces.append(data[start : tag.start()])
        start = tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))
    unpadded = (piece.lstrip(b"\0") for piece in [*pieces, data[start:]])
    return [piece for piece in unpadded if len(piece) > _SLACK_BYTES]


def _sound_chunk(data: bytes) -> range | None:
    """Where the headers say that the samples lie."""
    if not (form := _CHUNKED.get(data[:4])):
        return None
    start = form.first
    while (body := start + form.name_bytes + form.size_bytes) <= len(data) and data[start]:
        size = max(int.from_bytes(data[body - form.size_bytes : body], form.order) - form.counted_header, 0)
        if data.startswith((b"data", b"SSND"), start):
            return range(body, body + size)
        start = body + size + -size % form.alignment
    return None


def _with_true_size(data: bytes) -> bytes:
    """A writer to a pipe, or one that crashed, never goes back to say how much it wrote."""
    if (sound := _sound_chunk(data)) is None:
        return data
    form, spare = _CHUNKED[data[:4]], len(data) - sound.stop
    after = data[sound.stop : sound.stop + 16].lstrip(b"\0")
    has_tags = after.startswith(TAGS) or (
        re.match(rb"[\w ]{4}", after) and (form.name_bytes > 4 or int.from_bytes(after[4:8], form.order) < spare)
    )
    is_stale = spare > _SLACK_BYTES and not has_tags
    if not is_stale and not (spare < 0 and sound.stop - sound.start >= _PLACEHOLDER_BYTES):
        return data
    size = (len(data) - sound.start + form.counted_header).to_bytes(form.size_bytes, form.order)
    whole = (len(data) - 8).to_bytes(4, form.order) if form.size_bytes == 4 else data[4:8]
    return b"".join([data[:4], whole, data[8 : sound.start - len(size)], size, memoryview(data)[sound.start :]])


def _ogg_end(data: bytes) -> int:
    """Of the unbroken run of pages. Many recorders leave out the mark that ends a stream, so that says nothing."""
    end = 0
    while data.startswith(b"OggS", end):
        table, count = end + 27, int.from_bytes(data[end + 26 : end + 27])
        end = table + count + sum(data[table : table + count])
    return end


def _mp4_end(data: bytes) -> int:
    """Of the last box that starts in the file."""
    end = 0
    while data[end + 4 : end + 8].isalnum() and (size := int.from_bytes(data[end : end + 4])):
        end += size if size > 1 else max(int.from_bytes(data[end + 8 : end + 16]), 16)
    return end


def _matroska_end(data: bytes) -> int:
    """Of the last element whose header is in the file. The leading zeros of a name or a size give its length."""
    end = 0
    while len(header := data[end : end + 16]) == 16 and header[0] and header[name := 9 - header[0].bit_length()]:
        width = 9 - header[name].bit_length()
        size = int.from_bytes(header[name : name + width]) - (1 << 7 * width)
        is_unsized = size == (1 << 7 * width) - 1  # as in a stream, so go on to the elements inside it
        end += name + width + (0 if is_unsized else size)
    return end
