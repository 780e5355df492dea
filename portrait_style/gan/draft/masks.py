"""The regions of a draft, with outlines as clean as a drawing's: the generator would ink each of the parser's slips."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import blend, disc, filled_from_nearest, large_parts, smooth
from portrait_style.gan.draft.figure import as_figure
from portrait_style.gan.draft.profile import in_profile
from portrait_style.gan.draft.scalp import without_stray_hats
from portrait_style.gan.draft.sheet import Sheet, Window, oval, step, window_around
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.geometry import EYES
from portrait_style.parsing.regions import Region

SOFTNESS = 0.05  # In eye distances.
LINE_REACH, LINE_SOFTNESS, LINE_DARKNESS = 0.87, 1.1, 0.9  # Of an outline. Lengths are in pixels.


class Least(NamedTuple):
    """What a region must have to be kept."""

    area: float  # Of each part.
    width: float = 0
    in_all: float = 0

    def scaled(self, unit: float) -> "Least":
        return Least(self.area * unit**2, self.width * unit, self.in_all * unit**2)


# In eye distances: of background, skin, hair, cloth and hats. Less hair is a shadow on a bald head, or under a hat.
LEAST = Least(0.05, 0.05), Least(0.12, 0.1), Least(0.14, 0.05, 0.4), Least(0.08, 0.08), Least(0.25, 0.1)


class Masks(NamedTuple):
    """Soft at their edges. Skin lies under beards and glasses."""

    person: np.ndarray
    skin: np.ndarray
    hair: np.ndarray
    hat: np.ndarray
    beard: np.ndarray
    glasses: np.ndarray
    faces: np.ndarray  # Within the jaws, up to the brows.
    # Where the photo shows what the draft does, rather than a hand that was left out or the wall behind added hair.
    pictured_behind: np.ndarray
    pictured_worn: np.ndarray
    pictured_hair: np.ndarray

    @property
    def worn(self) -> np.ndarray:
        """Clothes and hats."""
        return (self.person - self.skin - self.hair).clip(0, 1)

    def within(self, window: Window) -> "Masks":
        return Masks(*(mask[window] for mask in self))

    def under(self, locks: np.ndarray) -> "Masks":
        """With these locks for its hair. What they leave bare is whatever lies nearest."""
        window = window_around(self.hair, 8)
        part, person, skin = self.within(window), self.person.copy(), self.skin.copy()
        kinds = np.where(part.skin > 0.5, np.uint8(2), part.person > 0.5)
        nearest, in_hair = filled_from_nearest(kinds, part.hair < 0.1, 0), step(smooth(part.hair, 1), 0.05, 0.1)
        for least, mask in enumerate((person, skin), 1):
            bare = step(smooth((nearest >= least).astype(np.float32), 2), 0.5, 0.25)
            mask[window] = blend(mask[window], bare, in_hair)
        return self._replace(person=np.maximum(person, locks), skin=skin, hair=locks)


def clean_masks(sitting: Sitting, sheet: Sheet) -> Masks:
    unit = sitting.unit
    behind, skin, hair, cloth, hat, glasses, beard = sitting.shares
    faces = sheet.union([head.to_pixels(head.outline) for head in sitting.heads])
    eyes = sheet.union(
        [head.to_pixels(oval(head.points[eye].mean(0), 0.2, 0.2)) for head in sitting.heads for eye in EYES]
    )
    near_faces = smooth(faces, 0.05 * unit)
    # Glasses stand out from a turned head, and what shows through them there is not skin.
    skin, behind = skin + beard + glasses * near_faces, behind + glasses * (1 - near_faces)
    # Eyes show through a fringe, and the landmarks settle a doubtful jaw.
    skin, hair = skin + hair * eyes + faces * (behind + 0.35 * cloth), hair * (1 - eyes)
    regions = largest([smooth(part, 0.025 * unit) for part in (behind, skin, hair, cloth, hat)])
    parsed = regions = without_stray_hats(regions, sitting, sheet)
    if sitting.alone:
        regions = as_figure(regions, beard > 0.3, sitting, sheet)
    regions = without_specks(regions, [least.scaled(unit) for least in LEAST])
    for head in sitting.heads:
        if head.facing:
            regions = in_profile(regions, head, sheet)
    shares = [smooth((regions == index).astype(np.float32), SOFTNESS * unit) for index in range(len(LEAST))]
    softness = 1.2 / (SOFTNESS * unit)
    behind, skin, hair, hat = (
        step(shares[index] - functools.reduce(np.maximum, shares[:index] + shares[index + 1 :]), 0, softness)
        for index in (Region.BACKGROUND, Region.SKIN, Region.HAIR, Region.HAT)
    )
    unchanged = (regions == parsed).astype(np.float32)
    worn = unchanged * (regions >= Region.CLOTH)
    return Masks(1 - behind, skin, hair, hat, beard, glasses, faces, unchanged * behind, worn, unchanged * hair)


def largest(shares: list[np.ndarray]) -> np.ndarray:
    """uint8: which of the float32 pictures is the largest at each pixel."""
    best, which = shares[0], np.zeros(shares[0].shape, np.uint8)
    for index, share in enumerate(shares[1:], 1):
        best, which = np.maximum(best, share), np.maximum(which, (share > best) * np.uint8(index))
    return which


def without_specks(regions: np.ndarray, limits: Sequence[Least]) -> np.ndarray:
    """Slivers and small islands of uint8 regions go to their neighbours."""
    known = np.zeros(regions.shape, bool)
    for index, least in enumerate(limits):
        own = regions == index
        if least.width:
            own = cv2.morphologyEx(own.view(np.uint8), cv2.MORPH_OPEN, disc(least.width / 2)) > 0
        window = window_around(own, 0)
        kept = large_parts(own[window], least.area)
        if np.count_nonzero(kept) >= least.in_all:
            known[window] |= kept
    return filled_from_nearest(regions, known, 0)


def well_within(mask: np.ndarray) -> np.ndarray:
    return step(smooth(mask, 1.7), 0.88, 0.17)


def outline(mask: np.ndarray) -> np.ndarray:
    """A line along a mask's edge."""
    line, window = np.zeros(mask.shape, np.float32), window_around(mask, 4)
    soft = smooth(mask[window], 0.8)
    slope = cv2.magnitude(cv2.Sobel(soft, -1, 1, 0, scale=1 / 8), cv2.Sobel(soft, -1, 0, 1, scale=1 / 8))
    line[window] = LINE_DARKNESS * step(-np.abs(soft - 0.5) / (slope + 1e-4), -LINE_REACH, LINE_SOFTNESS)
    return line
