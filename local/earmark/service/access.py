"""Who may use the service: which other origins' pages, and whether a key is needed. Both are off by default."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from earmark.errors import InputError

KEY_HEADER = "X-API-Key"  # for where a proxy keeps Authorization for its own accounts
_OPEN_METHODS = ("GET", "HEAD")  # they fetch the page, the health and the description, which hold no secret
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True)
class Access:
    origins: Sequence[str] = ()
    key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "origins", tuple(map(_as_browsers_send, self.origins)))
        if self.key is not None and not re.fullmatch(r"[!-~]+", self.key):
            raise InputError("The API key is empty, or cannot go in a header. Use ASCII letters, digits and signs.")

    def middleware(self) -> list[Middleware]:
        """CORS is outermost: a preflight carries no key, and a page must be able to read a refusal."""
        cors = Middleware(
            CORSMiddleware,
            allow_origins=self.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", KEY_HEADER],
            expose_headers=["Retry-After"],
        )
        return ([cors] if self.origins else []) + ([Middleware(_KeyCheck, self.key)] if self.key else [])


class _KeyCheck:
    """It comes before the upload is read, so a stranger takes no place in the queue."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "http" and scope["method"] not in _OPEN_METHODS:
            given = _keys_in(Headers(scope=scope))
            if not any(hmac.compare_digest(key.encode(), self._key) for key in given):
                cause = "The API key is wrong." if given else "This server needs an API key."
                refusal = {"status": "error", "message": f"{cause} Send it as 'Authorization: Bearer KEY'."}
                answer = JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})
        await answer(scope, receive, send)


def _keys_in(headers: Headers) -> list[str]:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    return headers.getlist(KEY_HEADER) + ([token.strip()] if scheme.lower() == "bearer" else [])


def _as_browsers_send(origin: str) -> str:
    """Origins are compared letter by letter, so one with a capital or a final slash would silently never match."""
    if origin == "*":
        return origin
    if not (parts := _ORIGIN.fullmatch(origin.lower())):
        raise InputError(
            f"{origin!r} is not an origin. Give a scheme, a host and any port, as in https://app.example.org:8443."
        )
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{'' if port == _USUAL_PORTS.get(scheme) else port}"
