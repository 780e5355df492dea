"""Chooses the engine, holds the prepared style, and takes a photo through to a picture."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from portrait_style.compositing import finish
from portrait_style.engine import Engine
from portrait_style.errors import InputError, SettingError
from portrait_style.files import PathLike, check_output
from portrait_style.images import PictureSource, read_picture, to_pil
from portrait_style.parsing.geometry import turned
from portrait_style.parsing.points import PointSource
from portrait_style.parsing.portrait import Portrait, parse, turned_picture
from portrait_style.result import Result, Trace
from portrait_style.retouching import paint_retouched, read_areas
from portrait_style.settings import PREPARED, Settings
from portrait_style.styles.files import write_style
from portrait_style.styles.sources import detached, with_sources


class Stylizer:
    """A prepared style. Safe to share between threads. The keywords are the fields of `Settings`.

    `style` is a picture, a built-in style's name, a style file, or a folder of artworks to choose from.
    """

    def __init__(self, style: Any, engine: str = "exemplar", preset: str = "default", **settings: Any) -> None:
        given = Settings().replace(engine=engine, preset=preset, **settings)
        self.settings = given.replace(**with_sources(given, detached))
        # Each engine's libraries load only when it is chosen.
        self.engine: Engine = pkgutil.resolve_name(self.settings.kind.implementation)(style, self.settings)

    def __call__(self, photo: PictureSource | Portrait, **options: Any) -> Any:
        """An array for an array, and a PIL image for anything else. The keywords are those of `render`."""
        picture = self.render(photo, **options).picture
        if not isinstance(photo, np.ndarray):
            return to_pil(picture)
        return picture.rgb if picture.alpha is None else np.dstack([picture.rgb, picture.alpha])

    def render(
        self,
        photo: PictureSource | Portrait,
        *,
        labels: PictureSource | None = None,
        points: PointSource | None = None,
        retakes: Sequence[PictureSource] = (),
        progress: Callable[[float], None] | None = None,
        **changes: Any,
    ) -> Result:
        """The picture with all that led to it.

        `labels` are the photo's corrected regions and `points` its landmarks. Each mask in `retakes` gets another take
        of its area. `progress` gets the share done, and `changes` override settings.
        """
        for name in changes.keys() & PREPARED:
            raise SettingError(f"{name} is part of the prepared style: give it to Stylizer, not to one call")
        settings, trace = self.settings.replace(**changes), Trace(progress)
        with trace.stage("reading"):
            source = photo if isinstance(photo, Portrait) else read_picture(photo)
        with trace.stage("faces"):
            largest_only = settings.avatar and not settings.faces
            portrait = parse(source, points=points, largest_only=largest_only, **settings.parsing)
        if labels is not None:
            portrait = portrait.with_labels(labels)
        require_faces(portrait, settings)
        turns = portrait.turns
        areas = [turned(area, turns) for area in read_areas(retakes, portrait)]
        painting, shown = paint_retouched(self.engine, portrait.turned(turns), areas, settings, trace)
        with trace.stage("finishing"):
            picture = finish(painting, shown, settings, in_place=painting is not trace.assembled)
            picture = turned_picture(picture, 0 if settings.avatar else -turns)
        if progress is not None:
            progress(1.0)
        return Result(picture, portrait, trace)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the prepared style as a .style file, which opens without running a network."""
        write_style(check_output(path, overwrite=overwrite), self.engine.prepared_style(), overwrite=overwrite)


def require_faces(portrait: Portrait, settings: Settings) -> None:
    portrait.largest_face()
    for index in settings.faces:
        if index >= len(portrait.faces):
            raise InputError(f"{portrait.picture.name}: has no face {index}; its last is {len(portrait.faces) - 1}")


def stylize(
    photo: PictureSource | Portrait,
    style: Any,
    engine: str = "exemplar",
    preset: str = "default",
    *,
    labels: PictureSource | None = None,
    points: PointSource | None = None,
    retakes: Sequence[PictureSource] = (),
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Any:
    """One photo in one style: an array for an array, and a PIL image for anything else."""
    return Stylizer(style, engine, preset, **settings)(
        photo, labels=labels, points=points, retakes=retakes, progress=progress
    )
