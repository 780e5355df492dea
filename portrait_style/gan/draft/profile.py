"""A face from the side. The parser is too coarse for a nose and lips, so their outline comes from the landmarks."""

import numpy as np

from portrait_style.filters import filled_from_nearest
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import Sheet
from portrait_style.parsing.regions import Region

# In eye distances.
LEAST_NOSE = 0.26  # How far its tip stands out from the line between its bridge and the lip.
DEPTH = 0.7  # How far the face is filled in behind its outline, and cleared ahead of it.


def in_profile(regions: np.ndarray, head: Head, sheet: Sheet) -> np.ndarray:
    """Of uint8 regions."""
    front, ahead = front_of(head), np.array([head.facing, 1])
    before = np.vstack([front[:-2], front[-3] + ahead * (DEPTH, 0), front[0] + ahead * (DEPTH, -2)])
    behind = np.vstack([front, front[0] - ahead * (DEPTH, 0.8)])
    before, behind = (sheet.union([head.to_pixels(shape)]) > 0.5 for shape in (before, behind))
    skin = regions == Region.SKIN
    regions = np.where(before & skin, filled_from_nearest(regions, ~skin, 0), regions)
    fringe = np.isin(regions, (Region.HAIR, Region.HAT)) & (head.grid(np.s_[0 : len(skin), 0 : skin.shape[1]])[1] < 0.2)
    regions[behind & ~fringe] = Region.SKIN
    return regions


def front_of(head: Head) -> np.ndarray:
    """The outline from the brow to the chin."""
    points = head.points * (head.facing, 1)
    bridge, lip, lower, chin = points[27] + (0.06, 0.08), points[51] + (0.05, 0), points[57] + (0.03, 0), points[8]
    level = points[[30, 33], 1].mean() - 0.04
    base = np.interp(level, (bridge[1], lip[1]), (bridge[0], lip[0]))
    tip = np.array([max(points[30, 0] + 0.1, base + LEAST_NOSE), level])
    chin = np.array([max(chin[0] + 0.08, lower[0] - 0.12), chin[1]])
    return np.array([head.facing, 1]) * np.array(
        [
            bridge + (0.02, -0.35),
            bridge + (0.04, -0.2),
            bridge,
            (bridge + tip) / 2 - (0.03, -0.03),
            tip + (0.02, -0.03),
            tip + (0.02, 0.04),
            (lip[0] - 0.02, level + 0.13),
            lip,
            lower - (0, 0.04),
            lower + (-0.06, 0.1),
            chin + (0.02, -0.14),
            chin - (0.03, 0.03),
            chin + (-0.2, 0.02),
        ]
    )
