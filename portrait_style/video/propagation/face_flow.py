"""The flow that a face's landmarks imply."""

import cv2
import numpy as np

from portrait_style.motion import pixel_grid
from portrait_style.parsing.geometry import JAW, scaling, transform

GRID = (24, 24)
JAW_WEIGHT = 0.3  # The jaw's landmarks slide along an outline as the head turns.
SOFTNESS = 0.055  # In face sides.


def face_flow(points: np.ndarray, others: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Over a picture of `size`, from each landmark to the same one of `others`, and smooth between them."""
    side = np.ptp(points, axis=0).max()
    places = transform(pixel_grid(*GRID), scaling(GRID, size))
    affine = np.linalg.lstsq(np.c_[points, np.ones(len(points))], others - points)[0].T
    dx, dy = (places[..., axis, None] - points[:, axis] for axis in (0, 1))
    weights = 1 / np.square((dx * dx + dy * dy) / side**2 + SOFTNESS**2)
    weights[..., JAW] *= JAW_WEIGHT
    rest = weights @ (others - points - transform(points, affine)) / weights.sum(2, keepdims=True)
    return cv2.resize((transform(places, affine) + rest).astype(np.float32), size)
