"""The pixels of a mask, gathered into a small picture so that work on them does not cost a whole frame."""

import math

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.motion import pixel_grid
from portrait_style.parsing.geometry import scaling


class Spots:
    def __init__(self, mask: np.ndarray) -> None:
        self.mask = mask
        indices = np.flatnonzero(mask)
        side = math.isqrt(len(indices)) + 1
        self._indices = np.resize(indices, (side, side))  # Some come twice, to fill the square.
        self.places = self.take(pixel_grid(*mask.shape[::-1]))

    def take(self, picture: np.ndarray) -> np.ndarray:
        return picture.reshape(self.mask.size, -1).take(self._indices, 0)

    def put(self, picture: np.ndarray, values: np.ndarray) -> np.ndarray:
        """In place. As one item, a pixel is copied several times faster than channel by channel."""
        pixel = f"V{picture.shape[2] * picture.itemsize}"
        picture.view(pixel).put(self._indices, values.view(pixel))
        return picture

    def look_up(self, cells: np.ndarray) -> np.ndarray:
        """In a map that covers the frame at any resolution."""
        return sample(cells, cv2.transform(self.places, scaling(self.mask.shape[::-1], cells.shape[1::-1])))
