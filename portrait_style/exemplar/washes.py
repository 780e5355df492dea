"""Repaints smooth shading in a few flat tones, as a wash or a print has them."""

from collections.abc import Mapping

import cv2
import numpy as np

from portrait_style.exemplar.materials import SKIN, Materials
from portrait_style.filters import smooth
from portrait_style.parsing.regions import Region

STEP = 28.0  # From one tone to the next, in grey levels.
FLATNESS = 0.8
DEEPENING = 0.012  # Of saturation, for each grey level.
FAINT = 3.0  # In grey levels.
POOLING = 0.6  # How much pigment gathers at a wash's edge.
SHEEN = 0.6  # How much of it is left on matt skin.


def washed(
    colours: np.ndarray,
    materials: Materials,
    spared: np.ndarray,
    shares: Mapping[Region, float],
    looseness: float,
    matt: bool = False,
) -> np.ndarray:
    """`spared` is a float32 map that is 1 where the picture must stay as it is, and `shares` say what is washed.

    Washes that no brush will go over are `matt`, since a sheen in a tone of its own would be a pale disc.
    """
    amounts = (1 - 1.5 * spared).clip(0) * materials.spread_out(shares)
    x, y, width, height = cv2.boundingRect((amounts > 0).view(np.uint8))
    if not width:
        return colours
    window, unit = np.s_[y : y + height, x : x + width], materials.unit
    lightness, *chroma = cv2.split(colours[window])
    # Most of the lit skin is to be one tone, with no edge through it.
    tones = materials.picked(colours)[..., 0]
    anchor = float(np.percentile(tones[materials.masks[SKIN] > 0] if SKIN in materials.masks else tones, 68))
    fine, broad = (smooth(lightness.astype(np.float32), sigma * unit) for sigma in (0.007, 0.03))
    # Faint detail, such as a knit or pores, would break a wash into specks.
    soft = fine - (fine - broad).clip(-FAINT, FAINT)
    if matt:
        sheen = (soft - anchor).clip(0) * materials.spread_out({SKIN: 1})[window]
        step = STEP * looseness * min((anchor + 60) / 220, 1)  # Dark tones lie closer together.
        flat = _in_steps(soft - sheen, anchor, step, unit) + SHEEN * sheen
    else:
        flat = _in_steps(soft, anchor, STEP * looseness, unit)
    change = (flat - lightness) * amounts[window]
    # A deeper tone is more of the same pigment.
    deepening = change.clip(-20, 20) * np.float32(-DEEPENING)
    chroma = [cv2.add(one, (one - np.float32(128)) * deepening, dtype=cv2.CV_8U) for one in chroma]
    result = colours.copy()
    result[window] = cv2.merge([cv2.add(lightness, change, dtype=cv2.CV_8U), *chroma])
    return result


def _in_steps(lightness: np.ndarray, anchor: float, step: float, unit: float) -> np.ndarray:
    """float32, with only tones a whole number of steps from `anchor`."""
    steps = (lightness - anchor) / step
    rest = steps - np.rint(steps)
    slope = cv2.magnitude(*(cv2.Sobel(steps, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))
    smoothing = np.copysign((1 - (0.5 - np.abs(rest)) / (slope + 1e-4)).clip(0) / 2, rest)  # Over an edge's own pixel.
    change = (smoothing - rest) * (step * FLATNESS)
    return lightness + change + (change - smooth(change, 0.012 * unit)).clip(max=0) * POOLING
