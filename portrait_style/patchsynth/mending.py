"""Searches parts of a field again, for one target after another. The style's side is prepared once."""

from collections.abc import Sequence

import numpy as np

from portrait_style.patchsynth.contrast import ContrastKeeper
from portrait_style.patchsynth.index import build_index
from portrait_style.patchsynth.planes import plane_pyramid, pyramid
from portrait_style.patchsynth.schedule import Effort
from portrait_style.patchsynth.search import NO_MAP, Search, Start, Term
from portrait_style.patchsynth.synthesizer import Synthesis
from portrait_style.patchsynth.voting import Voter
from portrait_style.threads import Workers

PATCH_SIZE = 5


class Mender:
    """Pictures are uint8 (H, W, C). `efforts` runs from the finest level up. The style's own weight is 1."""

    def __init__(
        self,
        style: np.ndarray,
        sources: Sequence[np.ndarray],
        weights: Sequence[float],
        efforts: Sequence[Effort],
        uniformity: float,
        workers: Workers,
    ) -> None:
        self._efforts, self._uniformity, self._workers = efforts, uniformity, workers
        self._random = np.random.default_rng(0)
        channels = [source.shape[2] for source in sources]
        self._weights = np.repeat(np.divide(weights, channels), channels)
        levels = min(len(efforts), _most_levels(style.shape))
        self._styles = plane_pyramid([style], levels, PATCH_SIZE)
        self._sources = plane_pyramid(list(sources), levels, PATCH_SIZE)
        self._contrast = ContrastKeeper(self._styles[0], workers)
        self._usable = [np.ones(plane.shape, np.uint8) for plane in self._styles]
        self._indices = [
            build_index(plane, self._weights, usable, self._random)
            for plane, usable in zip(self._sources, self._usable, strict=True)
        ]

    def mend(self, targets: Sequence[np.ndarray], field: np.ndarray, loose: np.ndarray, lost: np.ndarray) -> Synthesis:
        """Improve `field` where the bool map `loose` is set, and from coarse to fine where `lost` is too.

        Both the field given and the one returned are int16.
        """
        matches = np.maximum(field, 0, order="C").view(np.int32)[..., 0]
        levels = min(len(self._styles), _most_levels(matches.shape)) if lost.any() else 1
        guides = plane_pyramid(list(targets), levels, PATCH_SIZE)
        losts = pyramid(lost * np.float32(1), levels)
        coarser = None
        for level in reversed(range(levels)):
            style, effort, scale = self._styles[level], self._efforts[level], 0.5**level
            voter = Voter(style, guides[level].shape, "average", self._workers)
            channels = style.pixels.shape[2]
            search = Search(
                Term(voter.canvas, style, np.full(channels, 1 / channels)),
                Term(guides[level], self._sources[level], self._weights),
                self._usable[level],
                # The target may be a window on a larger picture, which does not make a patch's fair share smaller.
                self._uniformity * matches.size / self._usable[0].size,
                self._workers,
            )
            search.plan(effort, NO_MAP, self._indices[level])
            search.start_from(Start(matches, (scale, scale), (scale, scale)))
            if coarser is not None:
                kept = search.field.copy()
                search.start_from(Start(coarser, (2, 2), (2, 2)))
                search.start_from(Start(np.where(losts[level] > 0, search.field, kept)))
            searched = np.where(losts[level] > 0 if level else loose, np.float32(1), np.float32(-1))
            for _ in range(effort.votes):
                voter.paint(search.field)
                for _ in range(effort.sweeps):
                    search.sweep(searched, self._random)
            coarser = search.field
        voter.paint(search.field)
        self._contrast.restore(voter.canvas, search.field)
        return Synthesis(voter.canvas.pixels, search.field.view(np.int16).reshape(field.shape))


def _most_levels(shape: tuple[int, ...]) -> int:
    return max((min(shape[:2]) // PATCH_SIZE).bit_length(), 1)
