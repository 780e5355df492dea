"""Gives each person of a group the lightness of skin that they would have if painted alone."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask

GRID = 64
BODY_REACH = 3.0  # People reach this many times as far down as sideways.


def complexion_shifts(
    colours: np.ndarray,
    skin: np.ndarray,
    faces: Sequence[Face],
    together: np.ndarray,
    alone: Callable[[Face, np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """float32 changes to skin that the map `together` restated. `alone` gives a face's map from its mean and spread."""
    height, width = skin.shape
    xs, ys = (np.linspace(0, side - 1, GRID) for side in (width, height))
    shifts, total = np.zeros((GRID, GRID, 3)), np.full((GRID, GRID, 1), 1e-30)
    for face in faces:
        own = hull_mask(face.landmarks, skin.shape) & skin
        if own.any():
            mean, spread = (part.ravel() for part in cv2.meanStdDev(colours, mask=own.view(np.uint8)))
            frame = face.frame
            nearness = (1 + np.hypot(xs - frame.x, (ys[:, None] - frame.y) / BODY_REACH) / frame.side)[..., None] ** -8
            shifts += nearness * ((alone(face, mean, spread) - together)[0] @ (*mean, 1)) * (1, 0, 0)
            total += nearness
    return cv2.resize((shifts / total).astype(np.float32), (width, height))
