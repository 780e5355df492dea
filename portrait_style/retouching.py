"""Keeps a retouch local: the photo is painted again, and the new painting is taken only near what the user changed."""

import dataclasses
from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.engine import Engine, Painting
from portrait_style.errors import SettingError
from portrait_style.filters import blend, disc, smooth
from portrait_style.images import PictureSource, read_picture
from portrait_style.parsing.portrait import Portrait, require_shape_of
from portrait_style.result import Trace
from portrait_style.settings import Settings

MOST_RETAKES = 100
MAP_SIDE = 1024
# How far around a correction the new painting shows, and the softness of every join, in shares of the longer side.
REACH, SOFTNESS = 0.012, 0.003
OVERGROWTH = 0.04  # In face sides: how far drawn hair may stand out past the photo's.


def read_areas(masks: Sequence[PictureSource], photo: Portrait) -> list[np.ndarray]:
    """uint8 maps that are 255 where a mask is light and opaque."""
    if not isinstance(masks, list | tuple) or len(masks) > MOST_RETAKES:
        raise SettingError(f"retakes must be a list of at most {MOST_RETAKES} masks")
    areas = []
    for source in masks:
        mask = read_picture(source, "retake mask")
        require_shape_of(photo, mask.rgb.shape, f"{mask.name} is")
        marked = (mask.rgb.max(2) > 127) & (True if mask.alpha is None else mask.alpha > 127)
        areas.append(cv2.resize(marked * np.uint8(255), _map_size(photo), interpolation=cv2.INTER_AREA))
    return areas


def paint_retouched(
    engine: Engine, photo: Portrait, retakes: Sequence[np.ndarray], settings: Settings, trace: Trace
) -> Painting:
    """The photo as the networks saw it, then its corrected labels, then each retake with the next seed."""
    passes: list[tuple[Portrait, Settings, np.ndarray | None]] = [(photo.uncorrected or photo, settings, None)]
    if photo.uncorrected is not None and (area := _corrected_area(photo, photo.uncorrected)).any():
        passes.append((photo, settings, area))
    for take, area in enumerate(retakes, 1):
        passes.append((photo, dataclasses.replace(settings, seed=settings.seed + take), area))
    for index, (portrait, chosen, where) in enumerate(passes):
        part = dataclasses.replace(trace, progress=trace.report(index / len(passes), (index + 1) / len(passes)))
        latest = engine.paint(portrait, chosen, part)
        if where is None:
            rgb = latest.rgb
        else:
            soft = smooth(where, SOFTNESS * max(where.shape))
            placed = cv2.resize(engine.in_frame(soft, photo, settings), rgb.shape[1::-1])
            rgb = blend(rgb, latest.rgb, placed / np.float32(255))
        vars(trace).update(vars(part), progress=trace.progress)
    trace.notes[:] = dict.fromkeys(trace.notes)
    return Painting(rgb, latest.shown)


def _corrected_area(photo: Portrait, uncorrected: Portrait) -> np.ndarray:
    assert photo.known_labels is not None
    size = photo.known_labels.shape[::-1]
    # At the labels' own size, or every border would differ by a sliver.
    changed = cv2.compare(photo.known_labels, uncorrected.resized(*size).labels, cv2.CMP_NE)
    changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    small = cv2.compare(cv2.resize(changed, _map_size(photo), interpolation=cv2.INTER_AREA), 0, cv2.CMP_GT)  # type: ignore[call-overload]
    face = max((face.frame.side for face in photo.faces), default=0) / max(photo.rgb.shape[:2])
    return cv2.dilate(small, disc((REACH + OVERGROWTH * min(face, 0.5)) * max(small.shape)))


def _map_size(photo: Portrait) -> tuple[int, int]:
    return photo.size_with_longer_side(min(MAP_SIDE, max(photo.rgb.shape[:2])))
