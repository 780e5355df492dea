"""Draws each face as an avatar, and sets it into the scene."""

import dataclasses
import math

import cv2
import numpy as np

from portrait_style.gan.engine import GanEngine
from portrait_style.hybrid.scene import draw_scene
from portrait_style.hybrid.window import Window
from portrait_style.parsing.geometry import Frame, avatar_frame
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.result import Trace
from portrait_style.settings import Settings

WORKING_PIXELS = 600_000
AVATAR_SIDE = 512


def paint_hybrid(
    engine: GanEngine, photo: Portrait, size: tuple[int, int], settings: Settings, trace: Trace
) -> tuple[np.ndarray, Portrait]:
    """The painting, and the photo in the painting's proportions."""
    faces = [photo.faces[index] for index in sorted(set(settings.faces))] or list(photo.faces)
    drawn = [engine.draw(photo, face, AVATAR_SIDE, settings, trace) for face in faces]
    with trace.stage("synthesis"):
        small = photo.resized(*photo.size_with_longer_side(_working_side(size)))
        shrinking = small.rgb.shape[1] / photo.rgb.shape[1]
        frames = [avatar_frame(face.anchors) for face in faces]
        scene = draw_scene(small, [_resized(frame, shrinking) for frame in frames], drawn, settings)
    painting = cv2.resize(scene, size, interpolation=cv2.INTER_CUBIC)
    reshaped = engine.translator.compact
    windows = [Window(size, _resized(frame, size[0] / photo.rgb.shape[1]), reshaped) for frame in frames]
    for window, (avatar, head) in reversed(list(zip(windows, drawn, strict=True))):
        window.reshape(painting)
        window.paste(painting, avatar, head)
    is_cut_out = photo.picture.alpha is not None or settings.background != "paint"
    return painting, _reshaped(photo.resized(*size), windows) if is_cut_out else photo


def _reshaped(photo: Portrait, windows: list[Window]) -> Portrait:
    rgb, labels = photo.rgb.copy(), photo.labels.copy()
    alpha = None if photo.picture.alpha is None else photo.picture.alpha.copy()
    for window in reversed(windows):
        window.reshape(rgb)
        window.reshape(labels, cv2.INTER_NEAREST)
        if alpha is not None:
            window.reshape(alpha)
    np.copyto(rgb, photo.rgb, where=(photo.labels == Region.BACKGROUND)[..., None])  # A kept background stays put.
    picture = dataclasses.replace(photo.picture, rgb=rgb, alpha=alpha)
    return dataclasses.replace(photo, picture=picture, known_labels=labels)


def _working_side(size: tuple[int, int]) -> int:
    return round(max(size) * min(math.sqrt(WORKING_PIXELS / (size[0] * size[1])), 1))


def _resized(frame: Frame, factor: float) -> Frame:
    return Frame((frame.x + 0.5) * factor - 0.5, (frame.y + 0.5) * factor - 0.5, frame.side * factor, frame.angle)
