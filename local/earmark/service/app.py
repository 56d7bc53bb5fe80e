"""The ASGI application."""

import asyncio
from concurrent.futures import Future

from msgspec.structs import asdict, replace
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from earmark.console import log
from earmark.errors import InputError, TooLongError
from earmark.io.audio import SAMPLE_RATE, decode
from earmark.parallel import Workers
from earmark.report.assessment import as_json
from earmark.scoring.results import Assessment
from earmark.scoring.scorer import Scorer
from earmark.service.access import Access
from earmark.service.limits import Limits
from earmark.service.openapi import description
from earmark.service.practice import page_routes
from earmark.service.upload import Upload, receive
from earmark.service.wording import worded


def application(scorer: Scorer, limits: Limits, access: Access | None = None) -> Starlette:
    access, workers, places = access or Access(), Workers(), asyncio.Semaphore(limits.queue)
    openapi = description(limits, access, scorer.assessors)

    def assess(upload: Upload) -> Assessment:
        samples = decode(upload.audio, limits.seconds).samples
        return scorer.score((samples, SAMPLE_RATE), **asdict(upload.options))

    async def score(request: Request) -> Response:
        if places.locked():
            raise HTTPException(429, f"{limits.queue} recordings are waiting. Try again soon.", {"Retry-After": "2"})
        async with places:
            upload = await receive(request, limits)
            if upload.options.text is None and scorer.can_transcribe:
                await _prepare_recogniser(scorer)
            result = replace(await _unless_gone(request, workers.submit(assess, upload)), id=upload.id)
        if request.query_params.get("view") == "practice":
            return Response(worded(result), media_type="application/json")
        return Response(as_json(result, times_only=False), media_type="application/json")

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def describe(request: Request) -> Response:
        return JSONResponse(openapi)

    async def refuse(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            error = HTTPException(413 if isinstance(error, TooLongError) else 422, str(error))
        return JSONResponse({"status": "error", "message": error.detail}, error.status_code, error.headers)

    routes = [
        *page_routes(scorer, limits),
        Route("/healthz", health),
        Route("/openapi.json", describe),
        Route("/v1/score", score, methods=["POST"]),
    ]
    refusals = dict.fromkeys([HTTPException, InputError], refuse)
    return Starlette(routes=routes, middleware=access.middleware(), exception_handlers=refusals)


async def _prepare_recogniser(scorer: Scorer) -> None:
    """The first time, this is a download. It takes no worker, so that recordings with a text go on being scored."""
    try:
        await asyncio.to_thread(scorer.recogniser.prepare)
    except InputError as error:
        log(f"earmark: {error}")
        raise HTTPException(503, "The server cannot recognise speech now; its log says why. Give the text.") from error


async def _unless_gone(request: Request, job: Future[Assessment]) -> Assessment:
    """A client that leaves takes its recording out of the queue."""
    scored = asyncio.wrap_future(job)
    gone: asyncio.Future = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
    await asyncio.wait([scored, gone], return_when=asyncio.FIRST_COMPLETED)
    gone.cancel()
    if scored.cancel():
        raise HTTPException(408, "The client left before its turn.")
    return scored.result()
