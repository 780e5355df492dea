"""Turns a field into a picture."""

from typing import Literal

import numpy as np

from portrait_style.patchsynth import kernels
from portrait_style.patchsynth.contrast import ContrastKeeper
from portrait_style.patchsynth.planes import Plane, Shape, bands
from portrait_style.threads import Workers

Vote = Literal["average", "contrast"]


class Voter:
    """Paints `canvas` from one style, as often as the field changes."""

    def __init__(self, style: Plane, shape: Shape, vote: Vote, workers: Workers) -> None:
        self.style, self.workers = style, workers
        self.canvas = Plane(shape, style.pixels.shape[2], style.patch_size)
        self.contrast = ContrastKeeper(style, workers) if vote == "contrast" else None

    def paint(self, field: np.ndarray) -> None:
        size, channels = self.style.patch_size, self.style.pixels.shape[2]

        def average(rows: tuple[int, int]) -> None:
            sums = np.zeros((field.shape[1] + size - 1, size * channels + kernels.LANES), np.uint16)
            kernels.vote_rows(self.canvas.padded, self.style.padded, field, size, sums, *rows)

        self.workers.map(average, bands(field.shape))
        if self.contrast:
            self.contrast.restore(self.canvas, field)
        self.canvas.fill_border()
