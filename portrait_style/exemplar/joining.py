"""Lays synthesized strokes over the underpainting.

The strokes hold no broad colour of their own, so a patch cannot bring the wrong paint to a region.
"""

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import STROKE_GAIN, grain_of, signed
from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, GROUPS, HAIR, HAT, SKIN, blurred_within
from portrait_style.exemplar.source import Source
from portrait_style.exemplar.underpainting import Underpainting
from portrait_style.filters import look_up, sample, smooth, square, to_bytes
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.regions import Region

# How closely the painting is held to the photo: at the features in detail, and within each material broadly.
FEATURE_HOLDS = {Region.GLASSES: 0.6, Region.BROW: 0.35, Region.EYE: 0.7, Region.IRIS: 0.7, Region.NOSE: 0.25}
FEATURE_HOLDS |= {Region.UPPER_LIP: 0.55, Region.LOWER_LIP: 0.55, Region.MOUTH: 0.65}
BROAD_HOLDS = {SKIN: 0.45, BEARD: 0.5, HAIR: 0.3}
MOST_BOLDENING = 1.8
GRAIN = 1.15
# In stored grey levels. A bolder pattern that is repeated to fill a region reads as wallpaper.
BOLDEST = {BACKGROUND: 11.0, CLOTH: 13.0, HAT: 13.0, SKIN: 22.0}
RAGGEDNESS = {BACKGROUND: 0.016, SKIN: 0.004, HAIR: 0.009, CLOTH: 0.015, HAT: 0.008, BEARD: 0.006}  # In face sides.
BLOT = (13, 3.0)  # A mark on skin may be this many grey levels too dark, plus this many times the usual stroke.
GAIN_SCALE = 64  # Maps of gains are bytes, in which this is 1.


def _stroke_gains(under: Underpainting, strokes: np.ndarray, boldness: dict[Region, float]) -> np.ndarray:
    """A map that brings strokes up to the artwork's boldness, since a search prefers quiet ones."""
    materials, gains, hues = under.materials, {}, {}
    painted = materials.statistics(under.flat)
    for material, (_, spreads) in materials.statistics(strokes).items():
        spread = spreads[0] + 0.3
        # Marks on dark paint differ less than marks on light paint.
        lightening = (painted[material][0][0] + 40) / (under.palette.colours[material][0] + 40)
        gain = np.clip(boldness.get(material, 0) / spread, 1, MOST_BOLDENING) * np.clip(lightening, 0.7, 1.4) ** 0.5
        gains[material] = min(gain, BOLDEST.get(material, np.inf) / spread) / STROKE_GAIN
        hues[material] = min(gains[material], 1.3 / STROKE_GAIN) * np.clip(lightening, 0.35, 1) ** 0.6
    of_lightness, of_chroma = (to_bytes(materials.spread_out(part), GAIN_SCALE, 0) for part in (gains, hues))
    return cv2.merge([of_lightness, of_chroma, of_chroma])


