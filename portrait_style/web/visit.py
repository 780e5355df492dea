"""One open page: its pictures, its corrections, and the paintings made of them."""

import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from portrait_style import InputError, Portrait, Result, Settings, Stylizer, builtin_styles
from portrait_style.images import encode_png
from portrait_style.web.command import command_line
from portrait_style.web.corrections import Corrections
from portrait_style.web.subjects import Photo, PreparedStyle, builtin_style, example_photo

OWN_STYLE = "own"
MOST_VISITS = 32
IDLE_SECONDS = 3600


class Visit:
    def __init__(self) -> None:
        self.last_seen = time.monotonic()
        self.own_styles: dict[str, PreparedStyle] = {}  # By engine.
        self.download: bytes | None = None
        self._artworks: dict[PreparedStyle, Corrections] = {}
        self._corrected: tuple[object, Stylizer] | None = None
        self._show(example_photo())

    def _show(self, photo: Photo) -> None:
        self.photo, self.photo_regions, self.download = photo, Corrections(photo.whole), None

    def load_photo(self, path: Path, name: str) -> None:
        self._show(Photo(path, name))

    def load_style(self, path: Path, name: str, engine: str) -> None:
        style = PreparedStyle(name, Stylizer(path, engine), builtin=False)
        self._artworks = {
            kept: regions for kept, regions in self._artworks.items() if kept.builtin or kept.engine != engine
        }
        self.own_styles[engine] = style

    def style(self, engine: str, name: str) -> PreparedStyle:
        if name == OWN_STYLE and engine in self.own_styles:
            return self.own_styles[engine]
        if name not in builtin_styles() or builtin_styles()[name].engine != engine:
            raise InputError("Pick a style, or drop one of your own.")
        return builtin_style(name)

    def every_style(self) -> list[PreparedStyle]:
        return [*map(builtin_style, builtin_styles()), *self.own_styles.values()]

    def artwork_regions(self, style: PreparedStyle) -> Corrections:
        if style not in self._artworks:
            artwork = style.stylizer.engine.style_portrait(self.photo.whole)
            assert artwork is not None
            self._artworks[style] = Corrections(artwork)
        return self._artworks[style]

    def corrected(self, style: PreparedStyle) -> dict[str, Corrections]:
        """The regions that have strokes on them, by the option that takes each."""
        both = {"labels": self.photo_regions, "style_labels": self._artworks.get(style)}
        return {name: regions for name, regions in both.items() if regions is not None and regions.strokes}

    def preview(self, style: PreparedStyle, settings: dict[str, Any], size: int | None = None) -> Result:
        """With `size`, no larger than that."""
        if _is_avatar(style, settings):
            return self._render(self.photo.sitter, style, settings, size=size)
        return self._render(self.photo.preview.fitted(size) if size else self.photo.preview, style, settings)

    def prepare_download(
        self, style: PreparedStyle, settings: dict[str, Any], progress: Callable[[float], None] | None = None
    ) -> Result:
        """Paint at full size, and keep the PNG file in `download`."""
        photo = self.photo.sitter if _is_avatar(style, settings) else self.photo.whole
        result = self._render(photo, style, settings, progress=progress)
        self.download = encode_png(result.picture)
        return result

    def command(self, style: PreparedStyle, settings: dict[str, Any]) -> str:
        return command_line(self.photo.name, style, settings, list(self.corrected(style)))

    def _render(self, photo: Portrait, style: PreparedStyle, settings: dict[str, Any], **options: Any) -> Result:
        labels = self.photo_regions.labels() if self.photo_regions.strokes else None
        result = self._stylizer(style).render(photo, labels=labels, **settings, **options)
        # An uploaded style is known to its engine by the path of a temporary file.
        result.trace.notes = [note.replace(result.trace.style, style.name) for note in result.trace.notes]
        return result

    def _stylizer(self, style: PreparedStyle) -> Stylizer:
        regions = self.corrected(style).get("style_labels")
        if regions is None:
            return style.stylizer
        wanted, kept = (style, list(regions.strokes)), self._corrected
        if kept is None or kept[0] != wanted:
            kept = self._corrected = wanted, Stylizer(regions.portrait, style_labels=regions.labels())
        return kept[1]


def _is_avatar(style: PreparedStyle, settings: dict[str, Any]) -> bool:
    return Settings(engine=style.engine, **settings).avatar


class Visits:
    """The open pages, each under a secret that only it knows."""

    def __init__(self) -> None:
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def begin(self) -> str:
        key, visit = secrets.token_urlsafe(), Visit()
        with self._lock:
            if len(self._visits) >= MOST_VISITS:
                del self._visits[min(self._visits, key=lambda other: self._visits[other].last_seen)]
            self._visits[key] = visit
        return key

    def __getitem__(self, key: str) -> Visit:
        visit = self._visits.get(key)
        if visit is None:
            raise InputError("This page was left for a while, so its pictures were removed. Reload it to start again.")
        visit.last_seen = time.monotonic()
        return visit

    def end(self, key: str) -> None:
        with self._lock:
            self._visits.pop(key, None)

    def end_idle(self) -> None:
        with self._lock:
            oldest = time.monotonic() - IDLE_SECONDS
            self._visits = {key: visit for key, visit in self._visits.items() if visit.last_seen > oldest}
