"""Brush marks for an artwork that shows too few. A smoothly blended painting would give back a mere photo."""

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import signed
from portrait_style.exemplar.guides import structure_tensor
from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, HAIR, HAT, SKIN, Materials
from portrait_style.exemplar.palette import Palette
from portrait_style.filters import smooth

LENGTH, WIDTH = 0.14, 0.028  # In face sides.
# The least strength of marks of that width, in stored grey levels.
LEAST_TEXTURES = {BACKGROUND: 3.2, SKIN: 3.8, HAIR: 5.5, CLOTH: 5.5, HAT: 5.0, BEARD: 4.5}
SHADES, SHADE_SPREAD = 48, 32


def with_dabs(strokes: np.ndarray, colours: np.ndarray, materials: Materials, palette: Palette) -> np.ndarray:
    """`strokes` made up to the least texture, with dabs that follow the artwork's forms."""
    marks = smooth(cv2.extractChannel(strokes, 0).astype(np.float32), 0.004 * materials.unit)
    sizes = np.abs(materials.picked(marks - smooth(marks, WIDTH * materials.unit)))
    # By the median, since the edges of a nose or a fold are no texture.
    textures = {material: 1.5 * np.median(sizes[mask > 0]) for material, mask in materials.masks.items()}
    lacking = {
        material: (1 - palette.drawn) * max(LEAST_TEXTURES[material] ** 2 - texture**2, 0) ** 0.5
        for material, texture in textures.items()
    }
    if max(lacking.values(), default=0) < 0.5:
        return strokes
    dabs = signed(_dabs(colours, materials, palette.colourfulness))
    gains = cv2.cvtColor(materials.spread_out(lacking) / (0.6 * SHADE_SPREAD), cv2.COLOR_GRAY2RGB)
    return cv2.add(strokes, dabs * gains, dtype=cv2.CV_8U)


def _dabs(colours: np.ndarray, materials: Materials, colourfulness: float) -> np.ndarray:
    """About mid-grey."""
    size, random = np.array(colours.shape[1::-1]), np.random.default_rng(0)
    length, width = max(LENGTH * materials.unit, 8), max(WIDTH * materials.unit, 2)
    places = random.random((round(2 * size.prod() / (length * width)) + SHADES, 2))
    tensor = structure_tensor(materials.picked(smooth(colours[..., 0], 2)), 0.08 / materials.cell)
    columns, rows = (places * materials.grid_size).astype(int).T
    cos, sin, _ = tensor[rows, columns].T
    angles = (np.arctan2(sin, cos) + np.pi) / 2 + random.normal(0, 0.2, len(places))
    steps = np.column_stack([np.cos(angles), np.sin(angles)]) * length * random.uniform(0.2, 0.7, (len(places), 1))
    ends = np.stack([places * size - steps, places * size + steps], 1).astype(np.int32)
    dabs = np.full_like(colours, 128)
    for batch in np.array_split(ends, SHADES):
        colour = 128 + random.normal(0, SHADE_SPREAD, 3) * (1, colourfulness / 4, colourfulness / 4)
        cv2.polylines(dabs, list(batch), False, colour.tolist(), max(round(width * random.uniform(0.6, 1.5)), 1))
    return smooth(dabs, 0.7)
