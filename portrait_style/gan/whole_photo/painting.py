"""Draws each face as an avatar, and sets it into the scene."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.engine import Painting
from portrait_style.gan.alignment import avatar_position, position_in_scene
from portrait_style.gan.whole_photo.scene import draw_scene
from portrait_style.gan.whole_photo.window import Window
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import Frame, avatar_frame
from portrait_style.parsing.portrait import Portrait
from portrait_style.result import Trace
from portrait_style.settings import Settings

WORKING_PIXELS = 600_000
AVATAR_SIDE = 512


def paint_whole_photo(
    draw: Callable[[Face, int], Painting],
    reshaped: bool,
    photo: Portrait,
    size: tuple[int, int],
    settings: Settings,
    trace: Trace,
) -> np.ndarray:
    """`draw` gives the avatar of a face at a side, which is in anime proportions if `reshaped`."""
    faces = [photo.faces[index] for index in sorted(set(settings.faces))] or list(photo.faces)
    drawn = [draw(face, AVATAR_SIDE) for face in faces]
    with trace.stage("synthesis"):
        small = photo.resized(*photo.size_with_longer_side(_working_side(size)))
        shrinking = small.rgb.shape[1] / photo.rgb.shape[1]
        frames = [avatar_frame(face.anchors) for face in faces]
        scene = draw_scene(small, [_resized(frame, shrinking) for frame in frames], drawn, settings)
    painting = cv2.resize(scene, size, interpolation=cv2.INTER_CUBIC)
    # A sitter who is cut out must keep the photo's outline, and so its longer face.
    alpha = photo.picture.alpha
    is_cut_out = settings.background != "paint" or (alpha is not None and alpha.min() < 255)
    shape = None if not reshaped else avatar_position if is_cut_out else position_in_scene
    for frame, (avatar, head) in reversed(list(zip(frames, drawn, strict=True))):
        window = Window(size, _resized(frame, size[0] / photo.rgb.shape[1]), shape)
        if shape is position_in_scene:
            window.reshape(painting)
        window.paste(painting, avatar, head)
    return painting


def _working_side(size: tuple[int, int]) -> int:
    return round(max(size) * min(math.sqrt(WORKING_PIXELS / (size[0] * size[1])), 1))


def _resized(frame: Frame, factor: float) -> Frame:
    return Frame((frame.x + 0.5) * factor - 0.5, (frame.y + 0.5) * factor - 0.5, frame.side * factor, frame.angle)
