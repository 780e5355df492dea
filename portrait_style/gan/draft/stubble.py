"""Facial hair that the skin shows through."""

import cv2
import numpy as np

from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.locks import Scatter
from portrait_style.gan.draft.sheet import Shape, Sheet, step
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point

BRISTLE_GAP, BRISTLE_LENGTH = 0.085, 0.035  # In eye distances.
SHADOW = np.array([0.7, 0.73, 0.76])  # What the thickest leaves of the skin's light.


def draw_stubble(sheet: Sheet, head: Head, stubble: Shape, beard: np.ndarray, skin: np.ndarray, seed: int) -> None:
    """A shadow alone would read as the light's, so it has bristles too, and more of them where a `beard` is likely."""
    sheet.tint(stubble, SHADOW ** np.interp(skin.mean(), (0.35, 0.7), (1.5, 0.9)))
    scatter, growing, gap = Scatter(seed, beard.shape), step(stubble.mask, 0.2, 0.2), BRISTLE_GAP * head.unit
    roots = np.vstack([scatter.under(growing, gap), scatter.under(growing * step(beard, 0.35, 0.3), 0.6 * gap)])
    along = (head.axes[1] + 0.25 * np.outer(roots[:, 2], head.axes[0])) * BRISTLE_LENGTH / 2
    ends = fixed_point(np.stack([roots[:, :2] - along, roots[:, :2] + along], 1))
    bristles = np.zeros(beard.shape, np.uint8)
    cv2.polylines(bristles, list(ends), False, (255,), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    sheet.ink(Shape(stubble.window, bristles / np.float32(255) * (0.2 + 0.28 * stubble.mask)))
