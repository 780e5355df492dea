"""Draws each face as an avatar, and sets it into the scene."""

import math

import cv2
import numpy as np

from portrait_style.filters import blend, sample, smooth
from portrait_style.gan.alignment import photo_position, position_in_scene
from portrait_style.gan.architecture import SIZE
from portrait_style.gan.engine import GanEngine
from portrait_style.hybrid.scene import draw_scene
from portrait_style.parsing.geometry import Frame, avatar_frame, shrink, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.result import Trace
from portrait_style.settings import Settings

WORKING_PIXELS = 600_000
AVATAR_SIDE = 512


def paint_hybrid(
    engine: GanEngine, photo: Portrait, size: tuple[int, int], settings: Settings, trace: Trace
) -> np.ndarray:
    faces = [photo.faces[index] for index in sorted(set(settings.faces))] or list(photo.faces)
    drawn = [engine.draw(photo, face, AVATAR_SIDE, settings, trace) for face in faces]
    with trace.stage("synthesis"):
        small = photo.resized(*photo.size_with_longer_side(_working_side(size)))
        shrinking = small.rgb.shape[1] / photo.rgb.shape[1]
        frames = [avatar_frame(face.anchors) for face in faces]
        scene = draw_scene(small, [_resized(frame, shrinking) for frame in frames], drawn, settings)
    painting = cv2.resize(scene, size, interpolation=cv2.INTER_CUBIC)
    for frame, (avatar, head) in reversed(list(zip(frames, drawn, strict=True))):
        _paste(painting, avatar, head, _resized(frame, size[0] / photo.rgb.shape[1]), engine.translator.compact)
    return painting


def _working_side(size: tuple[int, int]) -> int:
    return round(max(size) * min(math.sqrt(WORKING_PIXELS / (size[0] * size[1])), 1))


def _resized(frame: Frame, factor: float) -> Frame:
    return Frame((frame.x + 0.5) * factor - 0.5, (frame.y + 0.5) * factor - 0.5, frame.side * factor, frame.angle)


def _paste(painting: np.ndarray, avatar: np.ndarray, head: Portrait, frame: Frame, reshaped: bool) -> None:
    """In place: the avatar's person, fading out before the frame's edge."""
    along = (np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE
    fade = np.outer(
        np.interp(along, (0, 0.14, 0.87, 0.96), (0, 1, 1, 0)), np.interp(along, (0, 0.16, 0.84, 1), (0, 1, 1, 0))
    )
    person = 1 - cv2.resize(head.shares[..., Region.BACKGROUND], (SIZE, SIZE))
    weight = np.pad((fade * (smooth(person, 2.0) * 2.5).clip(max=1)).astype(np.float32)[1:-1, 1:-1], 1)
    reach = 0.85 * frame.side
    x0, y0 = max(int(frame.x - reach), 0), max(int(frame.y - reach), 0)
    window = painting[y0 : max(int(frame.y + reach), 0), x0 : max(int(frame.x + reach), 0)]
    if window.size == 0:
        return
    height, width = window.shape[:2]
    grid = np.meshgrid(
        *((np.arange(SIZE) + 0.5) * side / SIZE - 0.5 + start for side, start in ((width, x0), (height, y0)))
    )
    x, y = np.moveaxis(transform(np.dstack(grid), frame.to_crop(1)) + 0.5, 2, 0)
    places = cv2.resize(np.dstack(position_in_scene(x, y) if reshaped else (x, y)).astype(np.float32), (width, height))
    if reshaped:
        moves = cv2.resize(_reshaping(x, y, frame) - np.dstack(grid).astype(np.float32), (width, height))
        window[:] = sample(window, moves, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)
    avatar = shrink(avatar, *[min(round(1.3 * frame.side), AVATAR_SIDE)] * 2)
    window[:] = blend(window, *(sample(part, places * len(part) - 0.5) for part in (avatar, weight)))


def _reshaping(x: np.ndarray, y: np.ndarray, frame: Frame) -> np.ndarray:
    """The pixel of the scene to show at (x, y) of `frame`, so that its neck and collar meet the avatar's."""
    pull = np.interp(np.abs(x - 0.5), (0.3, 0.6), (1, 0)) * np.interp(y, (0.95, 1.3), (1, 0))
    here, there = np.dstack([x, y]), np.dstack(photo_position(*position_in_scene(x, y)))
    return transform(here + pull[..., None] * (there - here) - 0.5, frame.to_picture(1))
