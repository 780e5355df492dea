"""How files and brush strokes pass between a page and its visit."""

import tempfile
from pathlib import Path, PurePath
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from portrait_style import InputError
from portrait_style.images import encode_labels
from portrait_style.parsing.regions import PALETTE
from portrait_style.styles import DEMO_PHOTO
from portrait_style.styles.files import SUFFIX
from portrait_style.web.corrections import Corrections, Stroke
from portrait_style.web.markup import THUMBNAIL_SIDE, data_url, plain_words
from portrait_style.web.subjects import EXAMPLE_NAME
from portrait_style.web.visit import Visit, Visits

Slot = Literal["photo", "exemplar", "gan"]
Option = Literal["labels", "style_labels"]
MOST_STROKES = 2000


def visit_routes(visits: Visits, upload_limit: int) -> APIRouter:
    router = APIRouter()

    def corrections(key: str, option: Option, style: str) -> Corrections:
        visit = visits[key]
        return visit.photo_regions if option == "labels" else visit.artwork_regions(visit.style("exemplar", style))

    @router.put("/visits/{key}/uploads/{slot}")
    async def upload(key: str, slot: Slot, name: Annotated[str, Query(max_length=255)], request: Request) -> str:
        """Takes the file as the body, and answers with a thumbnail. The file is gone by then."""
        visit = visits[key]
        # The guard has made sure that the length is stated, and the server reads no further than it.
        if int(request.headers.get("content-length", 0)) > upload_limit:
            raise HTTPException(413, f"{name}: over the upload limit of {upload_limit / 1e6:g} MB")
        with tempfile.TemporaryDirectory() as folder:
            # A picture's format is told from its content, so only a style file needs its extension.
            path = Path(folder, "upload" + SUFFIX * (PurePath(name).suffix.lower() == SUFFIX))
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            return await run_in_threadpool(_load, visit, slot, path, name)

    @router.post("/visits/{key}/regions/{option}")
    def add_stroke(key: str, option: Option, stroke: Stroke, style: str = "") -> None:
        strokes = corrections(key, option, style).strokes
        if len(strokes) >= MOST_STROKES:
            raise InputError(f"A picture takes at most {MOST_STROKES} strokes. Undo some, or start over.")
        strokes.append(stroke)

    @router.delete("/visits/{key}/regions/{option}")
    def remove_strokes(key: str, option: Option, which: Literal["last", "all"], style: str = "") -> None:
        del corrections(key, option, style).strokes[-1 if which == "last" else 0 :]

    @router.get("/visits/{key}/regions/{option}")
    def label_file(key: str, option: Option, style: str = "") -> Response:
        labels = corrections(key, option, style).labels()
        return Response(encode_labels(labels, PALETTE), media_type="image/png")

    @router.get("/visits/{key}/download")
    def download(key: str) -> Response:
        if (png := visits[key].download) is None:
            raise HTTPException(404, "Nothing has been painted at full size yet.")
        return Response(png, media_type="image/png")

    @router.delete("/visits/{key}")
    def leave(key: str) -> None:
        visits.end(key)

    @router.get(f"/{EXAMPLE_NAME}")
    def example() -> FileResponse:
        return FileResponse(DEMO_PHOTO)

    return router


def _load(visit: Visit, slot: Slot, path: Path, name: str) -> str:
    try:
        if slot == "photo":
            visit.load_photo(path, name)
            return data_url(visit.photo.preview.picture, THUMBNAIL_SIDE)
        visit.load_style(path, name, slot)
        return data_url(visit.own_styles[slot].picture, THUMBNAIL_SIDE)
    except Exception as error:
        raise InputError(plain_words(error).replace(str(path), name)) from error
