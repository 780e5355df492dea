"""How a refusal is worded: a page for a person, JSON for a program, and no flags for either."""

import re
from collections.abc import Mapping
from html import escape

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from portrait_style.errors import PortraitStyleError
from portrait_style.web.catalogue import engine_title, setting_title
from portrait_style.web.visits import FileGone

# Its style is inline, since a refused visitor is refused the style sheets too.
PAGE_STYLE = (
    ":root{color-scheme:light dark}body{max-width:34em;margin:20vh auto;padding:20px;"
    "font:16px/1.5 system-ui,sans-serif}h1{font:600 24px Georgia,serif}"
)
PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    "<title>Portrait Style</title><style>{style}</style><h1>Portrait Style</h1><p>{reason}</p></html>"
)
OUR_FAULT = "That did not work, through no fault of yours. The terminal has the details; other pictures may still work."


def refusal(request: Request, status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    for_program = request.scope["path"].startswith(("/api/", "/page/"))
    if for_program and "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": reason}, status, headers)
    return HTMLResponse(PAGE.format(style=PAGE_STYLE, reason=escape(reason)), status, headers)


def in_fields(message: str) -> str:
    message = re.sub(r"(?<= )--engine (\w+)", r"engine=\1", message)
    return re.sub(r"(?<= )--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), message)


def in_controls(message: str) -> str:
    message = message.replace(": no face found", ": no face found. If it lies on its side, click Turn.")
    message = re.sub(r"use it with --engine (\w+)", lambda found: f"choose {engine_title(found[1])} first", message)
    return re.sub(r"(?<= )--([a-z-]+)", lambda flag: setting_title(flag[1].replace("-", "_")), message)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(PortraitStyleError)
    async def mistake(request: Request, error: PortraitStyleError) -> Response:
        reword = in_controls if request.scope["path"].startswith("/page/") else in_fields
        return refusal(request, 422, reword(str(error)))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal(request, 422, f"{first['loc'][-1]}: {first['msg']}")

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        reason = "The studio has no such page." if error.status_code == 404 else error.detail
        return refusal(request, error.status_code, reason, error.headers)

    @app.exception_handler(FileGone)
    async def gone(request: Request, error: FileGone) -> Response:
        return JSONResponse({"detail": "The studio no longer has that picture.", "file": error.args[0]}, 410)

    @app.exception_handler(ClientDisconnect)
    async def unheard(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    # The error itself may name the server's files, so only the terminal gets it.
    @app.exception_handler(Exception)
    async def fault(request: Request, error: Exception) -> Response:
        return refusal(request, 500, OUR_FAULT)
