"""Takes an artwork's strokes apart from the colours under them, and gathers enough of them for every material."""

import dataclasses
import math

import cv2
import numpy as np

from portrait_style.exemplar.guides import REGION_CODES
from portrait_style.exemplar.materials import (
    BACKGROUND,
    BEARD,
    CLOTH,
    DONORS,
    FEATURES,
    GROUPS,
    HAIR,
    HAT,
    SKIN,
    Materials,
    among,
)
from portrait_style.exemplar.source import Source
from portrait_style.filters import disc, look_up, smooth, square
from portrait_style.parsing.geometry import Frame, mirrored
from portrait_style.parsing.regions import Region

# Strokes are stored about mid-grey at this gain, so that black ink on white paper fits a byte.
STROKE_GAIN = 0.7
# The largest marks that count as strokes, in face sides. Anything broader is left to the underpainting.
REACHES = {BACKGROUND: 0.16, SKIN: 0.1, HAIR: 0.09, CLOTH: 0.07, HAT: 0.06, BEARD: 0.05}
BORDER = 0.03  # In face sides: this near another material, the artwork's labels cannot be trusted.
BUSIEST = 1.6  # A passage with more than this many times its material's usual contrast shows a thing, not strokes.
BUSIEST_SKIN = 1.15  # Or the artwork's wrinkles would be the sitter's.
NEAR_FEATURES = 0.06  # In face sides.
LEAST_AREA = 0.05  # In squared face sides: a material with less borrows its strokes.
# Of each material's swatch: its side in face sides, and its turns in degrees. A negative turn mirrors it.
SWATCHES = {
    BACKGROUND: (1.1, (180, 15, 165, -5)),
    SKIN: (0.5, (180, 10)),
    HAIR: (0.6, (30, 60, 90, 120, 150, -180)),
    CLOTH: (0.7, (45, 90, 135, 180)),
    HAT: (0.5, (0, 60, 120)),
    BEARD: (0.35, (0, 45, 90, 135)),
}


def strokes_of(colours: np.ndarray, materials: Materials) -> np.ndarray:
    """A scarce material keeps only its smaller marks, since larger ones would be seen to repeat."""
    reaches = {one: reach * (0.45 + 0.55 * min(materials.area(one) ** 0.5, 1)) for one, reach in REACHES.items()}
    under = materials.broad(colours, reaches | {SKIN: REACHES[SKIN]})
    return cv2.addWeighted(colours, STROKE_GAIN, under, -STROKE_GAIN, 128, dtype=cv2.CV_8U)


def interior(labels: np.ndarray, unit: float) -> np.ndarray:
    """uint8, 1 away from the borders between materials, and from glasses, which are no part of a style."""
    groups = np.where(labels == Region.GLASSES, labels, look_up(labels, GROUPS))
    return (
        (cv2.morphologyEx(groups, cv2.MORPH_GRADIENT, square(BORDER * unit)) == 0) & (labels != Region.GLASSES)
    ).view(np.uint8)


def calm(strokes: np.ndarray, materials: Materials) -> np.ndarray:
    """uint8, 0 on features, collars, fingers, stamps and whatever else stands out from its material."""
    marks = materials.picked(smooth(strokes, 0.012 * materials.unit)).astype(np.float32) - 128
    energy = cv2.transform(marks * marks, np.array([[1.0, 2, 2]]))
    weighted = np.dstack([energy, np.ones_like(energy)])
    kept: np.ndarray = np.zeros(energy.shape, np.uint8)
    features = cv2.dilate(among(materials.grid_labels, FEATURES), disc(NEAR_FEATURES / materials.cell))
    for material, whole in materials.masks.items():
        plain = whole & (features == 0)
        mask = plain if plain.any() else whole
        sums = smooth(cv2.copyTo(weighted, mask), 0.045 / materials.cell)
        contrast = np.sqrt(sums[..., 0] / (sums[..., 1] + 1e-6))
        busiest = BUSIEST_SKIN if material == SKIN else BUSIEST
        kept |= mask & (contrast <= busiest * np.median(contrast[mask > 0]) + 0.5)
    return cv2.resize(kept, materials.labels.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def swatches(copy: Source, unit: float, wanted: tuple[Region, ...]) -> list[Source]:
    """For each material, its fullest square at several turns, so that strokes can run any way and repeat less."""
    materials = Materials(copy.labels, unit, copy.usable)
    plain = materials.masks
    areas = {material: cv2.countNonZero(mask) * materials.cell**2 for material, mask in plain.items()}
    enough = min(LEAST_AREA, max(areas.values(), default=0))
    cuts = []
    for material in wanted if enough else ():
        donor = next(one for one in (material, *DONORS[material]) if areas.get(one, 0) >= enough)
        extent, turns = SWATCHES[material]
        cells = max(round(extent / materials.cell), 1)
        fullness = cv2.blur(plain[donor].astype(np.float32), (cells, cells), borderType=cv2.BORDER_CONSTANT)
        x, y = (np.array(cv2.minMaxLoc(fullness)[3]) + 0.5) * materials.cell * materials.unit
        allowed = cv2.resize(plain[donor], copy.usable.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) & copy.usable
        lender, side = dataclasses.replace(copy, usable=allowed), max(round(extent * unit), 8) | 1
        for turn in turns:
            matrix = Frame(round(x), round(y), side, math.radians(turn)).to_picture(side)
            cuts.append(_relabelled(lender.cut(mirrored(matrix, side) if turn < 0 else matrix, (side, side)), material))
    return sorted(cuts, key=lambda cut: -cut.pieces[0].size[0])


def _relabelled(swatch: Source, material: Region) -> Source:
    swatch.labels[:] = material
    if "semantic" in swatch.guides:
        swatch.guides["semantic"][:] = REGION_CODES[material]
    if "alignment" in swatch.guides and material != SKIN:
        swatch.guides["alignment"][:] = 128
    return swatch
