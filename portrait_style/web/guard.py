"""What the server lets in, and what it lets a browser do."""

import base64
import ipaddress
import json
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from portrait_style.web.subjects import EXAMPLE_NAME

# Of Gradio's routes, only those that the page uses. Others read, store and fetch files.
OPEN_PATHS = re.compile(
    rf"/(|theme\.css|favicon\.ico|{re.escape(EXAMPLE_NAME)}|(assets|static|svelte|visits)/.+"
    r"|gradio_api/queue/(join|data))"
)
UPLOAD_PATH = re.compile(r"/visits/[^/]+/uploads/\w+")
MOST_MESSAGE_BYTES = 1_000_000
# Gradio's scripts and styles are inline, and it compiles its HTML components in the browser.
CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'"
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Guard:
    password: str | None

    async def __call__(self, request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await self._refusal(request) or await answer(request)
        response.headers["Content-Security-Policy"] = CONTENT_POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        if request.scope["path"].startswith("/visits/"):
            response.headers["Cache-Control"] = "no-store"
        return response

    async def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if self.password and not _holds_password(headers.get("authorization", ""), self.password):
            challenge = {"WWW-Authenticate": 'Basic realm="Portrait Style", charset="UTF-8"'}
            return JSONResponse({"detail": "The studio needs its password, under any user name."}, 401, challenge)
        # Another site's page could point its own name at this machine, or simply post to it.
        if not self.password and not is_loopback(request.url.hostname or ""):
            return _refuse(403, "Without a password, the studio answers only to localhost.")
        if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
            return _refuse(403, "The studio answers only to its own page.")
        if not OPEN_PATHS.fullmatch(path) or "deep_link" in request.query_params:
            return _refuse(404, "The studio has no such page.")
        if "transfer-encoding" in headers:
            return _refuse(411, "A request must state its length.")
        if UPLOAD_PATH.fullmatch(path):
            return None
        if int(headers.get("content-length", 0)) > MOST_MESSAGE_BYTES:
            return _refuse(413, "The request is too large.")
        if path.endswith("/queue/join") and not _has_plain_values(await request.body()):
            return _refuse(400, "The studio's controls hold only text and numbers.")
        return None


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)


def _holds_password(authorization: str, password: str) -> bool:
    try:
        given = base64.b64decode(authorization.removeprefix("Basic ")).partition(b":")[2]
    except ValueError:
        return False
    return secrets.compare_digest(given, password.encode())


def _has_plain_values(body: bytes) -> bool:
    """Gradio would download any value that is shaped like a file with a web address."""
    try:
        return not any(isinstance(value, dict | list) for value in json.loads(body)["data"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
