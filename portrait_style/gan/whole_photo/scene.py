"""Everything around the faces: the photo as a cel, under lines and strands that are taken from an avatar."""

import cv2
import numpy as np

from portrait_style.engine import Painting
from portrait_style.filters import blend, flattened, smooth, to_bytes
from portrait_style.gan.alignment import CHEEK_ZONE
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import Frame, shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region
from portrait_style.patchsynth import Guide, synthesize
from portrait_style.settings import Settings

# Lightness is lifted by this power, and then drawn in steps of this many of its 255 levels.
LIFT, TONE_STEP = 0.8, 30
SKIN_SHADOW, HAIR_SHADOW = (0.86, 0.79, 0.79), (0.8, 0.78, 0.82)
# Parts of an avatar that must not turn up elsewhere, as top, bottom, left and right: the face and the hair's sheen.
FACE, SHEEN = (0.36, 0.86, 0.25, 0.75), (0.1, 0.25, 0, 1)


def draw_scene(photo: Portrait, frames: list[Frame], drawn: list[Painting], settings: Settings) -> np.ndarray:
    side = int(np.clip(frames[0].side, 200, 768))
    pixel = side / SIZE  # One of the generator's pixels.
    masks = _region_masks(photo, pixel)
    cel = _inked(_dyed(_in_tones(photo.rgb, pixel), masks, frames, drawn, pixel), masks, pixel)
    avatar, head = shrink(drawn[0][0], side, side), drawn[0][1].resized(side, side)

    def lines(rgb: np.ndarray) -> np.ndarray:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) + 30
        return np.log(grey / smooth(grey, 2 * pixel))

    usable = np.ones((side, side), np.uint8)
    for top, bottom, left, right in np.round(np.multiply((FACE, SHEEN), side)).astype(int):
        usable[top:bottom, left:right] = 0
    source_regions, regions = (to_bytes(np.dstack(part), 200, 0) for part in (_region_masks(head, pixel), masks))
    theirs, ours = lines(avatar), lines(cel)
    source_lines, target_lines = (to_bytes(smooth(part, 0.5 * pixel), 300) for part in (theirs, ours))
    carried = synthesize(
        to_bytes(theirs, 128),
        [Guide(source_regions, regions, 1.0), Guide(source_lines, target_lines, 1.5)],
        uniformity=400,
        seed=settings.seed,
        threads=settings.threads,
        vote="contrast",
        guidance=1 - 0.9 * masks[1],  # Hair takes the avatar's strands wherever they fall.
        source_mask=usable,
    )
    shading = np.exp((carried - np.float32(128)) / 128 * (0.6 + 0.5 * masks[1]) - 0.4 * ours)
    return ((cel + np.float32(30)) * shading[..., None] - 29.5).clip(0, 255).astype(np.uint8)


def _region_masks(portrait: Portrait, pixel: float) -> list[np.ndarray]:
    """Of skin, hair and cloth, with smooth outlines and narrow edges."""
    soft = (
        smooth((portrait.coarse == region).astype(np.float32), 1.5 * pixel)
        for region in (Region.SKIN, Region.HAIR, Region.CLOTH)
    )
    return [((mask - 0.5) * 3 + 0.5).clip(0, 1) for mask in soft]


def _in_tones(rgb: np.ndarray, pixel: float) -> np.ndarray:
    height, width = rgb.shape[:2]
    small = flattened(shrink(rgb, *(max(round(side / max(0.8 * pixel, 1)), 1) for side in (width, height))))
    small = cv2.medianBlur(small, 3)
    lightness, *chroma = cv2.split(
        cv2.resize(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb), (width, height), interpolation=cv2.INTER_CUBIC)
    )
    steps = 255 * (np.arange(256) / 255) ** LIFT / TONE_STEP
    tones = TONE_STEP * (np.floor(steps) + 0.5 + 0.5 * np.tanh(14 * (steps % 1 - 0.5)))
    lightness = cv2.LUT(lightness, (0.8 * tones + 0.2 * TONE_STEP * steps + 6).clip(0, 255).astype(np.uint8))
    return cv2.cvtColor(cv2.merge([lightness, *chroma]), cv2.COLOR_YCrCb2RGB)


def _dyed(
    cel: np.ndarray, masks: list[np.ndarray], frames: list[Frame], drawn: list[Painting], pixel: float
) -> np.ndarray:
    """With skin and hair in two tones of the nearest avatar's colours."""
    height, width = cel.shape[:2]
    light = cv2.cvtColor(cel, cv2.COLOR_RGB2GRAY) + np.float32(25)
    xs, ys = np.meshgrid(np.linspace(0, width, 64), np.linspace(0, height, 64))
    nearest = np.argmin([np.hypot(xs - frame.x, (ys - frame.y) / 3) / frame.side for frame in frames], 0)
    # The photo's own jaw lies lower than the avatar's, so its shadow would draw a second one.
    apart = np.min([np.hypot(xs - frame.x, ys - frame.y) / frame.side for frame in frames], 0)
    shaded = cv2.resize(((apart - 0.6) * 8).clip(0, 1).astype(np.float32), (width, height)), 1
    colours = np.array([_avatar_colours(*one) for one in drawn], np.float32)
    for index, shadow in enumerate((SKIN_SHADOW, HAIR_SHADOW)):
        mask = masks[index]
        near, around = (
            smooth(light * mask, sigma * pixel) / (smooth(mask, sigma * pixel) + 1e-4) for sigma in (1.2, 9)
        )
        depth = ((0.9 - near / (around + 1)) * 40).clip(0, 1) * shaded[index]
        lit, dark = (
            cv2.resize((colours[nearest, index] * tint).astype(np.uint8), (width, height)) for tint in (1, shadow)
        )
        cel = blend(cel, blend(lit, dark, depth), mask)
    return cel


def _inked(cel: np.ndarray, masks: list[np.ndarray], pixel: float) -> np.ndarray:
    """With outlines around the regions, and lines along the clear edges in cloth and, more faintly, behind."""
    grey = np.log(cv2.cvtColor(cel, cv2.COLOR_RGB2GRAY) + np.float32(40))
    edges = ((smooth(grey, 1.1 * pixel) - smooth(grey, 0.55 * pixel) - 0.028) * 22).clip(0, 1)
    outlines = np.max([4 * mask * (1 - mask) for mask in masks], 0)
    ink = np.maximum(0.6 * outlines**2, edges * (0.3 + 0.25 * masks[2]) * (1 - masks[0] - masks[1]).clip(0))
    return (cel * (1 - ink)[..., None]).astype(np.uint8)


def _avatar_colours(avatar: np.ndarray, head: Portrait) -> tuple[np.ndarray, np.ndarray]:
    """Of its skin and its hair."""
    small = shrink(avatar, SIZE, SIZE)
    hair = cv2.resize(head.probabilities[..., Region.HAIR], (SIZE, SIZE))
    return np.median(small[CHEEK_ZONE], (0, 1)), np.median(small[hair >= 0.9 * hair.max()], 0)
