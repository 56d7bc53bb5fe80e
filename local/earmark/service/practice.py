"""The practice page's routes. They serve the page alone, and are no part of the API."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from earmark.feedback import meanings
from earmark.io.audio import decode, encode
from earmark.report.pages import render
from earmark.scoring.scorer import Scorer
from earmark.service.limits import Limits
from earmark.service.model_voice import ModelVoice
from earmark.service.upload import read_form, receive
from earmark.service.wording import drills

# The page can load nothing from elsewhere, and can send a recording nowhere else.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; media-src blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css"}
_UNCACHED = {"Cache-Control": "no-cache"}  # or an upgrade could leave a browser with the modules of two releases


def page_routes(scorer: Scorer, limits: Limits) -> list[Route]:
    assets = {file.name: file.read_bytes() for file in (files("earmark.service") / "page").iterdir()}
    modules = sorted(name for name in assets if name.endswith(".js"))
    html = render("practice.html", settings=_settings(scorer, limits), modules=modules)
    voice, worker, places = ModelVoice(scorer), ThreadPoolExecutor(1), asyncio.Semaphore(limits.queue)

    async def page(request: Request) -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": _POLICY} | _UNCACHED)

    async def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in assets:
            raise HTTPException(404)
        return Response(assets[name], headers=_UNCACHED, media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    async def speak(request: Request) -> Response:
        async with _place_in(places):
            form = await read_form(request, limits)
            text, phones = form.get("text"), form.get("phones", "")
            if not (isinstance(text, str) and isinstance(phones, str)):
                raise HTTPException(422, "Send a field named text, and optionally one named phones.")
            if max(len(text), len(phones)) > limits.characters:
                raise HTTPException(413, f"The text is over the limit of {limits.characters:,} characters. Split it.")
            return await audio_from(lambda: voice.say(text, phones))

    async def replay(request: Request) -> Response:
        async with _place_in(places):
            upload = await receive(request, limits)
            return await audio_from(lambda: decode(upload.audio, limits.seconds).samples)

    async def audio_from(job: Callable[[], np.ndarray]) -> Response:
        samples = await asyncio.wrap_future(worker.submit(job))
        return Response(encode(samples, "wav"), media_type="audio/wav")

    return [
        Route("/", page),
        Route("/page/{name}", asset),
        Route("/practice/voice", speak, methods=["POST"]),
        Route("/practice/replay", replay, methods=["POST"]),
    ]


def _place_in(places: asyncio.Semaphore) -> asyncio.Semaphore:
    if places.locked():
        raise HTTPException(429, "Too many are waiting to listen. Try again soon.", {"Retry-After": "2"})
    return places


def _settings(scorer: Scorer, limits: Limits) -> dict[str, Any]:
    is_english = scorer.model.phones.is_english
    return {
        "megabytes": limits.megabytes,
        "seconds": limits.seconds,
        "characters": limits.characters,
        "hasVoice": is_english,
        "hasFreeSpeech": scorer.can_transcribe,
        "outOf": meanings.SENTENCE_SCORES["total"].out_of,
        "scale": meanings.SCALE,
        "sounds": drills() if is_english else {},
    }
