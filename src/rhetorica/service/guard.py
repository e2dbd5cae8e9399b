"""What every request must pass: host, origin, token, size and load."""

import ipaddress
import secrets
from typing import Any
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 8 * 2**20
MAX_UPLOAD_BYTES = 2**30
MAX_IN_FLIGHT = 64
UPLOAD_PATH = "/v1/studies"
_COOKIE = "rhetorica_token"
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _refusal(status: int, detail: str, **headers: str) -> Response:
    return JSONResponse(
        {"detail": detail}, status, {name.replace("_", "-"): value for name, value in headers.items()}
    )


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._in_flight = 0

    def _is_token(self, given: str | None) -> bool:
        return bool(self._token and given and secrets.compare_digest(given.encode(), self._token.encode()))

    def _answer(self, request: Request, limit: int) -> Response | None:
        """The response that takes the place of the application's, if any."""
        host = request.headers.get("host", "")
        # Without a token, the Host check is what stops a web page that rebinds its name to this machine.
        if not self._token and not is_loopback(_host_name(host)):
            return _refusal(403, "This Host is not served. Use 127.0.0.1 or localhost.")
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return _refusal(403, "Requests from other sites are refused.")
        if self._token:
            if request.method == "GET" and self._is_token(request.query_params.get("token")):
                response = RedirectResponse("/", 303)
                response.set_cookie(_COOKIE, self._token, httponly=True, samesite="strict")
                return response
            bearer = request.headers.get("authorization", "").partition(" ")[2]
            if not (self._is_token(bearer) or self._is_token(request.cookies.get(_COOKIE))):
                return _refusal(
                    401,
                    "Send `Authorization: Bearer TOKEN`, or open /?token=TOKEN.",
                    www_authenticate="Bearer",
                )
        length = request.headers.get("content-length", "")
        if length.isdigit() and int(length) > limit:
            return _refusal(413, _too_large(limit))
        if request.method != "GET" and self._in_flight >= MAX_IN_FLIGHT:
            return _refusal(503, "The server is busy. Try again shortly.", retry_after="1")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if scope["path"] == UPLOAD_PATH else MAX_BODY_BYTES
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, _too_large(limit))
            return message

        async def with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        responder = self._answer(Request(scope), limit) or self._app
        self._in_flight += 1
        try:
            await responder(scope, counted, with_headers)
        finally:
            self._in_flight -= 1


def _too_large(limit: int) -> str:
    return f"The body is over the limit of {limit >> 20} MiB. Send less at a time, or use the command line."
