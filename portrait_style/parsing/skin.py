"""A person's skin colour, in the light that they were photographed in."""

import numpy as np


def cheek_colour(rgb: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """float32 RGB: the median of the cheeks and nose, as photographed."""
    along = np.linspace(0.1, 0.75, 12)[:, None, None]
    inner, outer = landmarks[[28, 29, 30, 31, 28, 29, 30, 35]], landmarks[[2, 2, 3, 3, 14, 14, 13, 13]]
    places = (inner + (outer - inner) * along).reshape(-1, 2)
    x, y = places.round().clip(0, np.array(rgb.shape[1::-1]) - 1).astype(int).T
    return np.median(rgb[y, x], 0).astype(np.float32)
