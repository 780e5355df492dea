"""A person's skin colour, apart from the light that they were photographed in."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from portrait_style.models import Models
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS, crop, face_frame
from portrait_style.parsing.sizes import SKIN_CROP, SKIN_MARGIN
from portrait_style.runtime import to_batch
from portrait_style.threads import cached


@dataclass(frozen=True, eq=False)
class SkinSample:
    """A face in the picture that it was found in. The network runs when the colour is first asked for."""

    rgb: np.ndarray = field(repr=False)
    landmarks: np.ndarray = field(repr=False)
    models: Models

    @cached
    def colour(self) -> np.ndarray:
        if self.models.forbidden:
            return cheek_colour(self.rgb, self.landmarks)
        frame = face_frame(ANCHOR_WEIGHTS @ self.landmarks).scaled(SKIN_MARGIN)
        seen = crop(self.rgb, frame, SKIN_CROP, cv2.BORDER_REPLICATE)
        return (self.models.load("skin")(to_batch(seen[None]))[0][0] * 255).clip(0, 255)


def cheek_colour(rgb: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """float32 RGB: the median of the cheeks and nose, as photographed."""
    along = np.linspace(0.1, 0.75, 12)[:, None, None]
    inner, outer = landmarks[[28, 29, 30, 31, 28, 29, 30, 35]], landmarks[[2, 2, 3, 3, 14, 14, 13, 13]]
    places = (inner + (outer - inner) * along).reshape(-1, 2)
    x, y = places.round().clip(0, np.array(rgb.shape[1::-1]) - 1).astype(int).T
    return np.median(rgb[y, x], 0).astype(np.float32)
