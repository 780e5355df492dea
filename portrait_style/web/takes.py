"""A retouch paints the photo once for each take. The studio keeps the earlier takes, so that it costs only the last."""

from typing import Any, NamedTuple

import numpy as np

from portrait_style.engine import Engine, Painting, Shot
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.settings import PREPARED, Settings
from portrait_style.styles.files import Style
from portrait_style.web.recent import Recent

MOST_TAKES, MOST_PIXELS = 8, 2_000_000


class Take(NamedTuple):
    photo: Portrait
    painting: Painting
    notes: list[str]


class RememberingEngine(Engine):
    """Another engine's pictures. Of a remembered one's trace, only the notes are filled in."""

    def __init__(self, engine: Engine, takes: Recent[Take]) -> None:
        self._engine, self._takes = engine, takes

    def paint(self, photo: Portrait, settings: Settings, trace: Trace) -> Painting:
        if photo.uncorrected is not None:  # Its labels are brushed anew for each request.
            return self._engine.paint(photo, settings, trace)
        chosen: dict[str, Any] = {name: value for name, value in settings.changed().items() if name not in PREPARED}
        key = self._engine, photo, repr(chosen)
        if take := self._takes.get(key):
            trace.notes += take.notes
        else:
            earlier = len(trace.notes)
            take = Take(photo, self._engine.paint(photo, settings, trace), trace.notes[earlier:])
            if take.painting.rgb[..., 0].size > MOST_PIXELS:
                return take.painting
            # Another photo's takes would keep it in memory.
            self._takes.drop(lambda _, other: other.photo.picture.name != photo.picture.name)
            self._takes.put(key, take)
        return take.painting._replace(rgb=take.painting.rgb.copy())  # Finishing changes it in place.

    def in_frame(self, area: np.ndarray, photo: Portrait, settings: Settings) -> np.ndarray:
        return self._engine.in_frame(area, photo, settings)

    def prepared_style(self) -> Style:
        return self._engine.prepared_style()

    def start_shot(self, sitter: Portrait) -> Shot:
        return self._engine.start_shot(sitter)