def with_strokes(
    under: Underpainting, strokes: np.ndarray, source: Source, hold: float
) -> tuple[np.ndarray, np.ndarray]:
    """The painting in RGB, and the gains that its strokes are left with."""
    materials, unit = under.materials, under.materials.unit
    grain, present = grain_of(strokes, materials)
    extra = {
        one: np.clip(GRAIN * source.grain.get(one, 0) / (now + 0.2), 1, MOST_BOLDENING) - 1
        for one, now in present.items()
    }
    strokes = added(strokes, grain, cv2.merge([to_bytes(materials.spread_out(extra), GAIN_SCALE, 0)] * 3))
    gains = _stroke_gains(under, strokes, source.boldness)
    painting = added(_with_ragged_edges(under, strokes), signed(strokes), gains)

    painting = _without_blots(painting, under, strokes)

    table = np.array([FEATURE_HOLDS.get(region, 0) * hold * GAIN_SCALE for region in Region]).round().astype(np.uint8)
    held = smooth(cv2.dilate(look_up(materials.labels, table), square(0.015 * unit)), 0.012 * unit)
    x, y, width, height = cv2.boundingRect(held)
    if width:
        faces = np.s_[y : y + height, x : x + width]
        astray = cv2.subtract(under.full[faces], painting[faces], dtype=cv2.CV_32F)
        holds = cv2.merge([held[faces]] * 3)
        painting[faces] = added(painting[faces], smooth(astray, 0.005 * unit), holds)
        gains[faces] -= cv2.multiply(gains[faces], holds, scale=1 / GAIN_SCALE)

    full, painted = (shrink(picture, *materials.grid_size) for picture in (under.full, painting))
    astray = cv2.subtract(full, painted, dtype=cv2.CV_32F)
    holds = look_up(materials.grid_labels, materials.table(BROAD_HOLDS) * np.float32(hold))
    mending = smooth(astray, 0.035 / materials.cell) * holds[..., None] * np.array([1, 0.6, 0.6], np.float32)
    if SKIN in materials.masks:  # The artwork's play of colour stays, but must not add up to another skin.
        drift = blurred_within(astray - mending, materials.masks[SKIN], 0.25 / materials.cell)
        mending += drift * (GROUPS[materials.grid_labels] == SKIN)[..., None]
    painting = cv2.add(painting, cv2.resize(mending, painting.shape[1::-1]), dtype=cv2.CV_8U)
    return cv2.cvtColor(painting, cv2.COLOR_YCrCb2RGB), gains


def added(picture: np.ndarray, change: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """A uint8 picture plus a signed change under a gain for each of its values."""
    scaled = cv2.multiply(change, gains, scale=1 / GAIN_SCALE, dtype=cv2.CV_16S)
    return cv2.add(picture, scaled, dtype=cv2.CV_8U)


def _without_blots(painting: np.ndarray, under: Underpainting, strokes: np.ndarray) -> np.ndarray:
    """On skin, a mark that is far darker than the photo and than the usual stroke would read as a scar or a beard."""
    materials = under.materials
    if SKIN not in materials.masks:
        return painting
    marks = materials.picked(strokes)[..., 0].astype(np.float32)
    usual = np.median(np.abs(marks - smooth(marks, 1.0))[materials.masks[SKIN] > 0]) / STROKE_GAIN
    lightness, *chroma = cv2.split(painting)
    astray = cv2.subtract(cv2.extractChannel(under.full, 0), lightness, dtype=cv2.CV_32F)
    excess = (astray - np.float32(BLOT[0] + BLOT[1] * usual)).clip(0) * materials.spread_out({SKIN: 0.85})
    return cv2.merge([cv2.add(lightness, excess, dtype=cv2.CV_8U), *chroma])


def _with_ragged_edges(under: Underpainting, strokes: np.ndarray) -> np.ndarray:
    """A light stroke pushes the light side of an edge forward, and a dark one the dark side, so edges are brushed."""
    materials, size = under.materials, strokes.shape[1::-1]
    half, unit = [max(side // 2, 1) for side in size], materials.unit / 2
    marks, light = (cv2.resize(cv2.extractChannel(one, 0), half).astype(np.float32) for one in (strokes, under.flat))
    marks = smooth(marks, 0.004 * unit) - smooth(marks, 0.04 * unit)
    marks /= np.sqrt(smooth(marks * marks, 0.1 * unit) + 4)
    light = smooth(light, 0.02 * unit)
    dx, dy = (cv2.Sobel(light, -1, *order) for order in ((1, 0), (0, 1)))
    # A drawn line is not brushed.
    reaches = materials.table(RAGGEDNESS) * np.float32(materials.unit * (1 - 0.85 * under.palette.drawn))
    reach = cv2.resize(smooth(look_up(materials.grid_labels, reaches), 0.02 / materials.cell), half)
    push = marks.clip(-1.5, 1.5) * reach / (cv2.magnitude(dx, dy) + 2)
    moves = cv2.resize(cv2.merge([dx * push, dy * push]), size)
    return sample(under.flat, moves, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)
