"""Turns the page's strokes and moved landmarks into the labels, masks and points that the library takes."""

from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.errors import InputError
from portrait_style.parsing.portrait import Portrait
from portrait_style.retouching import MOST_RETAKES
from portrait_style.web.job import Move, RegionStroke, Stroke

_FRACTION_BITS = 4


def brushed_labels(portrait: Portrait, strokes: Sequence[RegionStroke]) -> np.ndarray:
    labels = portrait.labels.copy()
    for stroke in strokes:
        _draw(labels, stroke, stroke.region)
    return labels


def retake_masks(strokes: Sequence[Stroke], size: tuple[int, int]) -> list[np.ndarray]:
    """Each mask costs a painting, so a stroke gets a later mask than another only where it covers it."""
    masks: list[np.ndarray] = []
    takes = np.zeros(size[::-1], np.uint8)
    for stroke in strokes:
        area = np.zeros_like(takes)
        _draw(area, stroke, 255)
        take = int(cv2.bitwise_and(takes, area).max())
        if take == MOST_RETAKES:
            raise InputError(f"A spot can be retaken {MOST_RETAKES} times. Undo some retakes, or start over.")
        if take == len(masks):
            masks.append(np.zeros_like(takes))
        masks[take] |= area
        _draw(takes, stroke, take + 1)
    return masks


def moved_points(portrait: Portrait, moves: Sequence[Move]) -> np.ndarray | None:
    """None where no landmark of its faces is moved: an avatar is parsed without the other people."""
    moves = [move for move in moves if move.face < len(portrait.faces)]
    if not moves:
        return None
    points = np.array([face.landmarks for face in portrait.faces])
    for move in moves:
        points[move.face, move.landmark] = np.multiply(move.point, portrait.rgb.shape[1::-1]) - 0.5
    return points


def _draw(canvas: np.ndarray, stroke: Stroke, value: int) -> None:
    # The first point twice, so that a tap leaves a dot.
    points = (np.array([stroke.points[0], *stroke.points]) * canvas.shape[::-1] - 0.5) * 2**_FRACTION_BITS
    thickness = max(round(stroke.width * max(canvas.shape)), 2)
    cv2.polylines(canvas, [points.round().astype(np.int32)], False, (int(value),), thickness, shift=_FRACTION_BITS)
