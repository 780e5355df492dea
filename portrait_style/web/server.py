"""Puts the application together, and serves it."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from portrait_style.errors import SettingError
from portrait_style.web.api import api_routes
from portrait_style.web.guard import Guard, is_loopback
from portrait_style.web.intake import Intake
from portrait_style.web.live import LiveViews
from portrait_style.web.page import STATIC, page_routes
from portrait_style.web.refusals import explain_errors
from portrait_style.web.visits import Visits
from portrait_style.web.workers import Workers

API_VERSION = "1"
SWEEP_SECONDS = 5

# Windows may call a script plain text, which a browser then refuses as a module.
mimetypes.add_type("text/javascript", ".js")


def build_app(upload_limit: int, password: str | None = None) -> FastAPI:
    """`upload_limit` is in bytes."""
    visits, live_views, workers = Visits(), LiveViews(), Workers()

    async def end_idle_visits() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            visits.end_idle()
            live_views.end_idle()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(end_idle_visits())
        yield
        task.cancel()

    app = FastAPI(
        title="portrait-style",
        summary="Turn a portrait photo into art.",
        version=API_VERSION,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's two pages of docs load their scripts from other hosts.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Intake, upload_limit)
    app.add_middleware(Guard, password)  # The last is the outermost.
    explain_errors(app)
    app.include_router(api_routes(workers))
    app.include_router(page_routes(visits, live_views, workers, upload_limit))
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def listen(host: str, port: int, password: str | None) -> socket.socket:
    if not password and not is_loopback(host):
        raise SettingError(f"other machines can reach --host {host!r}, so it needs --password")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingError(f"cannot listen on port {port} of {host}; try another --port: {error.strerror}") from None
    # asyncio sets this only on its own sockets. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def web_server(app: FastAPI) -> uvicorn.Server:
    """Its `run([listener])` serves until interrupted. No access log is kept, since addresses hold files' names."""
    return uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2)
    )
