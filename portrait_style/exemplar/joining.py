"""Paints the underpainting over in the artwork's manner, and lays the synthesized strokes on that.

The strokes hold no broad colour of their own, so a patch cannot bring the wrong paint to a region.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np

from portrait_style.exemplar.accents import accented
from portrait_style.exemplar.brushwork import STROKE_GAIN
from portrait_style.exemplar.casting import cast
from portrait_style.exemplar.facets import Handling, faceted
from portrait_style.exemplar.head_source import Head
from portrait_style.exemplar.heads import head_areas, repaint
from portrait_style.exemplar.materials import (
    BACKGROUND,
    BEARD,
    CLOTH,
    GROUPS,
    HAIR,
    HAT,
    MATERIALS,
    SKIN,
    Materials,
    among,
)
from portrait_style.exemplar.presets import Recipe
from portrait_style.exemplar.source import Inset, Source
from portrait_style.exemplar.touches import Layer
from portrait_style.exemplar.underpainting import Underpainting
from portrait_style.exemplar.washes import washed
from portrait_style.filters import look_up, smooth, square, to_bytes
from portrait_style.parsing.regions import Region
from portrait_style.settings import Settings
from portrait_style.threads import Workers

# How far each feature is spared by strokes and touches.
FEATURE_HOLDS = {Region.GLASSES: 0.6, Region.BROW: 0.2, Region.EYE: 0.85, Region.IRIS: 0.85, Region.NOSE: 0.45}
FEATURE_HOLDS |= {Region.UPPER_LIP: 0.35, Region.LOWER_LIP: 0.35, Region.MOUTH: 0.75}
LIMB_HOLD, SCENE_HOLD = 0.35, 0.4
GRAIN_SIGMA = 0.03  # In face sides: broader marks colour the touches, and finer ones lie on top of them.
MOST_BOLDENING = 1.8
# In stored grey levels. A bolder pattern that is repeated to fill a region reads as wallpaper, and on skin as scars.
BOLDEST = {BACKGROUND: 13.0, CLOTH: 13.0, HAT: 13.0, SKIN: 8.5, HAIR: 17.0, BEARD: 8.0}
SCARCE_AREAS, SCARCE_SHARES = (0.2, 1.2), (0.45, 1)  # Of that, for an artwork with so many squared face sides of it.
GAUDIEST = {SKIN: 4.5, HAIR: 4.0, BEARD: 1.2}  # The same for chroma, which on a head soon reads as a stain.
SCARCE_GAUDIEST = (1.5, 16.0)  # And elsewhere: a scarce material has the hues of its neighbours, or of a lender.
STRAY, SKIN_STRAY = 4.0, 2.2  # No fine mark is more than this many times as strong as the usual one.
# How far a broad mark may change Y, Cr and Cb before it reads as a stain.
BROAD_LIMITS = {SKIN: (8, 5, 5), HAIR: (20, 5, 7), BEARD: (10, 4, 4), CLOTH: (20, 10, 10), HAT: (20, 10, 10)}
# In grey levels: touches stray by the first where the artwork's strokes are invisible, and at least by the second.
TOUCH_STRAYS = (15.0, 7.0)
UNTOUCHED = 0.55  # How far touches spare a head that is to be repainted.
GAIN_SCALE = 64  # Maps of gains are bytes, in which this is 1.


def with_strokes(
    under: Underpainting,
    strokes: np.ndarray,
    source: Source,
    head: Head | None,
    layers: Sequence[Layer],
    recipe: Recipe,
    settings: Settings,
) -> tuple[np.ndarray, np.ndarray, tuple[Inset, ...]]:
    """The painting in RGB, the gains that its strokes were laid on with, and the heads that `head` repainted."""
    materials, held = under.materials, _held(under, recipe.hold)
    spared, areas = held / np.float32(255), head_areas(under, head, recipe) if head else []
    untouched, resting = spared.copy(), np.zeros_like(spared)
    for area in areas:
        np.maximum(resting[area.window], area.amounts, out=resting[area.window])
        if not under.palette.is_washed:
            np.maximum(untouched[area.window], UNTOUCHED * area.amounts**3, out=untouched[area.window])
    tasks: list[Callable[[], Any]] = [partial(_painted_over, under, strokes, source, held, untouched, layers, recipe)]
    tasks += [partial(repaint, under, head, area, recipe, settings) for area in areas if head]
    with Workers(settings.threads) as workers:
        (painting, gains), *repaintings = workers.map(lambda task: task(), tasks)
    for repainting in repaintings:
        repainting.lay_on(painting, materials.unit)
    if under.palette.is_washed:  # Its contrast lies in its lines, and on skin would be blotches.
        resting = materials.spread_out({SKIN: 1})
    if source.contrasts is not None and under.faces:
        painting = accented(painting, materials, spared, resting, under.faces[0], source.contrasts, recipe.accenting)
    return cv2.cvtColor(painting, cv2.COLOR_YCrCb2RGB), gains, tuple(one.inset for one in repaintings)


def _painted_over(
    under: Underpainting,
    strokes: np.ndarray,
    source: Source,
    held: np.ndarray,
    untouched: np.ndarray,
    layers: Sequence[Layer],
    recipe: Recipe,
) -> tuple[np.ndarray, np.ndarray]:
    materials = under.materials
    gains = cv2.multiply(_stroke_gains(under, strokes, source, recipe), cv2.merge([255 - held] * 3), scale=1 / 255)
    broad = smooth(strokes, GRAIN_SIGMA * materials.unit)
    grain = _scaled(cv2.subtract(strokes, broad, dtype=cv2.CV_16S), gains)
    limits = {one: np.multiply(limit, (1, recipe.gaudiness, recipe.gaudiness)) for one, limit in BROAD_LIMITS.items()}
    broad = _within(_scaled(np.subtract(broad, 128, dtype=np.int16), gains), materials, limits)
    painting = under.inked(_handled(under, broad, untouched, source, layers, recipe))
    return cv2.add(painting, _without_strays(grain, materials), dtype=cv2.CV_8U), gains


def added(picture: np.ndarray, change: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """A uint8 picture plus a signed change under a gain for each of its values."""
    return cv2.add(picture, _scaled(change, gains), dtype=cv2.CV_8U)


def _scaled(change: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.multiply(change, gains, scale=1 / GAIN_SCALE, dtype=cv2.CV_16S)


def _held(under: Underpainting, hold: float) -> np.ndarray:
    """uint8: how far each place is spared. Skin away from the faces has fingers, which a loose brush would lose."""
    labels, unit = under.materials.labels, under.materials.unit
    limbs = among(labels, (SKIN,)) * np.uint8(LIMB_HOLD * 255)
    for frame in (face.frame for face in under.faces):
        cv2.circle(limbs, (round(frame.x), round(frame.y)), round(frame.side), 0, cv2.FILLED)
    holds = np.array([FEATURE_HOLDS.get(region, 0) * hold for region in Region]).clip(max=0.95)
    holds[BACKGROUND] = SCENE_HOLD * under.scene**2 * (not under.palette.is_washed)
    features = look_up(labels, (255 * holds).astype(np.uint8))
    return smooth(cv2.dilate(cv2.max(features, limbs), square(0.012 * unit)), 0.01 * unit)


def _handled(
    under: Underpainting, broad: np.ndarray, spared: np.ndarray, source: Source, layers: Sequence[Layer], recipe: Recipe
) -> np.ndarray:
    """A statue is cast, a painting is brushed, a drawing in one hue is hatched, and a drawing in colour is washed."""
    palette, materials, looseness = under.palette, under.materials, recipe.looseness
    if palette.is_cast:
        return cast(under.colours, materials, spared, palette)
    if palette.is_washed:
        shares = dict.fromkeys(MATERIALS, 1.0) | {BACKGROUND: max(under.scene, 0.5)}
        return cv2.add(washed(under.colours, materials, spared, shares, looseness, matt=True), broad, dtype=cv2.CV_8U)
    if palette.is_brushed:
        most, least = TOUCH_STRAYS
        strays = {one: max(most**2 - source.boldness.get(one, 0) ** 2 / 2, least**2) ** 0.5 for one in MATERIALS}
        strays[SKIN] *= 0.8
        handling = Handling(looseness, strays, 0.35 * palette.colourfulness)
        colours = washed(under.colours, materials, spared, {SKIN: 1}, looseness)
    else:
        handling, colours = Handling(looseness, paper=palette.paper), under.colours
    return faceted(cv2.add(colours, broad, dtype=cv2.CV_8U), materials, spared, layers, handling)


def _stroke_gains(under: Underpainting, strokes: np.ndarray, source: Source, recipe: Recipe) -> np.ndarray:
    """A map that brings strokes up to the artwork's boldness, since a search prefers quiet ones."""
    materials, palette, gains, hues = under.materials, under.palette, {}, {}
    painted = materials.statistics(under.colours)
    for material, (_, (spread, *of_hue)) in materials.statistics(strokes).items():
        lightening = palette.lightening(material, painted[material][0][0])
        gain = np.clip(source.boldness.get(material, 0) / (spread + 0.3), 1, MOST_BOLDENING)
        gain *= np.clip(lightening, 0.5, 1.4) ** 0.5
        scarcity = np.interp(palette.areas[material], SCARCE_AREAS, SCARCE_SHARES)
        boldest = BOLDEST[material] * (scarcity if material in (BACKGROUND, CLOTH, HAT) else 1)
        boldest *= 1 - 0.6 * palette.bareness * (material == BACKGROUND)
        gains[material] = min(gain, boldest / (spread + 0.3)) / STROKE_GAIN
        dulling = np.clip(lightening, 0.3, 1) ** (0.8 - 0.5 * palette.drawn)
        gaudiest = GAUDIEST.get(material, np.interp(palette.areas[material], SCARCE_AREAS, SCARCE_GAUDIEST))
        gaudiest = min(recipe.gaudiness * gaudiest / (np.hypot(*of_hue) + 0.1), 1.3)
        hues[material] = min(gains[material], gaudiest / STROKE_GAIN) * dulling
    of_lightness, of_chroma = (to_bytes(materials.spread_out(part), GAIN_SCALE, 0) for part in (gains, hues))
    return cv2.merge([of_lightness, of_chroma, of_chroma])


def _without_strays(grain: np.ndarray, materials: Materials) -> np.ndarray:
    """A mark that is far bolder than the rest would read as a scar, a hair or a button."""
    sizes = np.abs(materials.picked(grain))
    limits = {
        material: 1 + (SKIN_STRAY if material == SKIN else STRAY) * np.percentile(sizes[mask > 0], 60, 0)
        for material, mask in materials.masks.items()
    }
    return _within(grain, materials, limits)


def _within(
    marks: np.ndarray, materials: Materials, limits: Mapping[Region, Sequence[float] | np.ndarray]
) -> np.ndarray:
    """int16 marks, cut off at each material's limit for each channel."""
    table = np.array([limits.get(Region(group), (40, 40, 40)) for group in GROUPS], np.float32)
    # Bytes are resized several times as fast.
    most = cv2.resize(table.astype(np.uint8).take(materials.grid_labels, 0), marks.shape[1::-1]).astype(np.int16)
    return cv2.max(cv2.min(marks, most), -most)
