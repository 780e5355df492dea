"""The field of one pyramid level, and the sweeps that improve it."""

from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.patchsynth import kernels
from portrait_style.patchsynth.index import EMPTY_INDEX, Index, build_index
from portrait_style.patchsynth.planes import Plane, Shape, bands
from portrait_style.patchsynth.schedule import Effort
from portrait_style.threads import Workers

PROBE_CYCLE = 120
NO_GUIDANCE = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Term:
    """One part of the cost: two planes that should agree, and a weight for each channel's squared difference.

    Where distances are not squared, `weights` has a row for each distance.
    """

    target: Plane
    source: Plane
    weights: np.ndarray


def usable_centres(coverage: np.ndarray, patch_size: int, strict: bool) -> np.ndarray:
    """Where a whole patch fits in a mask, given as 0 to 255.

    Where none fits, or at a coarse level few, the centre alone has to be inside.
    """
    inside = (coverage == coverage.max()).view(np.uint8)
    whole = cv2.erode(inside, np.ones((patch_size, patch_size), np.uint8))
    return whole if np.count_nonzero(whole) > (0 if strict else np.count_nonzero(inside) // 2) else inside


def _samples(length: int, old_length: int, zoom: float, style_zoom: float) -> np.ndarray:
    """For each new pixel along an axis, the old pixel under it and what to add to that pixel's zoomed match.

    Steps within an old pixel become equal steps in the style, so that enlarging keeps patches whole.
    """
    centres = np.arange(length) + 0.5
    old = np.minimum(centres // zoom, old_length - 1)
    shift = centres - (old + 0.5) * zoom + 0.5 * style_zoom
    return np.stack([old, np.rint(shift * 65536)], axis=1).astype(np.int64)


class Search:
    """Lowers colour + guides + uniformity × (a patch's use / its fair share), pixel by pixel."""

    def __init__(
        self, colour: Term, guides: Term, usable: np.ndarray, uniformity: float, workers: Workers, squared: bool = True
    ) -> None:
        self.guides, self.usable, self.workers, self.squared = guides, usable, workers, squared
        self.index = EMPTY_INDEX
        self.patch_size = colour.source.patch_size
        self.field = np.empty(colour.target.shape, np.int32)
        self.bands = bands(colour.target.shape)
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
        self.start_from((y << 16 | x).astype(np.int32), (1, 1), (1, 1))

    def start_from(self, old: np.ndarray, zoom: tuple[float, float], style_zoom: tuple[float, float]) -> None:
        """Take over a field made when the target was `zoom`, and the style `style_zoom`, times smaller."""
        shape: Shape = self.field.shape
        rows, columns = map(_samples, shape, old.shape, zoom, style_zoom)
        zoom_y, zoom_x = (round(factor * 65536) for factor in style_zoom)
        y, x = divmod(int(self.usable.argmax()), self.usable.shape[1])

        def resample(band: tuple[int, int]) -> np.ndarray:
            usage = np.zeros_like(self.usage)
            kernels.resample_rows(
                self.field, old, rows, columns, zoom_y, zoom_x, self.usable, y << 16 | x, usage, *band
            )
            return usage

        self.usage = sum(self.workers.map(resample, self.bands), np.zeros_like(self.usage))

    def plan(
        self, effort: Effort, guidance: np.ndarray, random: np.random.Generator, index: Index | None = None
    ) -> None:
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
        if effort.lookups:
            weights = np.atleast_2d(self.guides.weights).sum(0)
            self.index = index or build_index(self.guides.source, weights, self.usable, random)

    def sweep(self, guidance: np.ndarray, random: np.random.Generator) -> None:
        """One pass, in the other direction than the last. Bands learn of each other's changes only afterwards."""
        shared = (self.squared, self.patch_size, self.radii, self.allowance, int(random.integers(1 << 62)))
        step = -1 if self.sweeps_done % 2 else 1
        self.sweeps_done += 1
        runs = self.bands if step > 0 else [(stop - 1, start - 1) for start, stop in self.bands]
        rows_before = [self.field[min(max(start - step, 0), len(self.field) - 1)].copy() for start, _ in runs]

        def sweep_band(band: int) -> np.ndarray:
            usage = self.usage.copy()
            rules = (*self.index, guidance, self.usable, usage, self.prices)
            kernels.sweep_rows(self.field, *self.terms, *rules, *shared, rows_before[band], *runs[band], step)
            usage -= self.usage
            return usage

        self.usage = sum(self.workers.map(sweep_band, range(len(runs))), self.usage)
