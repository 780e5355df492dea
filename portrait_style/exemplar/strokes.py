"""Keeps one artwork's strokes on the things that they were painted on.

The last frame's field is carried along the flow. A search at half size starts from it and proposes a new one. The
proposal is taken only where it fits the guides clearly better: a blink, an opening mouth, uncovered background.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from portrait_style.exemplar.artwork import Artwork
from portrait_style.exemplar.layout import Placement
from portrait_style.exemplar.painting import compose, place
from portrait_style.exemplar.touches import Layer, scatter
from portrait_style.filters import sample, smooth
from portrait_style.motion import Motion, as_sharp_as, pixel_grid
from portrait_style.parsing.portrait import Portrait
from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, Synthesis, synthesize_with_field
from portrait_style.result import Trace
from portrait_style.settings import Settings

PROPOSING = Schedule((Effort(1, 1, 8, 0.6, 0, 2), Effort(2, 1, 32, 0.75, 0.5, 2), Effort(3, 1, None, 1.5, 0.5, 2)))
MENDING = Schedule((Effort(1, 1, 2, 0, 0, 2),))
# Carried strokes give way where their misfit is over this many times the proposal's, plus this share of its mean.
TOLERANCE = (1.35, 0.35)
MISFIT_SIGMA = 0.02  # In face sides.
# They also give way where the flow has stretched or squeezed them by this much.
MOST_STRAIN = 0.7
# The artwork is laid out again when the face has grown or shrunk by this factor.
MOST_ZOOM = 1.5


class Strokes:
    def __init__(self, artwork: Artwork) -> None:
        self._artwork = artwork
        self._placement: Placement | None = None
        self._placed_for_face = False
        self._field: np.ndarray | None = None  # float32: fractions of a pixel add up over frames.
        self._strain: np.ndarray | None = None  # What the flow has done to each place since it was painted.
        self._half_source: list[np.ndarray] = []
        self._layers: list[Layer] = []

    def paint(self, photo: Portrait, motion: Motion | None, settings: Settings, trace: Trace) -> np.ndarray:
        size = photo.rgb.shape[1::-1]
        if self._placement is None or motion is None or self._outgrown(photo, self._placement):
            self._placement, self._placed_for_face = place(photo, self._artwork, settings), bool(photo.faces)
            self._field, self._strain, self._half_source = None, None, []
            self._layers = scatter(size, self._placement.unit, settings.brush, settings.seed)
        elif self._field is not None:
            self._field = motion.carry_field(self._field)
            self._strain = motion.strain() + (0 if self._strain is None else motion.carry(self._strain))
            self._layers = [layer.carried(motion, size) for layer in self._layers]
        random = np.random.default_rng(settings.seed)
        self._layers = [layer.evened(size, random) for layer in self._layers]
        painted = compose(
            photo,
            self._artwork,
            settings,
            trace,
            placement=self._placement,
            layers=self._layers,
            synthesizer=self._synthesize,
        )
        assert self._field is not None
        # A vote knows whole pixels only, so slow movement would go in jerks.
        offsets = cv2.blur(self._field - np.rint(self._field), (5, 5))
        return as_sharp_as(painted.picture, sample(painted.picture, pixel_grid(*size) + offsets, cv2.INTER_CUBIC))

    def _outgrown(self, photo: Portrait, placement: Placement) -> bool:
        zoomed = abs(math.log(photo.face_side / placement.unit)) > math.log(MOST_ZOOM)
        return bool(photo.faces) and (zoomed or not self._placed_for_face)

    def _synthesize(self, style: np.ndarray, guides: Sequence[Guide], **options: Any) -> Synthesis:
        if self._field is None:
            synthesis = synthesize_with_field(style, guides, **options)
            self._field = synthesis.field.astype(np.float32)
            return synthesis
        carried = np.rint(self._field)
        start = InitialField(self._renewed(carried, style, guides, options))
        options["schedule"] = MENDING
        synthesis = synthesize_with_field(style, guides, **options, initial=start)
        self._field += synthesis.field.astype(np.float32) - carried
        return synthesis

    def _renewed(
        self, carried: np.ndarray, style: np.ndarray, guides: Sequence[Guide], options: dict[str, Any]
    ) -> np.ndarray:
        """`carried`, with the proposal in its worn-out parts."""
        assert self._placement is not None and self._strain is not None
        if not self._half_source:
            self._half_source = [_half(part) for part in (style, *(guide.source for guide in guides))]
        half_style, *sources = self._half_source
        halves = [
            Guide(source, _half(guide.target), guide.weight) for source, guide in zip(sources, guides, strict=True)
        ]
        at_half = {
            "schedule": PROPOSING,
            "fine_guidance": options["fine_guidance"][1:],
            "source_mask": options["source_mask"][::2, ::2],
        }
        past = carried[::2, ::2] / 2
        start = InitialField(past, len(PROPOSING.efforts) - 1)
        proposal = synthesize_with_field(half_style, halves, **options | at_half, initial=start)
        places = proposal.field.astype(np.float32)

        sigma = MISFIT_SIGMA * self._placement.unit / 2
        old, new = (smooth(_misfit(halves, field), sigma) for field in (past, places))
        worn = old > TOLERANCE[0] * new + TOLERANCE[1] * new.mean()
        strain = functools.reduce(cv2.max, cv2.split(np.abs(self._strain)))
        worn |= cv2.dilate(cv2.resize(strain, worn.shape[::-1]), np.ones((3, 3), np.uint8)) > MOST_STRAIN
        self._strain[cv2.resize(worn.view(np.uint8), strain.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0] = 0
        # As offsets from each pixel, a field can be enlarged with its patches whole.
        offsets = 2 * (places - pixel_grid(*places.shape[1::-1]))
        height, width = carried.shape[:2]
        worn, offsets = (
            cv2.resize(part, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)[:height, :width]
            for part in (worn.view(np.uint8), offsets)
        )
        return cv2.copyTo(offsets + pixel_grid(width, height), worn, carried.copy())


def _half(pixels: np.ndarray) -> np.ndarray:
    even = cv2.copyMakeBorder(pixels, 0, pixels.shape[0] % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(even, (even.shape[1] // 2, even.shape[0] // 2))


def _misfit(guides: Sequence[Guide], field: np.ndarray) -> np.ndarray:
    """For each pixel, the weighted squared difference between its guides and those where `field` points."""
    total = np.zeros(field.shape[:2], np.float32)
    for guide in guides:
        height, width = guide.source.shape[:2]
        x, y = (field[..., axis].clip(0, side - 1).astype(np.intp) for axis, side in enumerate((width, height)))
        found = guide.source.reshape(height * width, -1).take(y * width + x, 0)
        difference = found.astype(np.float32) - guide.target.reshape(found.shape)
        total += np.einsum("yxc,yxc->yx", difference, difference) * (guide.weight / found.shape[2])
    return total
