"""Repaints smooth shading in flat touches. Gradation, more than anything, makes a picture read as a photo.

A touch takes the colour at its middle, follows the form, and stops where the picture differs too much from it. A finer
layer touches only what the broader ones got wrong.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from portrait_style.exemplar.guides import structure_tensor
from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, GROUPS, HAIR, HAT, SKIN, Materials
from portrait_style.exemplar.touches import Layer
from portrait_style.filters import smooth, to_bytes
from portrait_style.parsing.regions import Region
from portrait_style.patchsynth.brush import lay_touches

LENGTHS = {BACKGROUND: 2.6, SKIN: 2.3, HAIR: 4.5, CLOTH: 3.0, HAT: 3.0, BEARD: 2.5}  # In widths.
# How far the picture may differ from a touch that covers it, in grey levels.
TOLERANCES = {BACKGROUND: 56, SKIN: 52, HAIR: 44, CLOTH: 50, HAT: 50, BEARD: 40}
# By layer: a multiplier of that, so that fine touches draw the edges, and the materials that it covers all over.
DARING = (1.0, 1.1, 1.5, 2.0)
COVERED = ((BACKGROUND, CLOTH, HAT), (SKIN, CLOTH, HAT, HAIR), (HAIR, BEARD), ())
MISTAKE = 0.4  # Of the tolerance: a smaller error is left standing.
HATCHING = {BACKGROUND: 0.45, SKIN: 0.7, HAIR: 1.0, CLOTH: 1.0, HAT: 1.0, BEARD: 1.0}  # How boldly each is hatched.
BROADEST_ON_SKIN = 0.2  # In face sides.
# As squared gradients of log lightness: a form that is less clear is brushed, or hatched, aslant.
SLANT, HATCHING_SLANT = 2e-5, 3e-3


@dataclass(frozen=True)
class Handling:
    looseness: float  # A multiplier of tolerances and strays.
    strays: Mapping[Region, float] = field(default_factory=dict)  # Of a touch's lightness, in grey levels.
    warmth: float = 0  # How far its chroma strays, as a share of that.
    paper: float | None = None  # For hatching: the lightness that shows between the lines.


def faceted(
    colours: np.ndarray, materials: Materials, spared: np.ndarray, layers: Sequence[Layer], handling: Handling
) -> np.ndarray:
    """`spared` is a float32 map that is 1 where the picture must stay as it is."""
    wanted = smooth(colours, 0.004 * materials.unit)
    # A face that is small beside the touches takes them more timidly.
    timidity = min(BROADEST_ON_SKIN * materials.unit / layers[1].width, 1)
    tolerances = TOLERANCES | {one: TOLERANCES[one] * timidity for one in (SKIN, BEARD)}
    tolerance = to_bytes(materials.spread_out(tolerances) * (1 - spared), handling.looseness, 0)
    angles = _directions(wanted, materials, handling)
    # The fourth channel holds how far the touches stray, which a finer layer must not take for a mistake.
    canvas = cv2.merge([*cv2.split(colours), np.full_like(tolerance, 128)])
    limits, grid = np.array(colours.shape[1::-1]) - 1, np.array(materials.grid_size) / colours.shape[1::-1]
    for layer, daring, covered in zip(layers, DARING, COVERED, strict=True):
        places = layer.places.clip(0, limits.astype(np.float32))
        (x, y), (column, row) = places.astype(int).T, (places * grid).astype(int).T
        labels, (turn, breadth, reach, shade, warmth, bend) = materials.labels[y, x], layer.quirks.T
        layer.turn_towards(angles[row, column])
        light, angle = wanted[y, x, 0].astype(np.float32), layer.angles + 0.22 * turn
        stray = materials.table(handling.strays)[labels] * (1 - spared[y, x]) * (0.6 + light / 400) * handling.looseness
        streak = 0.25 * stray
        if handling.paper is not None:
            streak = np.minimum(0.42 * (handling.paper - light).clip(0), 0.2 * light + 6) * (1 - spared[y, x])
            streak *= materials.table(HATCHING)[labels]
        needs = np.where(np.isin(GROUPS, covered), 0, MISTAKE).astype(np.float32)
        if layer.width > BROADEST_ON_SKIN * materials.unit:
            needs[np.isin(GROUPS, (SKIN, BEARD))] = 1e3
        touches = np.column_stack(
            [
                places,
                np.cos(angle),
                np.sin(angle),
                layer.width / 2 * materials.table(LENGTHS)[labels] * (1 + 0.35 * reach),
                layer.width / 2 * (1 + 0.3 * breadth),
                bend,
                shade * stray,
                warmth * stray * handling.warmth,
                streak,
                needs[labels] * (tolerance[y, x] + np.float32(4)),
            ]
        )
        comb = min(14 / layer.width, 1) if handling.paper is None else min(330 / materials.unit, 1.6)
        lay_touches(canvas, wanted, tolerance, touches, daring, comb)
    lightness, *chroma, strayed = cv2.split(canvas)
    return cv2.merge([cv2.addWeighted(lightness, 1, strayed, 1, -128), *chroma])


def _directions(colours: np.ndarray, materials: Materials, handling: Handling) -> np.ndarray:
    """On the grid, in radians: along the forms, and aslant where there are none."""
    light = materials.picked(smooth(cv2.extractChannel(colours, 0), 2))
    tensor = structure_tensor(light, 0.03 / materials.cell) + 0.6 * structure_tensor(light, 0.12 / materials.cell)
    hairy = np.isin(materials.grid_labels, (HAIR, BEARD))
    slant = SLANT if handling.paper is None else np.where(hairy, SLANT, HATCHING_SLANT)
    return ((np.arctan2(tensor[..., 1] + slant, tensor[..., 0]) + np.pi) / 2).astype(np.float32)
