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
from portrait_style.patchsynth.jit import kernel

LENGTHS = {BACKGROUND: 2.6, SKIN: 2.3, HAIR: 4.5, CLOTH: 3.0, HAT: 3.0, BEARD: 2.5}  # In widths.
# How far the picture may differ from a touch that covers it, in grey levels.
TOLERANCES = {BACKGROUND: 56, SKIN: 52, HAIR: 44, CLOTH: 50, HAT: 50, BEARD: 40}
# By layer: a multiplier of that, so that fine touches draw the edges, and the materials that it covers all over.
DARING = (1.0, 1.1, 1.5, 2.0)
COVERED = ((BACKGROUND, CLOTH, HAT), (SKIN, CLOTH, HAT, HAIR), (HAIR, BEARD), ())
MISTAKE = 0.4  # Of the tolerance: a smaller error is left standing.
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
            streak *= np.where(GROUPS[labels] == SKIN, 0.7, 1).astype(np.float32)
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
        _lay(canvas, wanted, tolerance, touches.astype(np.float32), _BRISTLES, np.float32(daring), np.float32(comb))
    return cv2.transform(canvas, np.array([[1.0, 0, 0, 1, -128], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0]]))


def _directions(colours: np.ndarray, materials: Materials, handling: Handling) -> np.ndarray:
    """On the grid, in radians: along the forms, and aslant where there are none."""
    light = materials.picked(smooth(cv2.extractChannel(colours, 0), 2))
    tensor = structure_tensor(light, 0.03 / materials.cell) + 0.6 * structure_tensor(light, 0.12 / materials.cell)
    hairy = np.isin(materials.grid_labels, (HAIR, BEARD))
    slant = SLANT if handling.paper is None else np.where(hairy, SLANT, HATCHING_SLANT)
    return ((np.arctan2(tensor[..., 1] + slant, tensor[..., 0]) + np.pi) / 2).astype(np.float32)


def _bristles() -> np.ndarray:
    """Noise across a brush, with a spread of 1."""
    noise = np.random.default_rng(0).standard_normal((1, 1024), np.float32)
    band = (smooth(noise, 0.8) - 0.7 * smooth(noise, 2.5))[0]
    return band / band.std()


_BRISTLES = _bristles()


@kernel
def _lay(
    canvas: np.ndarray,
    wanted: np.ndarray,
    tolerance: np.ndarray,
    touches: np.ndarray,
    bristles: np.ndarray,
    daring: np.float32,
    comb: np.float32,
) -> None:
    """`comb` is in bristles to a pixel. Each touch is tapered, a little bent, and frayed at its ends."""
    height, width = tolerance.shape
    f = np.float32
    for index in range(len(touches)):
        x0, y0, cos, sin, long, half, bend, shade, warmth, streak, need = touches[index]
        row, column = int(y0), int(x0)
        light, red, blue = f(wanted[row, column, 0]), f(wanted[row, column, 1]), f(wanted[row, column, 2])
        now = canvas[row, column]
        error = abs(light - f(now[0])) + f(0.5) * (abs(red - f(now[1])) + abs(blue - f(now[2])))
        # It fades in, or in a video it would blink as the error wavers.
        opacity = min((error - need) * f(0.25) + f(1), f(1))
        if opacity <= 0:
            continue
        tall, broad = int(long * abs(sin) + half * abs(cos)) + 1, f(1.2) * half + f(0.5)
        per_cos, per_sin = f(1) / (cos + f(1e-6)), f(1) / (sin + f(1e-6))
        per_long, first = f(1) / long, f(512) + f(400) * bend
        for y in range(max(row - tall, 0), min(row + tall + 1, height)):
            down = f(y) - y0
            lengthwise, crosswise = x0 - down * sin * per_cos, x0 + down * cos * per_sin
            left = max(lengthwise - long * abs(per_cos), crosswise - broad * abs(per_sin), f(0))
            right = min(lengthwise + long * abs(per_cos), crosswise + broad * abs(per_sin), f(width - 1))
            for x in range(int(min(left, f(width))), int(max(right, f(-1))) + 1):
                along = ((f(x) - x0) * cos + down * sin) * per_long
                across = down * cos - (f(x) - x0) * sin + f(0.6) * bend * half * along * along
                cover = half * (f(1) - f(0.45) * along * along) - abs(across) + f(0.5)
                if cover <= 0:
                    continue
                at = abs(first + across * comb)
                whole = int(at)
                before, after = bristles[np.uint64(whole & 1023)], bristles[np.uint64(whole + 1 & 1023)]
                bristle = before + (after - before) * (at - f(whole))
                here = np.uint64(y), np.uint64(x)
                true, pixel = wanted[here], canvas[here]
                off = abs(light - f(true[0])) + abs(red - f(true[1])) + abs(blue - f(true[2]))
                room = f(tolerance[here]) * daring * (f(1) + f(0.15) * bristle) - off
                end = (f(0.85) + f(0.08) * bristle - abs(along)) * f(12)
                share = min(cover, room * f(0.2), end, opacity)
                if share > 0:
                    paint = light, red + warmth, blue - f(0.7) * warmth, f(128) + shade + streak * bristle
                    for channel in range(4):
                        mixed = f(pixel[channel]) + (paint[channel] - f(pixel[channel])) * share + f(0.5)
                        pixel[channel] = min(max(np.int32(mixed), 0), 255)
