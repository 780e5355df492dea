"""Turns a field into a picture."""

from functools import lru_cache
from typing import Literal

import numpy as np

from portrait_style.patchsynth import kernels
from portrait_style.patchsynth.contrast import ContrastKeeper
from portrait_style.patchsynth.planes import Plane, Shape, bands
from portrait_style.threads import Workers

Vote = Literal["average", "contrast"]
LEAST_SHARED_PATCHES = 50_000  # For fewer, a second thread takes longer to wake than to work.


class Voter:
    """Paints `canvas` from one style, as often as the field changes."""

    def __init__(self, style: Plane, shape: Shape, vote: Vote, workers: Workers) -> None:
        self.style, self.workers = style, workers
        self.canvas = Plane(shape, style.pixels.shape[2], style.patch_size)
        self.contrast = ContrastKeeper(style, workers) if vote == "contrast" else None

    def paint(self, field: np.ndarray, stride: int = 1) -> None:
        size, (height, width, channels) = self.style.patch_size, self.canvas.pixels.shape
        counted, shares = _overlaps(width, channels, size, stride)
        style = self.style.padded.reshape(1, -1), self.style.padded.strides[0]

        def average(rows: tuple[int, int]) -> None:
            scratch = np.empty_like(counted), np.empty((2 * len(counted), field.shape[1]), np.int64)
            kernels.vote_rows(self.canvas.padded, *style, field, size, stride, counted, shares, *scratch, *rows)

        self.workers.map(average, bands((height, field.size // height), LEAST_SHARED_PATCHES))
        if self.contrast:
            self.contrast.restore(self.canvas, field, stride)
            self.canvas.fill_border()


@lru_cache(16)
def _overlaps(width: int, channels: int, size: int, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """`counted` and `shares` of `vote_rows`."""
    depth = -(-size // stride)
    past_first = np.arange(width + size + kernels.LANES) - stride * np.arange(depth)[:, None]
    within = past_first % (depth * stride)
    covered = (past_first >= 0) & (within < size) & (np.arange(past_first.shape[1]) - within < width)
    covered = covered.repeat(channels, 1)
    return covered * np.uint16(0xFFFF), 1 / covered.sum(0, np.float32, keepdims=True).clip(1)
