"""The regions of a draft, with outlines as clean as a drawing's: the generator would ink each of the parser's slips."""

import functools
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import blend, disc, filled_from_nearest, large_parts, smooth, to_bytes
from portrait_style.gan.draft.figure import as_figure
from portrait_style.gan.draft.sheet import Sheet, oval, step
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.geometry import EYES
from portrait_style.parsing.regions import Region

# In eye distances, and in their square: of background, skin, hair, cloth and hats.
SOFTNESS = 0.05
LEAST_WIDTHS, LEAST_AREAS = (0.05, 0.1, 0.05, 0.08, 0.1), (0.05, 0.12, 0.14, 0.08, 0.25)
LEAST_HAIR = 0.4  # In all. Less is a shadow on a bald head, or under a hat.


class Masks(NamedTuple):
    """Soft at their edges. Skin lies under beards and glasses."""

    person: np.ndarray
    skin: np.ndarray
    hair: np.ndarray
    hat: np.ndarray
    beard: np.ndarray
    glasses: np.ndarray
    faces: np.ndarray  # Within the jaws, up to the brows.
    # Where the photo shows the background and the clothes that the draft does, rather than a hand that was left out.
    pictured_behind: np.ndarray
    pictured_worn: np.ndarray

    @property
    def worn(self) -> np.ndarray:
        """Clothes and hats."""
        return (self.person - self.skin - self.hair).clip(0, 1)

    def under(self, locks: np.ndarray) -> "Masks":
        """With these locks for its hair. What they leave bare is whatever lies nearest."""
        nearest = filled_from_nearest(
            np.where(self.skin > 0.5, 2, self.person > 0.5).astype(np.uint8), self.hair < 0.1, 0
        )
        skin, person = (step(smooth((nearest >= least).astype(np.float32), 2), 0.5, 0.25) for least in (2, 1))
        in_hair = step(smooth(self.hair, 1), 0.05, 0.1)
        person = np.maximum(blend(self.person, person, in_hair), locks)
        return self._replace(person=person, skin=blend(self.skin, skin, in_hair), hair=locks)


def clean_masks(sitting: Sitting, sheet: Sheet) -> Masks:
    unit = sitting.unit
    behind, skin, hair, cloth, hat, glasses, beard = cv2.split(sitting.portrait.probabilities)
    faces = sheet.union([head.to_pixels(head.outline) for head in sitting.heads])
    eyes = sheet.union(
        [head.to_pixels(oval(head.points[eye].mean(0), 0.2, 0.2)) for head in sitting.heads for eye in EYES]
    )
    near_faces = smooth(faces, 0.05 * unit)
    # Glasses stand out from a turned head, and what shows through them there is not skin.
    skin, behind = skin + beard + glasses * near_faces, behind + glasses * (1 - near_faces)
    # Eyes show through a fringe, and the landmarks settle a doubtful jaw.
    skin, hair = skin + hair * eyes + faces * (behind + 0.35 * cloth), hair * (1 - eyes)
    parsed = regions = largest([smooth(part, 0.025 * unit) for part in (behind, skin, hair, cloth, hat)])
    if sitting.alone:
        regions = as_figure(regions, beard > 0.3, sitting, sheet)
    regions = _without_specks(regions, unit)
    shares = [smooth((regions == index).astype(np.float32), SOFTNESS * unit) for index in range(len(LEAST_AREAS))]
    softness = 1.2 / (SOFTNESS * unit)
    behind, skin, hair, hat = (
        step(shares[index] - functools.reduce(np.maximum, shares[:index] + shares[index + 1 :]), 0, softness)
        for index in (Region.BACKGROUND, Region.SKIN, Region.HAIR, Region.HAT)
    )
    unchanged = (regions == parsed).astype(np.float32)
    worn = unchanged * (regions >= Region.CLOTH)
    return Masks(1 - behind, skin, hair, hat, beard, glasses, faces, unchanged * behind, worn)


def largest(shares: list[np.ndarray]) -> np.ndarray:
    """uint8: which of the float32 pictures is the largest at each pixel."""
    return cv2.reduceArgMax(cv2.merge(shares).reshape(-1, len(shares)), 1).astype(np.uint8).reshape(shares[0].shape)


def _without_specks(regions: np.ndarray, unit: float) -> np.ndarray:
    """Slivers and small islands go to their neighbours."""
    known = np.zeros(regions.shape, bool)
    for index, (area, width) in enumerate(zip(LEAST_AREAS, LEAST_WIDTHS, strict=True)):
        broad = cv2.morphologyEx((regions == index).view(np.uint8), cv2.MORPH_OPEN, disc(width * unit / 2))
        kept = large_parts(broad > 0, area * unit**2)
        if index != Region.HAIR or np.count_nonzero(kept) >= LEAST_HAIR * unit**2:
            known |= kept
    return filled_from_nearest(regions, known, Region.BACKGROUND)


def well_within(mask: np.ndarray) -> np.ndarray:
    return step(smooth(mask, 1.7), 0.88, 0.17)


def outline(mask: np.ndarray) -> np.ndarray:
    """A line along a mask's edge."""
    fine = cv2.resize(to_bytes(smooth(mask, 0.8), 255, 0), None, fx=3, fy=3)
    hard = cv2.threshold(fine, 127, 255, cv2.THRESH_BINARY)[1]
    edge = cv2.morphologyEx(hard, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
    return cv2.resize(edge, mask.shape[::-1], interpolation=cv2.INTER_AREA) * np.float32(0.9 / 255)
