"""Pictures in the layout that the kernels read, and their pyramids."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from portrait_style.patchsynth.kernels import LANES

Shape = tuple[int, int]

MAX_BANDS = 12


class Plane:
    """Interleaved channels with a border of half a patch. `pixels` is the picture, a view into `padded`."""

    def __init__(self, shape: Shape, channels: int, patch_size: int) -> None:
        height, width = self.shape = shape
        self.patch_size = patch_size
        half = patch_size // 2
        self.padded = np.zeros((height + 2 * half, width + 2 * half + LANES, channels), np.uint8)
        self.pixels = self.padded[half : half + height, half : half + width]
        self.energies: Sequence[np.ndarray] | None = None  # A style's, once a ContrastKeeper has measured them.

    @classmethod
    def stack(cls, pictures: Sequence[np.ndarray], patch_size: int) -> "Plane":
        """All the channels of some (H, W, C) pictures."""
        channels = sum(picture.shape[2] for picture in pictures)
        plane = cls(pictures[0].shape[:2], channels, patch_size)
        if len(pictures) == 1:
            plane.pixels[:] = pictures[0]
        else:
            cv2.mixChannels(pictures, [plane.pixels], np.repeat(range(channels), 2).tolist())
        plane.fill_border()
        return plane

    def fill_border(self) -> None:
        half, (height, width) = self.patch_size // 2, self.shape
        self.padded[:, :half] = self.padded[:, half, None]
        self.padded[:, half + width : 2 * half + width] = self.padded[:, half + width - 1, None]
        self.padded[:half] = self.padded[half]
        self.padded[half + height :] = self.padded[half + height - 1]


def halve(picture: np.ndarray) -> np.ndarray:
    """The mean of each 2×2 block. An odd last row or column is dropped, so that the scale is exactly a half."""
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    small = cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return small.reshape(height, width, *picture.shape[2:])


def pyramid(picture: np.ndarray, levels: int) -> list[np.ndarray]:
    """Finest first."""
    pictures = [picture]
    while len(pictures) < levels:
        pictures.append(halve(pictures[-1]))
    return pictures


def plane_pyramid(pictures: list[np.ndarray], levels: int, patch_size: int) -> list[Plane]:
    pyramids = [pyramid(picture, levels) for picture in pictures]
    return [Plane.stack(level, patch_size) for level in zip(*pyramids, strict=True)]


def bands(shape: Shape, least_shared: int) -> list[tuple[int, int]]:
    """Runs of rows to share among threads: one below `least_shared` pixels, and more than two only for many times that.

    They depend on the shape alone, and so does the result.
    """
    height, width = shape
    wanted = max(2, height * width // (4 * least_shared)) if height * width >= least_shared else 1
    count = max(1, min(MAX_BANDS, height // 8, wanted) // 2 * 2)
    return list(pairwise(height * index // count for index in range(count + 1)))
