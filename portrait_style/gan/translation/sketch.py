"""A face's pencil sketch, from its landmarks: what keeps the sitter's jaw, brows and expression in an avatar.

Points are in shares of the avatar's side. Ink is 255 for a line, and less for a shadow.
"""

import cv2
import numpy as np

from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import BROWS
from portrait_style.parsing.refine import GAP_BOTTOM, GAP_TOP, SUBPIXEL_BITS, cubic, fixed_point

SUPERSAMPLING = 4
SHADOW_INK = 64
MOUTH_SCALE = (0.72, 1.0)
# Lips that part by less than this are drawn as one line.
CLOSED_GAP = 0.01
# Anime eyes are tall, so the brows move up: their inner ends more, or everyone would frown.
BROW_LIFTS, LOWEST_BROW = (0.014, 0.029), 0.412
NECK_SHADOW_DEPTH = 0.055
CHIN_POINTING = 0.4


def mouth_sketch(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ink of the mouth's outline, and its opening."""
    top, bottom = (cubic(np.vstack([points[48], points[lip][1:-1], points[54]])) for lip in (GAP_TOP, GAP_BOTTOM))
    if np.linalg.norm(top - bottom, axis=1).max() < CLOSED_GAP:
        top = bottom = (top + bottom) / 2
    outline = np.vstack([top, bottom[::-1]])
    outline = outline.mean(0) + (outline - outline.mean(0)) * MOUTH_SCALE
    line, opening = _paper(), _paper()
    _stroke(line, np.vstack([outline, outline[:1]]))
    _fill(opening, outline, 255)
    return _reduced(line), _reduced(opening)


def face_sketch(points: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The ink of the jaw with its shadow, the nose and the brows, on the bool mask `skin`."""
    ink = _paper()
    jaw = jaw_line(points)
    below = (jaw - jaw.mean(0)) * (0.9, 1) + jaw.mean(0) + (0, NECK_SHADOW_DEPTH)
    _fill(ink, below, SHADOW_INK)
    _fill(ink, jaw, 0)
    _stroke(ink, jaw[4:-4])
    _stroke(ink, points[30] + np.array([(0, -0.012), (0.007, 0.004), (0, 0.012)]) * (_facing(points), 1))
    for brow in (points[BROWS[0]], points[BROWS[1]][::-1]):  # Each from its outer end.
        line = cubic(brow)[2:]
        line[:, 1] -= np.linspace(*BROW_LIFTS, len(line))
        line[:, 1] -= max(line[:, 1].max() - LOWEST_BROW, 0)
        thickness = np.interp(np.linspace(0, 1, len(line)), (0, 0.65, 1), (0.001, 0.008, 0.004))
        _fill(ink, np.vstack([line, (line - np.outer(thickness, (0, 1)))[::-1]]), 255)
    # Where the jaw is the skin's edge, it has an outline already.
    return _reduced(ink) * cv2.erode(skin.astype(np.uint8), np.ones((3, 3), np.uint8))


def jaw_line(points: np.ndarray) -> np.ndarray:
    return np.vstack([_half_jaw(points[:9]), _half_jaw(points[16:7:-1])[::-1]])


def _half_jaw(points: np.ndarray) -> np.ndarray:
    """From the ear to the chin, which is drawn a little pointed."""
    straight = np.vstack([points[:3], np.linspace(points[3], points[8], 6)])
    return cubic(points + (straight - points) * CHIN_POINTING)


def _facing(points: np.ndarray) -> int:
    return 1 if points[30, 0] > points[[1, 15], 0].mean() else -1


def _paper() -> np.ndarray:
    return np.zeros((SUPERSAMPLING * SIZE,) * 2, np.uint8)


def _stroke(paper: np.ndarray, line: np.ndarray) -> None:
    cv2.polylines(paper, [fixed_point(line * len(paper) - 0.5)], False, 255, 2, shift=SUBPIXEL_BITS)


def _fill(paper: np.ndarray, outline: np.ndarray, ink: int) -> None:
    cv2.fillPoly(paper, [fixed_point(outline * len(paper) - 0.5)], ink, shift=SUBPIXEL_BITS)


def _reduced(paper: np.ndarray) -> np.ndarray:
    return cv2.resize(paper, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
