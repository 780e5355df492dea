"""No patch shows teeth if the key's mouth is shut. What the patches miss comes from the frame, in the key's colours."""

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.motion import largest_channel, ramp
from portrait_style.parsing.geometry import shrink
from portrait_style.video.propagation.spots import Spots

# Grey levels by which the patches may differ from the frame: up to the first nothing is added, from the second all.
MISSED_LEVELS = (6.0, 18.0)
RIDGE = 40  # In squared grey levels. It keeps hues that the key's frame hardly has from being amplified.


class Novelties:
    def __init__(self, key_rgb: np.ndarray, layer: np.ndarray) -> None:
        self._soft_key = cv2.blur(key_rgb, (3, 3))
        self._colour_map = _colour_map(key_rgb, layer)

    def added(self, picture: np.ndarray, rgb: np.ndarray, field: np.ndarray, spots: Spots) -> np.ndarray:
        """`picture` holds the colours of `spots`, which were taken from where `field` points."""
        found = sample(self._soft_key, spots.take(field))
        missed = largest_channel(cv2.absdiff(spots.take(cv2.blur(rgb, (3, 3))), found)).astype(np.float32)
        share = ramp(missed, *MISSED_LEVELS)
        if picture.shape[2] == 4:
            share *= picture[..., 3] / np.float32(255)
        change = cv2.transform(cv2.subtract(spots.take(rgb), found, dtype=cv2.CV_32F), self._colour_map)
        return cv2.add(picture, change * share[..., None], dtype=cv2.CV_8U)


def _colour_map(rgb: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """The matrix that best turns a change of colour in the frame into one in the painting. Alpha does not change."""
    seen, painted = (shrink(pixels, 64, 64).reshape(64 * 64, -1).astype(float) for pixels in (rgb, layer))
    weights = painted[:, 3:] / 255 if layer.shape[2] == 4 else np.ones((len(seen), 1))
    seen, colours = (
        values - (values * weights).sum(0) / (weights.sum() + 1e-6)
        for values in (seen, painted[:, :3] / weights.clip(1 / 255))
    )
    spread = (seen * weights).T @ seen + (RIDGE * weights.sum() + 1) * np.eye(3)
    matrix = np.linalg.solve(spread, (seen * weights).T @ colours).T
    return np.pad(matrix, ((0, layer.shape[2] - 3), (0, 0)))
