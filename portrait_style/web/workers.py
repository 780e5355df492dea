"""The threads that do a request's heavy work, a few at a time, and only for a client that still waits."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from portrait_style.web.stylizers import import_engines

# One job uses every core. The second keeps a preview from waiting behind a large download.
WORKERS = 2

Progress = Callable[[float], None]
Answer = TypeVar("Answer")


async def _disconnection(request: Request) -> None:
    """A body that is no form was never read, and comes first."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Workers:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="request", initializer=import_engines)

    async def run(self, request: Request, work: Callable[[Progress], Answer]) -> Answer:
        """For a request whose body has been read. Once the client has left, `work` ends at its next progress."""
        abandoned = threading.Event()

        def progress(share: float) -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        job = asyncio.wrap_future(self._pool.submit(work, progress))
        leaving: asyncio.Future[Any] = asyncio.ensure_future(_disconnection(request))
        try:
            await asyncio.wait([job, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not job.done():
                raise ClientDisconnect
            return job.result()
        finally:
            abandoned.set()
            job.cancel()
            leaving.cancel()
