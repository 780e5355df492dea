"""A shot of video in the exemplar engine: each artwork's strokes stay on what they were painted on."""

import math

import cv2
import numpy as np

from portrait_style.engine import FrameChange, Painting, Shot
from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.layers import Layers, paint_layers
from portrait_style.exemplar.strokes import Strokes
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.settings import Settings

# Frames are painted at their own size up to full HD. Larger ones are scaled up from that.
MOST_PIXELS = 1920 * 1080


class ExemplarShot(Shot):
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._strokes: dict[Artwork, Strokes] = {}

    def paint(self, photo: Portrait, change: FrameChange, settings: Settings, trace: Trace) -> Painting:
        def paint_layer(
            shown: Portrait, artwork: Artwork, size: tuple[int, int], settings: Settings, trace: Trace, _: object
        ) -> np.ndarray:
            strokes = self._strokes.setdefault(artwork, Strokes(artwork))
            small = shown.resized(*frame_working_size(size))
            rgb = strokes.paint(small, change.motion_of(shown), change.is_key, settings, trace)
            return rgb if rgb.shape[1::-1] == size else cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC)

        return paint_layers(photo, lambda _: self._layers, paint_layer, settings, trace)


def frame_working_size(size: tuple[int, ...]) -> tuple[int, int]:
    scale = min(math.sqrt(MOST_PIXELS / (size[0] * size[1])), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
