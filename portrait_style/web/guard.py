"""Whom the server lets in, and what it lets a browser do."""

import base64
import hashlib
import ipaddress
import secrets
from dataclasses import dataclass

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from portrait_style.web.refusals import PAGE_STYLE, refusal

_PAGE_STYLE_HASH = base64.b64encode(hashlib.sha256(PAGE_STYLE.encode()).digest()).decode()
CONTENT_POLICY = (
    f"default-src 'self'; img-src 'self' data:; style-src 'self' 'sha256-{_PAGE_STYLE_HASH}'; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'none'"
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    password: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = CONTENT_POLICY
                headers["X-Content-Type-Options"] = "nosniff"
                # The page's own files may be kept, but are checked, so that an upgrade never mixes two versions.
                headers["Cache-Control"] = "no-cache" if scope["method"] == "GET" else "no-store"
            await send(message)

        await (self._refusal(Request(scope)) or self.app)(scope, receive, send_with_policy)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        if self.password and not _holds_password(headers.get("authorization", ""), self.password):
            challenge = {"WWW-Authenticate": 'Basic realm="Portrait Style", charset="UTF-8"'}
            return refusal(request, 401, "The studio needs its password, under any user name.", challenge)
        # Another site's page could point its own name at this machine, or simply post to it.
        if not self.password and not is_loopback(request.url.hostname or ""):
            return refusal(request, 403, "Without a password, the studio answers only to localhost.")
        if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
            return refusal(request, 403, "The studio answers only to its own page.")
        return None


def _holds_password(authorization: str, password: str) -> bool:
    try:
        given = base64.b64decode(authorization.removeprefix("Basic ")).partition(b":")[2]
    except ValueError:
        return False
    return secrets.compare_digest(given, password.encode())
