"""What runs on a cluster's workers."""

import threading
import weakref
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from portrait_style.errors import PortraitStyleError, SettingError
from portrait_style.pipelines.jobs import Painted, Painter
from portrait_style.pipelines.packing import PackedFiles, ScratchFolder, pack
from portrait_style.pipelines.stamps import release_digest
from portrait_style.settings import Settings
from portrait_style.styles.sources import FILE_SETTINGS, with_sources


class RemotePainter:
    """A run's styles and settings. They travel as bytes, and each worker prepares its copy when it first needs it."""

    def __init__(self, styles: list[Any], settings: dict[str, Any], release: str) -> None:
        self._styles, self._settings, self._release = styles, settings, release
        self._lock = threading.Lock()
        self._prepared: tuple[Painter, ScratchFolder] | None = None

    @classmethod
    def of(cls, styles: Sequence[Any], settings: Settings) -> "RemotePainter":
        # Dask already runs a picture on each of a worker's threads.
        packed = with_sources(settings.replace(threads=settings.threads or 1), pack)
        return cls([pack(style) for style in styles], packed, release_digest())

    def __reduce__(self) -> tuple[Any, ...]:
        return RemotePainter, (self._styles, self._settings, self._release)

    def itself(self) -> "RemotePainter":
        """As a task, this makes the painter a result that Dask hands to each worker once, and can make again."""
        return self

    def paint(self, photo: PackedFiles, styles: Sequence[int]) -> list[Painted | PortraitStyleError]:
        painter, shared = self._prepare()
        with closing(ScratchFolder()) as scratch:
            return [shared.renamed(scratch.renamed(result)) for result in painter.paint(scratch.unpack(photo), styles)]

    def _prepare(self) -> tuple[Painter, ScratchFolder]:
        with self._lock:
            if self._prepared is None:
                if release_digest() != self._release:
                    raise SettingError("a worker has another release of portrait-style; install the same everywhere")
                scratch = ScratchFolder()
                weakref.finalize(self, scratch.close)
                settings = dict(self._settings)
                settings |= {name: scratch.unpack(settings[name]) for name in FILE_SETTINGS if name in settings}
                regions = settings.get("region_styles", {})
                settings["region_styles"] = {region: scratch.unpack(style) for region, style in regions.items()}
                self._prepared = Painter([scratch.unpack(style) for style in self._styles], settings), scratch
            return self._prepared
