"""Gives back the fine grain that averaging washes out of a vote.

The vote is split into two fine bands. Each is amplified until it is locally as strong as the same band of the style
where the field points. Strengths are smooth, so they are kept at half size.
"""

from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from portrait_style.patchsynth.jit import kernel
from portrait_style.patchsynth.planes import Plane, Shape, bands
from portrait_style.threads import Workers

MAX_GAIN = 2.5
SMOOTHING = 1.5  # σ 3 at full size.
ROUNDING_ENERGY = 0.25  # What 8-bit rounding alone leaves in a band; flat areas must not be amplified for it.
LEAST_SHARED_PIXELS = 20_000
STRIP_ROWS = 200  # Work goes strip by strip, which bounds its memory.
MARGIN = 10  # Rows that the blurs reach past a strip: 4 for the bands and 6 for the smoothing.


@kernel
def _measure(sharp: np.ndarray, soft: np.ndarray, run: int, squares: np.ndarray, energy: np.ndarray) -> None:
    """The mean of (sharp - soft)² over each 2×2 block. Rows are flat, and a block's row is `run` bytes."""
    last_row, last_block = len(sharp) - 1, len(squares) - run
    for y in range(len(energy)):
        upper, lower = np.uint64(2 * y), np.uint64(min(2 * y + 1, last_row))
        for i in range(len(squares)):
            first = np.float32(sharp[upper, i]) - np.float32(soft[upper, i])
            second = np.float32(sharp[lower, i]) - np.float32(soft[lower, i])
            squares[i] = first * first + second * second
        for x in range(energy.shape[1]):
            at, total = min(x * run, last_block), np.float32(0)
            for i in range(run):
                total += squares[np.uint64(at + i)]
            energy[y, x] = total * np.float32(0.5 / run)


@kernel
def _amplify(
    picture: np.ndarray, soft: np.ndarray, softer: np.ndarray, fine_gain: np.ndarray, coarse_gain: np.ndarray
) -> None:
    """Scale both bands in place. Rows are flat; the gains have a value for each byte of every second row."""
    for y in range(len(picture)):
        gain_row = np.uint64(y >> 1)
        for i in range(picture.shape[1]):
            middle, base = np.float32(soft[y, i]), np.float32(softer[y, i])
            value = base + fine_gain[gain_row, i] * (np.float32(picture[y, i]) - middle)
            value += coarse_gain[gain_row, i] * (middle - base) + np.float32(0.5)
            picture[y, i] = min(max(np.int32(value), np.int32(0)), np.int32(255))


def _split(pixels: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A copy of the picture and its blurs of σ 1 and 2 with flat rows, and the energies of the bands between them."""
    height, width, channels = pixels.shape
    blurs = [cv2.GaussianBlur(pixels, (4 * sigma + 1,) * 2, sigma) for sigma in (1, 2)]
    layers = [layer.reshape(height, -1) for layer in (pixels.copy(), *blurs)]
    energies = list(np.empty((2, (height + 1) // 2, (width + 1) // 2), np.float32))
    squares = np.empty(width * channels, np.float32)
    for band, energy in enumerate(energies):
        _measure(layers[band], layers[band + 1], min(width, 2) * channels, squares, energy)
    return layers, energies


def _by_strips(work: Callable[[slice], np.ndarray], shape: Shape, shrink: int, workers: Workers) -> np.ndarray:
    """Join the results of `work` on overlapping runs of rows. Each result has one row for every `shrink`."""
    count = min(len(bands(shape, LEAST_SHARED_PIXELS)), max(2, shape[0] // STRIP_ROWS // 2 * 2))
    edges = [2 * ((shape[0] + 1) // 2 * index // count) for index in range(count + 1)]

    def strip(rows: tuple[int, int]) -> np.ndarray:
        start, stop = rows
        top = max(start - MARGIN, 0)
        return work(slice(top, stop + MARGIN))[(start - top) // shrink : (stop - top) // shrink]

    return np.concatenate(workers.map(strip, pairwise(edges)))


class ContrastKeeper:
    """Holds one style's band energies."""

    def __init__(self, style: Plane, workers: Workers) -> None:
        self.workers = workers
        if style.energies is None:
            energies = _by_strips(lambda rows: cv2.merge(_split(style.pixels[rows])[1]), style.shape, 2, workers)
            # A vote averages a patch's worth of neighbours; blurring first lets one look-up stand for them all.
            style.energies = cv2.split(cv2.blur(energies, (3, 3)))
        self.energies = style.energies

    def restore(self, canvas: Plane, field: np.ndarray, stride: int = 1) -> None:
        """Amplify the bands of `canvas`, the average vote of `field`, in place."""
        height, width = canvas.shape
        halved = (
            field[::2, ::2]
            if stride == 1
            else cv2.resize(field, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_NEAREST)
        )

        def restored(rows: slice) -> np.ndarray:
            return self._restored(canvas.pixels[rows], halved[rows.start // 2 : rows.stop // 2])

        canvas.pixels[:] = _by_strips(restored, canvas.shape, 1, self.workers)

    def _restored(self, pixels: np.ndarray, matches: np.ndarray) -> np.ndarray:
        layers, energies = _split(pixels)
        places = (matches >> 1 & 0x7FFF7FFF).view(np.int16).reshape(*matches.shape, 2)
        gains = []
        for theirs, ours in zip(self.energies, energies, strict=True):
            found = cv2.remap(theirs, places, None, cv2.INTER_NEAREST)  # type: ignore[call-overload]
            wanted, present = (cv2.GaussianBlur(energy, (7, 7), SMOOTHING) for energy in (found, ours))
            gain = np.sqrt(np.clip(wanted / (present + ROUNDING_ENERGY), 1, MAX_GAIN**2))
            gains.append(np.repeat(gain, 2 * pixels.shape[2], axis=1))
        _amplify(*layers, *gains)
        return layers[0].reshape(pixels.shape)
