"""What the default generator is told of a photo besides its pixels: its hair, its skin and the shape of its mouth."""

import cv2
import numpy as np

from portrait_style.filters import disc
from portrait_style.gan.architecture import SIZE
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import GAP_BOTTOM, GAP_TOP, SUBPIXEL_BITS, cubic, fixed_point
from portrait_style.parsing.regions import COARSE, Region

CHIN_ZONE = (slice(93, 107), slice(51, 77))
MOUTH_SCALE = (0.72, 1.0)
# Lips that part by less than this share of the avatar's side are drawn as one line.
CLOSED_GAP = 0.01


def head_layout(head: Portrait) -> np.ndarray:
    """uint8 (SIZE, SIZE, 3) of an aligned head: its coarse regions, its mouth's outline and its mouth's opening."""
    shares = np.dstack([cv2.resize(half, (SIZE, SIZE)) for half in np.dsplit(head.shares, 2)])
    points = (head.faces[0].landmarks + 0.5) / len(head.rgb)
    top, bottom = (cubic(np.vstack([points[48], points[lip][1:-1], points[54]])) for lip in (GAP_TOP, GAP_BOTTOM))
    if np.linalg.norm(top - bottom, axis=1).max() < CLOSED_GAP:
        top = bottom = (top + bottom) / 2
    outline = np.vstack([top, bottom[::-1]])
    polygon = [fixed_point((outline.mean(0) + (outline - outline.mean(0)) * MOUTH_SCALE) * 4 * SIZE - 0.5)]
    line, opening = np.zeros((2, 4 * SIZE, 4 * SIZE), np.uint8)
    cv2.polylines(line, polygon, True, 255, 2, shift=SUBPIXEL_BITS)
    cv2.fillPoly(opening, polygon, 255, shift=SUBPIXEL_BITS)
    mouth = (cv2.resize(part, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for part in (line, opening))
    return np.dstack([COARSE[shares.argmax(2)], *mouth])


def layout_masks(layout: np.ndarray) -> np.ndarray:
    """uint8 (SIZE, SIZE, 4): hair, skin, the mouth's outline and its opening."""
    return np.dstack(
        [*((layout[..., 0] == region) * np.uint8(255) for region in (Region.HAIR, Region.SKIN)), layout[..., 1:]]
    )


def without_second_mouth(avatar: np.ndarray, mouth: np.ndarray) -> np.ndarray:
    """Erase marks that stand alone on the chin, where some styles draw a faint second mouth.

    `mouth` is not zero on the real one. The jaw's line leaves the zone, so it stays.
    """
    avatar = avatar.copy()
    chin = avatar[CHIN_ZONE]
    skin = np.median(chin, (0, 1))
    marks = (np.abs(chin - skin).max(2) > 16).astype(np.uint8)
    marks[cv2.dilate(mouth, disc(2))[CHIN_ZONE] > 0] = 0
    _, parts = cv2.connectedComponents(marks)
    alone = ~np.isin(parts, [0, *parts[0], *parts[-1], *parts[:, 0], *parts[:, -1]])
    chin[(cv2.dilate(alone.astype(np.uint8), disc(1)) > 0) & (mouth[CHIN_ZONE] == 0)] = skin
    return avatar
