"""Casts the sitter in metal: the underpainting is read as a relief, and lit so that it gleams as the artwork does."""

from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, BEARD, GROUPS, MATERIALS, SKIN, Materials
from portrait_style.exemplar.palette import GLEAM_RANKS, Palette
from portrait_style.filters import blend, look_up, smooth, to_bytes

# Sizes of detail, in face sides, and how high each stands for its lightness.
RELIEF = ((0.007, 0.022), (0.02, 0.06), (0.05, 0.12))
ROUNDING = 0.3  # In face sides: how far from its edge a form still curves.
# The directions that lamps are reflected from, with each one's sharpness and strength.
LAMPS = ((-0.3, -0.3, 16, 1.0), (0.55, -0.15, 14, 0.55), (-0.1, -0.4, 2.5, 0.45))
PATINA = 1.3  # The power of the photo's own light and dark that is left in the metal.
OWN_TONE = 0.35  # The same for how dark the sitter's skin, hair and clothes are.
MIDDLE = np.log(130)  # The tone that is neither lightened nor darkened by that.


def cast(colours: np.ndarray, materials: Materials, spared: np.ndarray, palette: Palette) -> np.ndarray:
    """`spared` is a float32 map that is 1 where the photo's own light and dark must stay."""
    if SKIN not in materials.masks:
        return colours
    light, broad = (
        np.log(cv2.extractChannel(one, 0) + np.float32(25))
        for one in (colours, materials.broad(colours, dict.fromkeys(MATERIALS, 0.2)))
    )
    detail = (light - broad).clip(-0.9, 0.5)
    shade = 0.5 * np.log(_reflected(_heights(detail, materials), materials.unit)) * (1 - spared) + PATINA * detail
    ranks = np.percentile(materials.picked(shade)[materials.masks[SKIN] > 0], GLEAM_RANKS)
    gleaming = np.interp(shade, ranks, palette.gleams).astype(np.float32)
    matt = np.float32(np.median(palette.gleams)) * np.exp(1.5 * detail)
    metal = to_bytes(blend(gleaming, matt, 0.2 + 0.7 * spared) * np.exp(OWN_TONE * (broad - np.float32(MIDDLE))), 1, 0)
    metal = cv2.merge([metal, *(look_up(metal, tint.round().astype(np.uint8)) for tint in palette.tint.T)])
    return blend(colours, metal, smooth((materials.labels != BACKGROUND).astype(np.float32), 0.004 * materials.unit))


def _heights(detail: np.ndarray, materials: Materials) -> np.ndarray:
    """In face sides. What is dark is deep."""
    heights = _rounded(materials, MATERIALS[1:]) + 0.4 * _rounded(materials, (SKIN, BEARD))
    for sigma, depth in RELIEF:
        heights += smooth(detail, max(sigma * materials.unit, 0.8)) * np.float32(depth)
    return heights


def _reflected(heights: np.ndarray, unit: float) -> np.ndarray:
    slopes = [cv2.Sobel(heights, -1, *order, scale=-unit / 8) for order in ((1, 0), (0, 1))]
    across, down = slopes / np.sqrt(cv2.magnitude(*slopes) ** 2 + 1)
    light = np.full_like(heights, 0.1)
    for x, y, sharpness, strength in LAMPS:
        light += strength * np.exp(-sharpness * (np.square(across - x) + np.square(down - y)))
    return light


def _rounded(materials: Materials, parts: Sequence[int]) -> np.ndarray:
    """In face sides: the height of those materials, puffed up like a cushion."""
    inside = np.isin(GROUPS[materials.grid_labels], parts).view(np.uint8)
    depth = (cv2.distanceTransform(inside, cv2.DIST_L2, 5) * np.float32(materials.cell / ROUNDING)).clip(max=1)
    height = smooth(np.sqrt(depth * (2 - depth)) * np.float32(0.6 * ROUNDING), 0.035 / materials.cell)
    return smooth(cv2.resize(height, materials.labels.shape[::-1]), materials.cell * materials.unit / 2)
