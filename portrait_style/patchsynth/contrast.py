"""Gives back the fine grain that averaging washes out of a vote.

The vote is split into two fine bands. Each is amplified until it is locally as strong as the same band of the style
where the field points. Strengths are smooth, so they are kept at half size.
"""

import cv2
import numpy as np

from portrait_style.patchsynth.jit import kernel
from portrait_style.patchsynth.planes import Plane, bands
from portrait_style.threads import Workers

MAX_GAIN = 2.5
SMOOTHING = 1.5  # σ 3 at full size.
ROUNDING_ENERGY = 0.25  # What 8-bit rounding alone leaves in a band; flat areas must not be amplified for it.


@kernel
def _measure_rows(
    sharp: np.ndarray, soft: np.ndarray, run: int, squares: np.ndarray, energy: np.ndarray, start: int, stop: int
) -> None:
    """The mean of (sharp - soft)² over each 2×2 block. Rows are flat, and a block's row is `run` bytes."""
    last_row, last_block = len(sharp) - 1, len(squares) - run
    for y in range(start, stop):
        upper, lower = np.uint64(2 * y), np.uint64(min(2 * y + 1, last_row))
        for i in range(len(squares)):
            first = np.float32(sharp[upper, i]) - np.float32(soft[upper, i])
            second = np.float32(sharp[lower, i]) - np.float32(soft[lower, i])
            squares[i] = first * first + second * second
        for x in range(energy.shape[1]):
            at, total = min(x * run, last_block), np.float32(0)
            for i in range(run):
                total += squares[np.uint64(at + i)]
            energy[np.uint64(y), x] = total * np.float32(0.5 / run)


@kernel
def _amplify_row_pairs(
    picture: np.ndarray,
    soft: np.ndarray,
    softer: np.ndarray,
    fine_gain: np.ndarray,
    coarse_gain: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Scale both bands in place. Rows are flat; the gains have a value for each byte of every second row."""
    for y in range(start, stop):
        row, gain_row = np.uint64(y), np.uint64(y - start >> 1)
        for i in range(picture.shape[1]):
            middle, base = np.float32(soft[row, i]), np.float32(softer[row, i])
            value = base + fine_gain[gain_row, i] * (np.float32(picture[row, i]) - middle)
            value += coarse_gain[gain_row, i] * (middle - base) + np.float32(0.5)
            picture[row, i] = min(max(np.int32(value), np.int32(0)), np.int32(255))


def _split(pixels: np.ndarray, workers: Workers) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The picture and its blurs of σ 1 and 2 with flat rows, and the energies of the two bands between them."""
    height, width, channels = pixels.shape
    blurs = workers.map(lambda sigma: cv2.GaussianBlur(pixels, (4 * sigma + 1,) * 2, sigma), (2, 1))
    layers = [layer.reshape(height, -1) for layer in (pixels.copy(), *blurs[::-1])]

    def measure(band: int) -> np.ndarray:
        energy = np.empty(((height + 1) // 2, (width + 1) // 2), np.float32)
        squares = np.empty(width * channels, np.float32)
        _measure_rows(layers[band], layers[band + 1], min(width, 2) * channels, squares, energy, 0, len(energy))
        return energy

    return layers, workers.map(measure, (0, 1))


class ContrastKeeper:
    """Holds one style's band energies."""

    def __init__(self, style: Plane, workers: Workers) -> None:
        self.workers = workers
        # A vote averages a patch's worth of neighbours; blurring first lets one look-up stand for them all.
        self.energies = [cv2.blur(energy, (3, 3)) for energy in _split(style.pixels, workers)[1]]

    def restore(self, canvas: Plane, field: np.ndarray) -> None:
        """Amplify the bands of `canvas`, the average vote of `field`, in place."""
        (height, width), channels = canvas.shape, canvas.pixels.shape[2]
        layers, energies = _split(canvas.pixels, self.workers)
        halved = (field[::2, ::2] >> 1) & 0x7FFF7FFF
        places = halved.view(np.int16).reshape(*halved.shape, 2)

        def gain(band: int) -> np.ndarray:
            wanted = cv2.remap(self.energies[band], places, np.empty(0), cv2.INTER_NEAREST)
            wanted, present = (cv2.GaussianBlur(energy, (7, 7), SMOOTHING) for energy in (wanted, energies[band]))
            return np.sqrt(np.clip(wanted / (present + ROUNDING_ENERGY), 1, MAX_GAIN**2))

        gains = self.workers.map(gain, (0, 1))

        def amplify(rows: tuple[int, int]) -> None:
            start, stop = rows
            wide = [np.repeat(band[start:stop], 2 * channels, axis=1) for band in gains]
            start, stop = 2 * start, min(2 * stop, height)
            _amplify_row_pairs(*layers, *wide, start, stop)
            canvas.pixels[start:stop] = layers[0][start:stop].reshape(-1, width, channels)

        self.workers.map(amplify, bands(halved.shape))
