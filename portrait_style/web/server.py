"""Puts the page, its routes and the guard together, and serves them."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from portrait_style import PortraitStyleError, SettingError
from portrait_style.web.guard import Guard, is_loopback
from portrait_style.web.markup import STATIC
from portrait_style.web.page import build_page, page_css, page_theme
from portrait_style.web.routes import visit_routes
from portrait_style.web.visit import Visits


def build_app(visits: Visits, upload_limit: int, password: str | None = None) -> FastAPI:
    """`upload_limit` is in bytes."""

    async def end_idle_visits() -> None:
        while True:
            await asyncio.sleep(60)
            visits.end_idle()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(end_idle_visits())
        yield
        task.cancel()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.middleware("http")(Guard(password))
    app.include_router(visit_routes(visits, upload_limit))

    @app.exception_handler(PortraitStyleError)
    def explain(request: Request, error: PortraitStyleError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    return gr.mount_gradio_app(
        app,
        build_page(visits, upload_limit),
        "/",
        theme=page_theme(),
        head=f"<style>{page_css()}</style>",  # Gradio rewrites the selectors of what it is given as `css`.
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
    )


def listen(host: str, port: int, password: str | None) -> socket.socket:
    if not password and not is_loopback(host):
        raise SettingError(f"other machines can reach --host {host!r}, so it needs --password")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingError(f"cannot listen on port {port} of {host}; try another --port: {error.strerror}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def web_server(app: FastAPI) -> uvicorn.Server:
    """Its `run([listener])` serves until interrupted. No access log is kept, since addresses hold files' names."""
    return uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2)
    )
