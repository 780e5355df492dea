"""What the page sends: all that decides one picture. Positions are shares of a picture's width and height."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from portrait_style.parsing.regions import Region
from portrait_style.web.uploads import MEDIA_TYPES

Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Share, Share]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Stroke(Part):
    width: Share  # Of the picture's longer side.
    points: Annotated[tuple[Point, ...], Field(min_length=1)]


class RegionStroke(Stroke):
    region: Region


class Move(Part):
    face: Annotated[int, Field(ge=0)]
    landmark: Annotated[int, Field(ge=0, lt=68)]
    point: Point


class Corrections(Part):
    strokes: tuple[RegionStroke, ...] = ()
    moves: tuple[Move, ...] = ()


class PhotoWork(Corrections):
    file: str
    turns: Annotated[int, Field(ge=0, le=3)] = 0  # Quarters, with the clock.
    retakes: tuple[Stroke, ...] = ()


def _known_format(suffix: str) -> str:
    if suffix not in MEDIA_TYPES:
        raise ValueError(f"use {', '.join(MEDIA_TYPES)}")
    return suffix


class Job(Part):
    photo: PhotoWork
    style: str  # A built-in name, or the id of an upload.
    artwork: Corrections = Corrections()
    settings: dict[str, Any] = {}
    format: Annotated[str, AfterValidator(_known_format)] = "png"
