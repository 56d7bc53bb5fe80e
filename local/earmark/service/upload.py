"""A request's form, read within the limits and kept in memory. No audio ever reaches the disk."""

import asyncio
import io
import sys
from collections.abc import AsyncGenerator
from pathlib import PurePosixPath
from typing import NamedTuple

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from earmark.service.limits import Limits
from earmark.service.options import Options, read_options

FIELDS = ("audio", *Options.__struct_fields__)
_HOW = "Send multipart/form-data, with a file named audio and a field named text."


class Upload(NamedTuple):
    id: str
    audio: io.BytesIO
    options: Options


class _InMemory(MultiPartParser):
    spool_max_size = sys.maxsize


async def receive(request: Request, limits: Limits) -> Upload:
    form = await read_form(request, limits)
    try:
        audio, fields = form.get("audio"), {name: value for name, value in form.items() if isinstance(value, str)}
        if unknown := sorted(form.keys() - set(FIELDS)):
            raise HTTPException(422, f"There is no field {unknown[0]!r}. The valid names are {', '.join(FIELDS)}.")
        if len(form.multi_items()) > len(form):
            raise HTTPException(422, "A field is given twice. Give each once.")
        if not isinstance(audio, UploadFile):
            raise HTTPException(422, f"The audio is missing. {_HOW}")
        if len(fields.get("text", "")) > limits.characters:
            raise HTTPException(413, f"The text is over the limit of {limits.characters:,} characters. Split it.")
        name, recording = PurePosixPath(audio.filename or "audio"), io.BytesIO(await audio.read())
        recording.name = name.name
        return Upload(name.stem, recording, read_options(fields))
    finally:
        await form.close()


async def read_form(request: Request, limits: Limits) -> FormData:
    most = limits.megabytes * 10**6
    too_large = HTTPException(413, f"The request is over the limit of {limits.megabytes} MB. Send a shorter recording.")

    async def counted() -> AsyncGenerator[bytes]:
        size = 0
        async for chunk in request.stream():  # a request need not declare its length
            if (size := size + len(chunk)) > most:
                raise too_large
            yield chunk

    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, _HOW)
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    try:
        async with asyncio.timeout(limits.upload_seconds):
            return await _InMemory(request.headers, counted(), max_files=1, max_fields=2 * len(FIELDS)).parse()
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The upload did not end within {limits.upload_seconds:g} s. Try again.") from error
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"The form cannot be read ({error}). {_HOW}") from error
