"""Takes a drawing apart into its lines and its flat colours."""

import cv2
import numpy as np

from portrait_style.filters import disc
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import shrink

WIDEST_LINE = 4  # In pixels of a draft. Anything wider is a patch of colour.
BLACK_LEVEL = 24  # Keeps the noise in dark colours from counting as lines.


def traced(drawing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """uint8 flat colours, and for each channel the uint8 share of its light that the lines take."""
    unlined = cv2.morphologyEx(drawing, cv2.MORPH_CLOSE, disc(WIDEST_LINE / 2))
    taken = (unlined - drawing) / (unlined + np.float32(BLACK_LEVEL))
    return cv2.medianBlur(unlined, 3), (255 * taken).astype(np.uint8)


def with_its_lines(reference: np.ndarray) -> np.ndarray:
    """uint8 (SIZE, SIZE, 6): an aligned reference as the generator reads its manner."""
    return np.dstack([shrink(part, SIZE, SIZE) for part in (reference, traced(reference)[1])])
