"""The field of one pyramid level, and the sweeps that improve it."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from portrait_style.patchsynth import kernels
from portrait_style.patchsynth.index import Index
from portrait_style.patchsynth.planes import Plane, bands
from portrait_style.patchsynth.schedule import Effort
from portrait_style.threads import Workers

PROBE_CYCLE = 120
LEAST_SHARED_PATCHES = 4_000  # For fewer, a second thread takes longer to wake than to work.
LEAST_SHARED_COPIES = 100_000
NO_MAP = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Term:
    """One part of the cost: two planes that should agree, and a weight for each channel's squared difference.

    Where distances are not squared, `weights` has a row for each distance.
    """

    target: Plane
    source: Plane
    weights: np.ndarray


@dataclass(frozen=True)
class Start:
    """A field of some `stride`, made when the target was `zoom`, and the style `style_zoom`, times smaller."""

    field: np.ndarray
    zoom: tuple[float, float] = (1, 1)
    style_zoom: tuple[float, float] = (1, 1)
    stride: int = 1


def _samples(start: Start, axis: int, count: int, stride: int) -> np.ndarray:
    """For each new patch along an axis, the nearest old one and what to add to its zoomed match.

    Steps within an old pixel become equal steps in the style, so that enlarging keeps patches whole.
    """
    centres, zoom = np.arange(count) * stride + 0.5, start.zoom[axis]
    samples = np.empty((count, 2), np.int64)
    samples[:, 0] = old = np.minimum(
        (centres / zoom + (start.stride - 1) / 2) // start.stride, start.field.shape[axis] - 1
    )
    samples[:, 1] = np.rint((centres - (old * start.stride + 0.5) * zoom + 0.5 * start.style_zoom[axis]) * 65536)
    return samples


def resample(
    field: np.ndarray, stride: int, start: Start, usable: np.ndarray, workers: Workers, usage: np.ndarray = NO_MAP
) -> np.ndarray:
    """Fill `field` from another. Given a map of the style's cells, returns how many of its matches lie in each."""
    rows, columns = (_samples(start, axis, count, stride) for axis, count in enumerate(field.shape))
    zoom_y, zoom_x = (round(factor * 65536) for factor in start.style_zoom)
    y, x = divmod(int(usable.argmax()), usable.shape[1])

    def fill(band: tuple[int, int]) -> np.ndarray:
        counts = np.zeros_like(usage)
        kernels.resample_rows(field, start.field, rows, columns, zoom_y, zoom_x, usable, y << 16 | x, counts, *band)
        return counts

    return reduce(np.add, workers.map(fill, bands(field.shape, LEAST_SHARED_COPIES)))


class Search:
    """Lowers colour + guides + uniformity × (a patch's use / its fair share), pixel by pixel."""

    def __init__(
        self,
        colour: Term,
        guides: Term,
        usable: np.ndarray,
        uniformity: float,
        workers: Workers,
        squared: bool = True,
        stride: int = 1,
    ) -> None:
        self.usable, self.workers, self.squared = usable, workers, squared
        self.patch_size = colour.source.patch_size
        self.stride = min(stride, self.patch_size // 2 + 1)  # No pixel may be left without a patch.
        self.field = np.empty([-(-side // self.stride) for side in colour.target.shape], np.int32)
        self.bands = bands(self.field.shape, LEAST_SHARED_PATCHES)
        self.sweeps_done = 0
        self.terms = [
            array
            for term in (colour, guides)
            for array in (term.target.padded, term.source.padded, kernels.lane_weights(term.weights, self.patch_size))
        ]
        cell = 1 << kernels.CELL_SHIFT
        sums = cv2.boxFilter(usable, -1, (cell, cell), anchor=(0, 0), normalize=False, borderType=cv2.BORDER_CONSTANT)
        room = sums[::cell, ::cell].clip(1).astype(np.float32)
        self.prices = np.float32(uniformity * np.count_nonzero(usable) / self.field.size) / room
        self.usage = np.zeros_like(self.prices)

    def allot(self, fair_shares: np.ndarray) -> None:
        """Multiply each patch's fair share by a map that covers the style."""
        self.prices /= cv2.resize(fair_shares, self.prices.shape[::-1], interpolation=cv2.INTER_AREA).clip(1e-3)

    def start_at_random(self, random: np.random.Generator) -> None:
        y, x = np.divmod(random.choice(np.flatnonzero(self.usable), self.field.shape), self.usable.shape[1])
        self.start_from(Start((y << 16 | x).astype(np.int32), stride=self.stride))

    def start_from(self, start: Start) -> None:
        self.usage = resample(self.field, self.stride, start, self.usable, self.workers, self.usage)

    def plan(self, effort: Effort, guidance: np.ndarray, index: Index) -> None:
        """Lay out the cycle of probes that sweeps go through: halving radii, with look-ups spread among them."""
        reach = int(min(effort.radius or np.inf, max(self.usable.shape)))
        radii = reach >> np.arange(reach.bit_length(), dtype=np.int64)
        probes = float(len(radii) if effort.probes is None else effort.probes)
        # Probes are shared out by guidance, since a close match is wanted most where it is high.
        self.allowance = round(
            kernels.PROBE * probes / (max(cv2.mean(guidance)[0], kernels.LEAST_EFFORT) if guidance.size else 1)
        )
        looks_up = np.diff(np.floor(np.arange(PROBE_CYCLE + 1) * effort.lookups)) > 0
        self.radii = np.where(looks_up, kernels.LOOK_UP, radii[np.cumsum(~looks_up) % len(radii)])
        self.index = index

    def sweep(self, guidance: np.ndarray, random: np.random.Generator) -> None:
        """One pass, in the other direction than the last. Bands learn of each other's changes only afterwards."""
        shared = (self.squared, self.patch_size, self.stride, self.radii, self.allowance, int(random.integers(1 << 62)))
        step, width = -1 if self.sweeps_done % 2 else 1, self.field.shape[1]
        self.sweeps_done += 1
        runs = self.bands if step > 0 else [(stop - 1, start - 1) for start, stop in self.bands]
        rows_before = [self.field[min(max(start - step, 0), len(self.field) - 1)].copy() for start, _ in runs]

        def sweep_band(band: int) -> np.ndarray:
            usage = self.usage.copy()
            rules = (*self.index, guidance, self.usable, usage, self.prices)
            scratch = (
                np.empty(width, np.int32),
                np.empty((3, width * (self.allowance // kernels.PROBE + 2) + 4), np.int32),
            )
            kernels.sweep_rows(self.field, *self.terms, *rules, *shared, *scratch, rows_before[band], *runs[band], step)
            usage -= self.usage
            return usage

        self.usage = sum(self.workers.map(sweep_band, range(len(runs))), self.usage)
