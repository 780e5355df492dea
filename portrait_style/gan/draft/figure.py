"""An avatar is a head, a neck and shoulders. Hands and raised arms are left out: they would be fingerless lumps."""

import cv2
import numpy as np

from portrait_style.filters import disc, filled_from_nearest, joined_to, large_parts, sample
from portrait_style.gan.draft.completion import SHOULDERS
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.scalp import with_full_hair
from portrait_style.gan.draft.sheet import Sheet, oval
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.refine import cubic
from portrait_style.parsing.regions import Region

# In eye distances.
HALF_NECK = 0.58
LEAST_TRESS = 0.5  # The area of hair that may hang apart from the scalp's.
CLOSE_CROP = 1.0  # A photo that ends this near the chin shows too little of the shoulders, so they are made up.
ARMS_BELOW_CHIN = 1.5  # From here down, skin apart from the neck is a bare arm.


def as_figure(regions: np.ndarray, beard: np.ndarray, sitting: Sitting, sheet: Sheet) -> np.ndarray:
    """uint8 regions, in which whatever lies off the figure has gone to its neighbours."""
    (head,) = sitting.heads
    skin, cloth, hair = (regions == one for one in (Region.SKIN, Region.CLOTH, Region.HAIR))
    x, y = head.grid(np.s_[0 : len(regions), 0 : regions.shape[1]])
    chin, neck = head.points[8, 1], _neck(head, skin)
    skull, trunk, dressed = (
        sheet.union(map(head.to_pixels, shapes)) > 0.5
        for shapes in (_skull(head), [_trunk(neck, chin, 0)], [_trunk(neck, chin, 0.3)])
    )
    figure = joined_to(skin & (skull | trunk | beard), skull | (y > chin + ARMS_BELOW_CHIN))
    # A collar or a hood rises on both sides, and a sleeve on one.
    across = head.to_pixels(cv2.merge([2 * neck[0] - x, y]))
    paired = sample(cv2.dilate(cloth.view(np.uint8), disc(0.15 * head.unit)), across, cv2.INTER_NEAREST) > 0
    worn = joined_to(cloth & (dressed | paired | skull), trunk & (np.abs(x - neck[0]) < 3))
    grown = joined_to(hair, (cv2.dilate((figure | (regions == Region.HAT)).view(np.uint8), disc(2)) > 0) & (y < 0.3))
    grown |= large_parts(hair, LEAST_TRESS * head.unit**2) & (y > 0)
    stray = (skin & ~figure) | (cloth & ~worn) | (hair & ~grown)
    regions = np.where(stray, filled_from_nearest(regions, ~(skin | stray | (cloth & ~dressed)), 0), regions)
    regions[stray & (regions == Region.CLOTH) & ~dressed] = Region.BACKGROUND
    body = Region.CLOTH if worn.any() else Region.SKIN
    regions[stray & trunk & skin] = body
    if sample(sitting.pictured, head.to_pixels(np.array([[(neck[0], chin + CLOSE_CROP)]]))).item() < 0.5:
        shoulders = np.abs(x - neck[0]) < SHOULDERS - np.square((chin + 1.8 - y).clip(0))
        regions[trunk & shoulders & (regions == Region.BACKGROUND)] = body
    if abs(head.turn) < 0.6:
        ears = sheet.union(map(head.to_pixels, _ears(head, 0.62))) > 0.5
        regions[ears & (regions == Region.BACKGROUND)] = Region.SKIN
    return with_full_hair(regions, sitting)


def _skull(head: Head) -> list[np.ndarray]:
    """Polygons of the face with any beard, the cranium and the ears."""
    turn, points = head.turn, head.points
    cranium = oval((head.middle - 0.25 * turn, -0.6), np.ptp(points[[0, 16], 0]) / 2 + 0.12 + 0.3 * abs(turn), 1.45)
    return [cv2.convexHull(np.vstack([head.jaw, points]).astype(np.float32))[:, 0], cranium, *_ears(head, 1)]


def _ears(head: Head, share: float) -> list[np.ndarray]:
    """At a share of the largest that they could be."""
    return [
        oval(head.points[[top, lobe]].mean(0) + (0.1 * side * share, -0.08), share * reach, share * 0.42)
        for side, top, lobe in ((-1, 0, 2), (1, 16, 14))
        if (reach := min(0.22 - 0.5 * side * head.turn, 0.33)) > 0.1 * (2 - share)
    ]


def _neck(head: Head, skin: np.ndarray) -> tuple[float, float]:
    """Its middle and its half width: near where a neck should be, it covers the most skin below the jaw."""
    half = HALF_NECK * np.ptp(head.points[[2, 14], 0]) / 1.85 + 0.22 * abs(head.turn)
    shifts = np.linspace(-0.3, 0.3, 13)
    middles = head.points[[2, 14], 0].mean() - 0.35 * head.turn + shifts
    across, down = np.meshgrid(np.linspace(-half, half, 11), head.points[8, 1] + np.linspace(-0.2, 0.3, 4))
    places = np.column_stack([across.ravel(), down.ravel()]) + np.outer(middles, (1, 0))[:, None]
    covered = sample(skin.astype(np.float32), head.to_pixels(places)).mean(1)
    return float(middles[np.argmax(covered - 0.5 * shifts**2)]), float(half)


def _trunk(neck: tuple[float, float], chin: float, padding: float) -> np.ndarray:
    """A neck that curves into sloping shoulders."""
    middle, half = neck
    curve = cubic(np.array([(0.02, -0.5), (0.0, -0.1), (0.1, 0.22), (0.5, 0.45), (1.2, 0.68)]))
    side = np.vstack([(0.1, -1.1), curve, (9, 2.2), (9, 12)]) + (half + padding / 2, chin - 2 * padding)
    return np.vstack([side, side[::-1] * (-1, 1)]) + (middle, 0)
