"""How much the server takes on: the size of a request, and the number of requests. Both are checked before reading."""

import asyncio
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from portrait_style.web.refusals import refusal

MOST_REQUESTS = 32
# The page's jobs are parsed in memory, unlike files, which wait on the disk.
MOST_JOB_BYTES = 4_000_000
FRAME_PATH, MOST_FRAME_BYTES = "/page/live/frame", 2_000_000
STALL_SECONDS = 30


@dataclass
class Intake:
    app: ASGIApp
    upload_limit: int  # In bytes.
    admitted: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in ("POST", "PUT"):
            return await self.app(scope, receive, send)
        request = Request(scope)
        limit, too_large = self.upload_limit, f"The request is over the upload limit of {self.upload_limit / 1e6:g} MB."
        if scope["path"] == FRAME_PATH:
            limit, too_large = MOST_FRAME_BYTES, f"A camera's frame may have {MOST_FRAME_BYTES / 1e6:g} MB at most."
        elif request.method == "POST" and scope["path"].startswith("/page/"):
            limit, too_large = MOST_JOB_BYTES, "This picture has too many strokes. Undo some, or start over."
        if int(request.headers.get("content-length", 0)) > limit:
            return await refusal(request, 413, too_large)(scope, receive, send)
        if self.admitted >= MOST_REQUESTS:
            busy = f"The queue is full, with {MOST_REQUESTS} requests. Try again shortly."
            return await refusal(request, 503, busy, {"Retry-After": "2"})(scope, receive, send)
        self.admitted += 1
        try:
            await self.app(scope, _limited(receive, limit, too_large), send)
        finally:
            self.admitted -= 1


def _limited(receive: Receive, limit: int, too_large: str) -> Receive:
    """For a body that does not state its length, or that stops coming and would keep its place for ever."""
    length, complete = 0, False

    async def receive_within_limits() -> Message:
        nonlocal length, complete
        try:
            async with asyncio.timeout(None if complete else STALL_SECONDS):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"Nothing of the request came for {STALL_SECONDS} seconds.") from None
        length, complete = length + len(message.get("body", b"")), not message.get("more_body")
        if length > limit:
            raise HTTPException(413, too_large)
        return message

    return receive_within_limits
