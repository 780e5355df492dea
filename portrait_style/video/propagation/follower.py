"""Takes one key's painting from frame to frame.

Where the key's frame shows the same thing, the painting is moved there whole, to a fraction of a pixel. The rest, such
as a closed eye or an uncovered wall, is synthesized from the painting's patches.
"""

import math

import cv2
import numpy as np

from portrait_style.filters import blend, sample
from portrait_style.motion import as_sharp_as, beyond_edge, pixel_grid
from portrait_style.parsing.geometry import shrink
from portrait_style.patchsynth import Effort, Mender
from portrait_style.threads import Workers
from portrait_style.video.propagation.correspondence import Match
from portrait_style.video.propagation.guides import WEIGHTS, guides
from portrait_style.video.propagation.novelties import Novelties
from portrait_style.video.propagation.scene import Scene
from portrait_style.video.propagation.spots import Spots

# From the finest level up, for a frame of 512². A larger one has more levels like the second.
EFFORTS = (Effort(1, 1, 4, 0.6, 0.3), Effort(2, 1, 16, 1, 0.5), Effort(2, 1, None, 3, 0.5))
UNIFORMITY = 6000
MARGIN = 16  # Pixels around what is synthesized, which its patches must agree with.
# Where nothing has changed, this share of what is synthesized is the last frame's, moved along the flow.
MEMORY = 0.5
REACH = 21  # In the maps' pixels: the square around a clear key's paint in which synthesis may paint.
BORDER = 0.1  # The share of the key's side from which what enters the frame starts.
NEW = 0.4  # A place with this much novelty is searched from coarse to fine.


class Follower:
    """`layer` is the painting over the `key` frame, as RGB or premultiplied RGBA. Frames come in order from the key."""

    def __init__(self, layer: np.ndarray, key: Scene, workers: Workers) -> None:
        self._layer = layer
        self._size = key.rgb.shape[1::-1]
        self._field, self._last = pixel_grid(*self._size), layer
        self._share: np.ndarray | None = None  # Of synthesis in the last frame, at the maps' size.
        self._novelties = Novelties(key.rgb, layer)
        sources = guides(key, self._field, layer)
        finest, middle, coarsest = EFFORTS
        middles = max(round(math.log2(math.sqrt(math.prod(self._size)) / 256)), 1)
        efforts = (finest, *[middle] * middles, coarsest)
        self._mender = Mender(
            layer, list(sources.values()), [WEIGHTS[name] for name in sources], efforts, UNIFORMITY, workers
        )

    def paint(self, scene: Scene, match: Match) -> np.ndarray:
        places = match.to_key.origins(self._size)
        layer = as_sharp_as(self._layer, sample(self._layer, places, cv2.INTER_CUBIC))
        share = cv2.GaussianBlur(cv2.dilate(match.to_key.novelty, np.ones((2, 2), np.uint8)), (3, 3), 0)
        if layer.shape[2] == 4:  # Far from its paint, a clear key stays clear.
            is_painted = shrink(layer[..., 3], *share.shape[::-1]) > 0
            share = share * cv2.dilate(is_painted.view(np.uint8), np.ones((REACH, REACH), np.uint8))
        before = np.zeros_like(share) if self._share is None else match.step.carry(self._share)
        self._share = share
        loose = self._enlarged(share > 0.02)
        if not loose.any():
            self._field, self._last = places, layer
            return layer
        spots = Spots(loose)
        entering = (beyond_edge(match.step.flow) > 0.05).astype(np.float32)
        news = np.maximum.reduce([match.step.novelty, share - before, entering])
        origins = spots.take(match.step.origins(self._size))
        last = sample(self._last, origins, cv2.INTER_CUBIC)
        # Places in the key cannot be interpolated. Each takes its nearest, plus the fraction left over.
        carried = sample(self._field, np.rint(origins), cv2.INTER_NEAREST) + (origins - np.rint(origins))
        # What enters the frame has no past but the old edge, drawn out. It starts from the key's border.
        tiled = _tiled(spots.take(places), self._size)
        is_entering = (spots.look_up(entering) > 0)[..., None]
        last = np.where(is_entering, sample(self._layer, tiled, cv2.INTER_CUBIC), last)
        field = spots.put(places.copy(), np.where(is_entering, tiled, carried))
        spots.put(places, tiled)
        lost = self._enlarged((share > 0.5) & (news > NEW))
        picture = self._synthesized(scene, field, places, spots.put(layer.copy(), last), spots, lost)
        picture = blend(picture, last, MEMORY * (1 - spots.look_up(news)))
        shares, under = spots.look_up(share), spots.take(layer)
        self._field, self._last = field, spots.put(layer.copy(), blend(under, picture, shares))
        return spots.put(layer, blend(under, self._novelties.added(picture, scene.rgb, field, spots), shares))

    def _enlarged(self, cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells.view(np.uint8), self._size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)

    def _synthesized(
        self, scene: Scene, field: np.ndarray, places: np.ndarray, last: np.ndarray, spots: Spots, lost: np.ndarray
    ) -> np.ndarray:
        """The colours of `spots`. Their matches in `field` are improved in place."""
        x, y, width, height = cv2.boundingRect(spots.mask.view(np.uint8))
        left, top = max(x - MARGIN, 0), max(y - MARGIN, 0)
        window = slice(top, y + height + MARGIN), slice(left, x + width + MARGIN)
        whole = cv2.addWeighted(field[window], 1, field[window], 0, 0, dtype=cv2.CV_16S)
        fractions = cv2.subtract(field[window], whole, dtype=cv2.CV_32F).clip(-0.5, 0.5)
        targets = list(guides(scene, places, last, window).values())
        synthesis = self._mender.mend(targets, whole, spots.mask[window], lost[window])
        field[window] = cv2.add(fractions, synthesis.field, dtype=cv2.CV_32F)
        # A vote knows whole pixels only, so slow movement would go in jerks.
        inside = spots.places - np.array([left, top], np.float32)
        return sample(synthesis.picture, inside + sample(cv2.blur(fractions, (5, 5)), inside), cv2.INTER_CUBIC)


def _tiled(places: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Beyond a picture's edge, its border repeats."""
    last = np.array(size, np.float32) - 1
    border = np.maximum(np.rint(BORDER * last), 1)
    beyond = np.where(places < -1, places % border, last - (last - places) % border)
    return np.where((places < -1) | (places > last + 1), beyond, places)
