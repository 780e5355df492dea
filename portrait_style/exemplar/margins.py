"""Finds what is in an artwork's file but is not the painting: its frame or mount, and a signature or stamp."""

import cv2
import numpy as np

from portrait_style.filters import disc, smooth
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region, likeliest

SIDE = 256
# A frame's inner edge lies within this share of the picture's side.
DEEPEST_FRAME = 0.2


def painted_area(portrait: Portrait) -> np.ndarray:
    """A small uint8 map: 255 where patches may come from."""
    height, width = portrait.rgb.shape[:2]
    size = tuple(max(round(side * SIDE / max(height, width)), 16) for side in (width, height))
    regions = cv2.resize(likeliest(portrait.probabilities), size, interpolation=cv2.INTER_NEAREST_EXACT)
    grey = cv2.cvtColor(shrink(portrait.rgb, *size), cv2.COLOR_RGB2GRAY).astype(np.float32)
    usable = np.full(grey.shape, 255, np.uint8)
    if portrait.faces:  # Without a face, straight lines and marks may be the whole style.
        for turns in range(4):
            np.rot90(usable, turns)[: _frame_depth(np.rot90(grey, turns))] = 0
        usable[_marks(grey, (regions == Region.BACKGROUND) & (usable > 0))] = 0
        usable[regions == Region.SKIN] = 255
    if portrait.picture.alpha is not None and (portrait.picture.alpha > 127).mean() > 0.02:
        usable[shrink(portrait.picture.alpha, *size) < 128] = 0
    return usable if usable.any() else np.full_like(usable, 255)


def _frame_depth(grey: np.ndarray) -> int:
    """The rows above the deepest edge that runs along the top, nearly from side to side."""
    margin = grey.shape[1] // 6
    top = grey[: round(DEEPEST_FRAME * len(grey)) + 2, margin:-margin]
    step = cv2.blur(top[2:] - top[:-2], (9, 1))
    threshold = max(7.0, 3 * float(np.median(np.abs(step))))
    # An edge may wander by a row or two, as in a photograph of a sheet.
    coverage = [
        cv2.dilate((sign * step > threshold).view(np.uint8), np.ones((3, 1), np.uint8)).mean(1) for sign in (1, -1)
    ]
    edges = np.flatnonzero(np.maximum(*coverage) > 0.72)
    return int(edges[-1]) + 4 if len(edges) else 2


def _marks(grey: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Small busy places in a background that is otherwise calm."""
    interior = cv2.erode(background.view(np.uint8), disc(5)) > 0
    if interior.sum() < 200:
        return np.zeros_like(background)
    busy = smooth(np.abs(grey - smooth(grey, 2)), 1.5)
    marks = interior & (busy > max(4 * float(np.median(busy[interior])), 3.5))
    return (cv2.dilate(marks.view(np.uint8), disc(4)) > 0) & background
