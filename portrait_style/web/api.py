"""The HTTP API. It keeps nothing of a request."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import FormData

from portrait_style.images import encode_labels
from portrait_style.parsing.portrait import parse
from portrait_style.parsing.regions import PALETTE, Region
from portrait_style.retouching import MOST_RETAKES
from portrait_style.settings import Settings
from portrait_style.styles import builtin_styles
from portrait_style.web import forms
from portrait_style.web.fields import PLAIN_FIELDS
from portrait_style.web.stylizers import prepare, render
from portrait_style.web.uploads import MEDIA_TYPES, as_text, encoded
from portrait_style.web.workers import Progress, Workers

MOST_FIELDS, MOST_FIELD_BYTES = 400, 4096

STYLIZE_FORM = forms.Form(
    forms.PHOTO | forms.STYLE | forms.CORRECTIONS | forms.FILE_SETTINGS | forms.REGION_STYLES,
    settings=tuple(PLAIN_FIELDS),
    formats=tuple(MEDIA_TYPES),
    required=("photo", "style"),
)
PARSE_FORM = forms.Form(
    forms.PHOTO | forms.POINTS,
    settings=tuple(name for name in Settings().parsing if name in PLAIN_FIELDS),
    formats=("json", "png"),
    required=("photo",),
)


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in plain words.")


class Style(BaseModel):
    name: str
    engine: str
    description: str


class Face(BaseModel):
    box: tuple[float, float, float, float] = Field(description="x0, y0, x1, y1, from the brows to the chin.")
    score: float
    landmarks: list[tuple[float, float]] = Field(description="68 points in the iBUG order, in the photo's pixels.")


class Parsing(BaseModel):
    width: int
    height: int
    faces: list[Face] = Field(description="Largest first; empty where the photo shows none.")
    regions: list[str] = Field(description="The name of each value in `labels`.")
    labels: str = Field(description="An indexed PNG of the photo's size, in Base64.")


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not a well-formed form.",
        401: "The server has a password, and the request lacks it.",
        403: "The request comes from another site's page, or names another host.",
        408: "The body stopped coming.",
        413: "The request is over the upload limit.",
        422: "A field or a file cannot be used.",
        503: "The queue is full. Retry-After says when to try again.",
    }.items()
}
PAINTING = {
    "description": "The picture.",
    "content": {media_type: {"schema": forms.BINARY} for media_type in MEDIA_TYPES.values()},
    "headers": {"X-Notes": {"description": "A JSON list of remarks on the result.", "schema": {"type": "string"}}},
}


def api_routes(workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)

    async def answer(request: Request, work: Callable[[FormData, Progress], Response]) -> Response:
        limits = {"max_files": MOST_RETAKES + 20, "max_fields": MOST_FIELDS, "max_part_size": MOST_FIELD_BYTES}
        async with request.form(**limits) as data:
            return await workers.run(request, lambda progress: work(data, progress))

    @router.post(
        "/stylize",
        response_class=Response,
        responses={200: PAINTING, **REFUSALS},
        openapi_extra={"requestBody": STYLIZE_FORM.request_body()},
    )
    async def stylize(request: Request) -> Response:
        """Paint a photo in a style. Without `engine`, a built-in style is painted by its own engine."""
        return await answer(request, _stylize)

    @router.post(
        "/parse",
        response_model=Parsing,
        responses={200: {"content": {"image/png": {"schema": forms.BINARY}}}, **REFUSALS},
        openapi_extra={"requestBody": PARSE_FORM.request_body()},
    )
    async def parse(request: Request) -> Response:
        """Find a photo's faces and regions. With `format=png`, the answer is only the label map."""
        return await answer(request, _parse)

    @router.get("/styles")
    def styles() -> list[Style]:
        """List the built-in styles."""
        return [Style.model_validate(style, from_attributes=True) for style in builtin_styles().values()]

    return router


def _stylize(data: FormData, progress: Progress) -> Response:
    files, given, suffix = STYLIZE_FORM.read(data)
    style = files["style"]
    if isinstance(style, str):
        given.setdefault("engine", builtin_styles()[style].engine)
    given |= {name: files[name] for name in forms.FILE_SETTINGS if name in files}
    given["region_styles"] = {name.partition(".")[2]: files[name] for name in forms.REGION_STYLES if name in files}
    settings = Settings(**given)
    corrections = {name: files[name] for name in forms.CORRECTIONS if name in files}
    result = render(prepare(style, settings), files["photo"], settings, progress=progress, **corrections)
    notes = {"X-Notes": json.dumps(result.trace.notes)}
    return Response(encoded(result.picture, suffix), 200, notes, MEDIA_TYPES[suffix])


def _parse(data: FormData, progress: Progress) -> Response:
    files, given, chosen = PARSE_FORM.read(data)
    portrait = parse(files["photo"], points=files.get("points"), **Settings(**given).parsing)
    labels = encode_labels(portrait.labels, PALETTE)
    if chosen == "png":
        return Response(labels, media_type="image/png")
    parsing = Parsing(
        width=portrait.rgb.shape[1],
        height=portrait.rgb.shape[0],
        faces=[Face(box=face.box, score=face.score, landmarks=face.landmarks.tolist()) for face in portrait.faces],
        regions=[region.name.lower() for region in Region],
        labels=as_text(labels),
    )
    return Response(parsing.model_dump_json(), media_type="application/json")
