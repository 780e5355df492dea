"""Paints each face once more from the artwork's own, so that its skin, brows, lips and edges are in the artist's hand.

Other strokes lie on top of the photo's detail. These take its place, so here the guides follow the photo closely.
Only fine marks are exchanged, which leaves the sitter's colours and modelling.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import STROKE_GAIN
from portrait_style.exemplar.head_source import SIDE, Head, boldness_of, fine_marks, head_guides
from portrait_style.exemplar.materials import BACKGROUND, CLOTH, GROUPS, SKIN, Materials, among
from portrait_style.exemplar.presets import Recipe
from portrait_style.exemplar.source import Inset
from portrait_style.exemplar.underpainting import Underpainting
from portrait_style.filters import look_up, smooth, square
from portrait_style.motion import ramp
from portrait_style.parsing.geometry import Frame
from portrait_style.parsing.regions import Region
from portrait_style.patchsynth import Effort, Guide, Schedule, synthesize_with_field
from portrait_style.settings import Settings

WEIGHTS = {"detail": 3.0, "tone": 0.7, "parts": 1.5, "place": 0.6}
STYLE_WEIGHT, UNIFORMITY, EMPHASIS = 8.0, 9000.0, 1.3
EFFORTS = (
    Effort(1, 1, 4, 0.6, stride=2),
    Effort(2, 1, 8, 1, 0.5, stride=2),
    Effort(3, 1, 32, 1, 0.5),
    Effort(4, 1, None, 2, 0.5),
)
LARGE_FACE = 190  # In pixels. Above this the finest level is too fine to need a search.

# How far each region is repainted. No artwork can be trusted to have the sitter's gaze, teeth or glasses,
# and hair would lose its direction and its curl.
SHARES = {SKIN: 1.0, Region.BROW: 0.65, Region.NOSE: 0.55, Region.UPPER_LIP: 0.8}
SHARES |= {Region.LOWER_LIP: 0.8, Region.EYE: 0.2, Region.IRIS: 0.2, Region.MOUTH: 0.1, Region.GLASSES: 0.1}
OUTLINE_SHARE, WASH_SHARE = 0.6, 0.4
WHOLE = 0.78  # In face sides: beyond this radius it fades out.
SMALL_FACES = (55, 100)  # In pixels: a patch would be larger than an eye.
# The strokes on an artwork's skin, in grey levels, and how much it repaints. A blended one would leave a soft photo,
# and a very rough one a rash.
STROKES, STROKE_SHARES = (1.8, 5.8, 7.5, 11), (0.35, 1, 1, 0.5)

MOST_BOLDENING, BOLDEST_STROKES = 1.8, 6.5
# A mark may be so many times the artwork's grain, up to a limit for each channel, beyond so many times the photo's.
STRAY, BOLDEST_GRAIN, ACCENT = 2.6, (24, 6, 6), 1.6
# In grey levels: a place is left as it was where so much had to be cut off, or so much of an edge found no match.
STRAY_EXCESS, LOST_EDGES = (1.5, 6.0), (11.0, 28.0)


@dataclass(frozen=True, eq=False)
class HeadArea:
    window: tuple[slice, slice]
    face: Frame  # Within the window.
    amounts: np.ndarray  # float32 in 0–1: how far each place is to be repainted.


@dataclass(frozen=True, eq=False)
class Repainting:
    inset: Inset
    marks: np.ndarray  # float32, as bold as the artwork's.

    def lay_on(self, painting: np.ndarray, unit: float) -> None:
        """In place."""
        part, amounts = painting[self.inset.window], self.inset.amounts
        # An even mix of two unlike textures would be fainter than either.
        more, less = (cv2.merge([share * amounts] * 3) for share in (1.5 - 0.5 * amounts, 0.7 + 0.3 * amounts))
        part[:] = cv2.add(part, self.marks * more - fine_marks(part, unit) * less, dtype=cv2.CV_8U)


def head_areas(under: Underpainting, head: Head, recipe: Recipe) -> list[HeadArea]:
    areas, strokes = [], head.strokes
    if not under.palette.is_brushed:  # Hatching is as fine as a canvas.
        strokes = min(head.grain[0], STROKES[1])
    for face in (face.frame for face in under.faces):
        share = min(recipe.repainting * np.interp(strokes, STROKES, STROKE_SHARES), 1)
        share *= np.interp(face.side, SMALL_FACES, (0, 1))
        (x0, x1), (y0, y1) = np.add.outer((face.x, face.y), np.array([-SIDE, SIDE]) * face.side / 2).clip(0).astype(int)
        window = np.s_[y0:y1, x0:x1]
        labels = under.materials.labels[window]
        if share and min(labels.shape) > SMALL_FACES[0] / 2 and (labels == SKIN).any():
            within = Frame(face.x - x0, face.y - y0, face.side)
            ys, xs = (np.arange(side, dtype=np.float32) for side in labels.shape)
            distance = np.sqrt(np.square(xs - np.float32(within.x)) + np.square(ys - np.float32(within.y))[:, None])
            fade = 1 - ramp(distance / np.float32(face.side), WHOLE, SIDE / 2)
            areas.append(HeadArea(window, within, _amounts(under, window) * fade * np.float32(share)))
    return areas


def repaint(under: Underpainting, head: Head, area: HeadArea, recipe: Recipe, settings: Settings) -> Repainting:
    source, unit = head.source, under.materials.unit
    materials = Materials(under.materials.labels[area.window], unit)
    lightness = cv2.extractChannel(under.inked(under.colours, area.window), 0)
    guides = head_guides(lightness, materials, area.face, EMPHASIS)
    synthesis = synthesize_with_field(
        source.paint,
        [Guide(source.guides[name], guides[name], weight) for name, weight in WEIGHTS.items()],
        style_weight=STYLE_WEIGHT,
        uniformity=UNIFORMITY,
        seed=settings.seed,
        threads=settings.threads,
        vote="contrast",
        fine_guidance=recipe.fine_guidance,
        schedule=Schedule((Effort(0, 0), *EFFORTS[1:]), 5) if unit > LARGE_FACE else Schedule(EFFORTS, 4),
        source_mask=source.usable,
        memo=source.memo,
    )
    marks, wanted = fine_marks(synthesis.picture, unit), fine_marks(smooth(lightness, 0.005 * unit), unit)
    bolder = (head.boldness * STROKE_GAIN / (boldness_of(marks, materials) + 0.05)).clip(1, MOST_BOLDENING)
    own = cv2.mean(lightness, among(materials.labels, (SKIN,)))[0]
    lightening = np.clip(under.palette.lightening(SKIN, own), 0.4, 1) ** np.array([0.3, 0.8, 0.8])
    gains = np.full((len(Region), 3), 1 / STROKE_GAIN, np.float32)
    gains[GROUPS == SKIN] *= bolder * lightening
    gains[SKIN] *= min(BOLDEST_STROKES / (head.strokes + 0.1), 1)
    gains[:, 1:] = np.minimum(gains[:, 1:], 1.2 * recipe.gaudiness)
    marks *= cv2.resize(smooth(gains[materials.grid_labels], 0.8), lightness.shape[::-1])
    marks, strays = _without_strays(marks, wanted, materials, head, recipe)
    amounts = area.amounts * (1 - np.maximum(strays, _lost(wanted, marks, unit)))
    return Repainting(Inset(area.window, amounts, synthesis, source), marks)


def _amounts(under: Underpainting, window: tuple[slice, slice]) -> np.ndarray:
    palette, labels, unit = under.palette, under.materials.labels[window], under.materials.unit
    shares = np.array([SHARES.get(region, 0) for region in Region], np.float32)
    if palette.is_washed:
        shares[SKIN] *= WASH_SHARE
    elif not palette.is_brushed:  # A fair face has no hatching to give a dark one.
        own = cv2.mean(under.colours[window], among(labels, (SKIN,)))[0]
        shares[SKIN] *= np.interp(palette.lightening(SKIN, own), (0.67, 0.92), (0.45, 1))
    amounts = look_up(labels, shares)
    nose = cv2.dilate(among(labels, (Region.NOSE,)), square(0.04 * unit)) > 0  # Its wings lie outside its label.
    np.minimum(amounts, shares[Region.NOSE], out=amounts, where=nose)
    if palette.is_brushed:  # A painted outline has two sides. A drawn one is the photo's line.
        beside = cv2.dilate(amounts, square(0.04 * unit)) * np.float32(OUTLINE_SHARE)
        cv2.copyTo(beside, among(labels, (BACKGROUND, CLOTH)), amounts)
    return smooth(cv2.erode(amounts, square(0.01 * unit)), 0.01 * unit)


def _without_strays(
    marks: np.ndarray, wanted: np.ndarray, materials: Materials, head: Head, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray]:
    """What is bolder than both the artwork's grain and the photo's own detail there would read as a scar.

    The second result, in 0–1, is where much was cut off.
    """
    unit, (light, red, blue) = materials.unit, cv2.split(marks)
    grain = np.minimum(1 + STRAY * head.grain, BOLDEST_GRAIN).astype(np.float32)
    low, high = (extreme(wanted, square(0.008 * unit)) for extreme in (cv2.erode, cv2.dilate))
    kept = cv2.min(cv2.max(light, ACCENT * low.clip(max=0) - grain[0]), ACCENT * high.clip(0) + grain[0])
    tint = (grain[1:].max() + 0.15 * (high - low)) * np.float32(recipe.gaudiness)
    trimmed = cv2.merge([kept, *(cv2.min(cv2.max(one, -tint), tint) for one in (red, blue))])
    return trimmed, ramp(smooth(np.abs(light - kept), 0.015 * unit), *STRAY_EXCESS)


def _lost(wanted: np.ndarray, marks: np.ndarray, unit: float) -> np.ndarray:
    """In 0–1: where the photo has a firm edge that the marks lack, such as a finger's, a rim's or an outline."""
    missing = smooth(wanted * (wanted - marks[..., 0]), 0.015 * unit)
    return ramp(np.sqrt(missing.clip(0)), *LOST_EDGES)
