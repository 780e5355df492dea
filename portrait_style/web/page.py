"""The routes of the studio's page. They are its own, and no part of the HTTP API."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse

from portrait_style.images import Picture, read_picture
from portrait_style.settings import Settings
from portrait_style.styles import DEMO_PHOTO, builtin_styles
from portrait_style.styles.files import open_style
from portrait_style.web import views
from portrait_style.web.catalogue import EXAMPLE_NAME, catalogue
from portrait_style.web.command import command_line, download_name, inputs
from portrait_style.web.intake import FRAME_PATH
from portrait_style.web.job import Job, PhotoWork
from portrait_style.web.live import LiveViews
from portrait_style.web.scene import Scene, parsed_photo
from portrait_style.web.stylizers import adjusted
from portrait_style.web.uploads import Upload, attachment, base_name, encoded
from portrait_style.web.visits import Visit, Visits
from portrait_style.web.workers import Progress, Workers

STATIC = Path(__file__).parent / "static"
SPOOLED_BYTES = 1_000_000

Key = Annotated[str, Header(alias="X-Visit", min_length=32, max_length=128)]
Ticket = Annotated[str, Header(alias="X-Ticket", max_length=64)]


def _command(scene: Scene) -> views.View:
    return {"line": command_line(scene), "files": [{"name": one.name, "upload": one.upload} for one in inputs(scene)]}


def _download(scene: Scene) -> Response:
    return attachment(download_name(scene), encoded(scene.painting().picture, scene.job.format))


def _input(scene: Scene, name: str) -> Response:
    for file in inputs(scene):
        if file.name == name and file.upload is None:
            return attachment(name, file.encode())
    raise HTTPException(404)


ANSWERS: dict[str, Callable[[Scene], views.View | Response]] = {
    "preview": views.preview,
    "detail": views.detail,
    "tile": views.tile,
    "guides": views.guides,
    "regions/photo": views.photo_regions,
    "regions/artwork": views.artwork_regions,
    "command": _command,
    "download": _download,
}


def page_routes(visits: Visits, live_views: LiveViews, workers: Workers, upload_limit: int) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get(f"/{EXAMPLE_NAME}")
    def example() -> Response:
        return FileResponse(DEMO_PHOTO)

    @router.get("/page/catalogue")
    def offer() -> dict[str, Any]:
        return catalogue(upload_limit)

    @router.get("/page/thumbnails/{style}")
    def thumbnail(style: str) -> Response:
        if style not in builtin_styles():
            raise HTTPException(404)
        media_type, content = views.style_thumbnail(style)
        return Response(content, media_type=media_type)

    @router.put("/page/files/{file}")
    async def upload(
        request: Request, key: Key, file: str, name: Annotated[str, Query(max_length=255)], engine: str | None = None
    ) -> str:
        """Takes a photo as the body, or with `engine` a style, and answers with a thumbnail."""
        visit = visits.begin(key)
        with tempfile.SpooledTemporaryFile(SPOOLED_BYTES) as body:
            async for chunk in request.stream():
                await run_in_threadpool(body.write, chunk)

            def read(progress: Progress) -> str:
                body.seek(0)
                picture = _keep(visit, file, Upload(base_name(name), body.read()), engine)
                return views.data_url(picture, views.THUMBNAIL_SIDE)

            return await workers.run(request, read)

    @router.post("/page/photo")
    async def photo(request: Request, key: Key, work: PhotoWork) -> Response:
        return await workers.run(request, lambda _: JSONResponse(views.subject(parsed_photo(visits[key], work))))

    @router.post("/page/input")
    async def input_file(request: Request, key: Key, job: Job, name: str) -> Response:
        return await workers.run(request, lambda _: _input(Scene(visits[key], job), name))

    @router.post("/page/live")
    async def begin_live(request: Request, key: Key, job: Job) -> None:
        scene = Scene(visits[key], job)
        settings = scene.settings.replace(size=None, faces=())
        live_views.begin(key, await workers.run(request, lambda _: adjusted(scene.stylizer, settings)))

    @router.post(FRAME_PATH)
    async def live_frame(request: Request, key: Key) -> Response:
        frame, view = await request.body(), live_views[key]
        return await workers.run(request, lambda _: view.answer(frame))

    @router.delete("/page/live")
    async def end_live(key: Key) -> None:
        live_views.end(key)

    @router.post("/page/{kind:path}")
    async def answer(request: Request, key: Key, kind: str, job: Job, ticket: Ticket = "") -> Response:
        if kind not in ANSWERS:
            raise HTTPException(404)
        visit = visits[key]

        def work(go_on: Progress) -> Response:
            def progress(share: float) -> None:
                visit.progress[ticket] = share
                go_on(share)

            try:
                made = ANSWERS[kind](Scene(visit, job, progress))
            finally:
                visit.progress.pop(ticket, None)
            return made if isinstance(made, Response) else JSONResponse(made)

        return await workers.run(request, work)

    @router.get("/page/progress/{ticket}")
    async def share_done(key: Key, ticket: str) -> float:
        return visits[key].progress.get(ticket, 0.0)

    @router.delete("/page/visit")
    async def leave(key: Key) -> None:
        visits.end(key)
        live_views.end(key)

    return router


def _keep(visit: Visit, file: str, upload: Upload, engine: str | None) -> Picture:
    if engine is None:
        return visit.photos.put(file, read_picture(upload.open()))
    style = open_style(upload.open(), Settings(engine=engine).engine)
    visit.styles.put(file, upload)
    return style.picture
