"""Where hair grows. Drawn hair is fuller than life and wraps the skull: without its thin sides, it reads as a wig."""

import cv2
import numpy as np

from portrait_style.filters import blend, disc, smooth
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import Sheet, oval, step
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.regions import Region

HAIR_ODDS = 0.1
SHORT, SHAVED = 0.35, 0.66  # Of the trait `cropped`.
# In eye distances.
THICK, VOLUME = 0.13, 0.08  # Hair with this much on either side of its middle gains that much.
LEAST_DEPTH = 0.15  # Of hair that lies along the skin.
EAR_TOP = 0.2  # Above the jaw's ends.
SHAVED_DEPTH = 0.3
LEAST_CROWN = 0.08  # An area. With less hair over the brow, the head is bald or covered.


def without_stray_hats(regions: np.ndarray, sitting: Sitting, sheet: Sheet) -> np.ndarray:
    """In place. A hat sits on a crown, so a piece beside one is hair, if the parser gives that any real odds."""
    hat = regions == Region.HAT
    if not hat.any():
        return regions
    crowns, heads = (
        sheet.union([head.to_pixels(oval((head.middle, y), *radii)) for head in sitting.heads])
        for y, *radii in ((-1.2, 0.7, 1.6), (-0.5, 2.6, 2))
    )
    parts = cv2.connectedComponents(hat.view(np.uint8))[1][hat]
    crowned, near, odds = (
        np.bincount(parts, values[hat])[parts] / np.bincount(parts)[parts]
        for values in (crowns, heads, sitting.shares[Region.HAIR])
    )
    regions[hat] = np.where((crowned == 0) & (near > 0.9) & (odds > HAIR_ODDS), Region.HAIR, Region.HAT)
    return regions


def with_full_hair(regions: np.ndarray, sitting: Sitting) -> np.ndarray:
    """Of uint8 regions. A shaved head is all skin, and is tinted later."""
    (head,) = sitting.heads
    x, y = head.grid(np.s_[0 : len(regions), 0 : regions.shape[1]])
    if _is_shaved(regions, head):
        return _as_skull(np.where(regions == Region.HAIR, np.uint8(Region.SKIN), regions), y, head.unit)
    x -= head.middle
    behind, skin, hair = (regions == one for one in (Region.BACKGROUND, Region.SKIN, Region.HAIR))
    outside, inside = (
        cv2.distanceTransform((~part).view(np.uint8), cv2.DIST_L2, 3) / head.unit for part in (skin, behind)
    )
    thick = cv2.erode(hair.view(np.uint8), disc(THICK * head.unit))
    grown = (cv2.dilate(thick, disc((THICK + VOLUME) * head.unit)) > 0) & (y < -0.3 - 0.5 * np.square(x))
    grown &= head.traits.cropped < SHORT
    # The parser still leans towards hair where that is too thin to win a pixel.
    grown |= (outside < LEAST_DEPTH) & (smooth(sitting.shares[Region.HAIR], 0.06 * head.unit) > 0.2)
    grown &= behind
    if np.count_nonzero(hair & (np.abs(x) < 0.5) & (y < -0.5)) > LEAST_CROWN * head.unit**2:
        # The far temple of a turned head is hidden by its brow.
        shown = [np.interp(side * head.turn, (0.25, 0.45), (1, 0)) for side in (-1, 1)]
        above = np.where(x < 0, *head.points[[0, 16], 1]) - EAR_TOP - y
        depth = np.maximum(np.where(x < 0, *shown), step(-y, 0.9, 0.4)) * (above > 0) * LEAST_DEPTH / 2
        grown |= (behind & (outside < depth * (0.6 + 2 * above).clip(max=1.4))) | (skin & (inside < 1.2 * depth))
    return np.where(grown, np.uint8(Region.HAIR), regions)


def _is_shaved(regions: np.ndarray, head: Head) -> bool:
    if head.traits.cropped < SHAVED:
        return False
    depth = cv2.distanceTransform((regions == Region.HAIR).view(np.uint8), cv2.DIST_L2, 3).max()
    return bool(depth < SHAVED_DEPTH * head.unit)


def _as_skull(regions: np.ndarray, y: np.ndarray, unit: float) -> np.ndarray:
    """No hair hides the lumps in its outline, so above the ears it is rounded."""
    skin = (regions == Region.SKIN).astype(np.float32)
    rounded = blend(smooth(skin, 0.05 * unit), smooth(skin, 0.3 * unit) + 0.04, step(-y, 0.7, 0.4)) > 0.5
    open_air = (y < -0.5) & np.isin(regions, (Region.BACKGROUND, Region.SKIN))
    return np.where(open_air, np.where(rounded, np.uint8(Region.SKIN), np.uint8(Region.BACKGROUND)), regions)
