"""A shot of video in the exemplar engine: each artwork's strokes stay on what they were painted on."""

import cv2
import numpy as np

from portrait_style.engine import KeyPainting, Shot, chosen_face, result_size, square_frame
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.layers import Layers, paint_layers
from portrait_style.exemplar.painting import LEAST_FACE_SIDE, working_scale
from portrait_style.exemplar.recolouring import Recolouring
from portrait_style.exemplar.strokes import Strokes
from portrait_style.motion import Motion
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.settings import Settings
from portrait_style.threads import cached

# Larger frames are scaled up from this many pixels, or from more, up to a limit, to give a small face room.
WORKING_PIXELS = (1280 * 720, 1920 * 1080)


class ExemplarShot(Shot):
    fade_frames = 6

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._strokes: dict[Artwork, Strokes] = {}
        self._side: int | None = None

    def framed(self, photo: Portrait, settings: Settings) -> Portrait:
        if not settings.avatar:
            return photo
        side = self._working_side(photo, settings)
        matrix = square_frame(photo, settings).to_picture(side)
        return photo.led_by(chosen_face(photo, settings)).viewed(matrix, (side, side))

    def paint_key(
        self, photo: Portrait, frame: Portrait, motion: Motion | None, settings: Settings, trace: Trace
    ) -> KeyPainting:
        def paint_layer(
            shown: Portrait, artwork: Artwork, size: tuple[int, int], settings: Settings, trace: Trace, _: object
        ) -> np.ndarray:
            strokes = self._strokes.setdefault(artwork, Strokes(artwork))
            return strokes.paint(shown.resized(*size), motion, settings, trace)

        side = self._working_side(photo, settings)
        if side < max(result_size(photo, settings)):
            settings = settings.replace(size=side)
        return _Key(paint_layers(photo, lambda _: self._layers, paint_layer, settings, trace))

    def _working_side(self, photo: Portrait, settings: Settings) -> int:
        """It holds through the shot, as the strokes do."""
        if self._side is None:
            size = result_size(photo, settings)
            scale = working_scale(photo, size, WORKING_PIXELS, 0 if settings.avatar else LEAST_FACE_SIDE)
            self._side = round(max(size) * min(scale, 1))
        return self._side


class _Key(KeyPainting):
    @cached
    def _recolouring(self) -> Recolouring:
        return Recolouring(self.shown, self.rgb)

    def touch_up(self, moved: np.ndarray, frame: Portrait, stale: np.ndarray | None) -> None:
        if stale is not None and cv2.hasNonZero(stale):
            self._recolouring.paint(moved, frame, stale)
