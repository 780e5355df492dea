"""The guides. Each is computed in the same way for a photo and for an artwork."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region
from portrait_style.patchsynth.portrait.appearance import appearance_guide
from portrait_style.patchsynth.portrait.filters import look_up, smooth, to_bytes
from portrait_style.patchsynth.portrait.materials import DONORS, GROUPS
from portrait_style.settings import Settings

# The coarse regions are the corners of a tetrahedron, so that each is as unlike any other.
REGION_CODES = {
    Region.BACKGROUND: (0, 0, 0),
    Region.SKIN: (200, 200, 0),
    Region.HAIR: (200, 0, 200),
    Region.CLOTH: (0, 200, 200),
    Region.HAT: (0, 130, 255),
}
# Three more channels for the facial parts. Dark ones (brow, iris, frames) lie near each other, to stand in if needed.
PART_CODES = {
    Region.GLASSES: (110, 0, 0),
    Region.BROW: (90, 0, 0),
    Region.EYE: (0, 170, 0),
    Region.IRIS: (150, 170, 0),
    Region.NOSE: (0, 0, 25),
    Region.UPPER_LIP: (40, 0, 170),
    Region.LOWER_LIP: (0, 0, 170),
    Region.MOUTH: (0, 60, 40),
}
# By group: how much its lightness matters, and the least spread that counts as shading and not as noise.
TONE_SHARES = {Region.BACKGROUND: 0.55, Region.SKIN: 1.0, Region.HAIR: 0.8, Region.CLOTH: 0.7, Region.HAT: 0.7}
TONE_FLOORS = {Region.BACKGROUND: 16, Region.SKIN: 5, Region.HAIR: 8, Region.CLOTH: 10, Region.HAT: 10}
TONE_SIGMA = 0.006
CONTRAST_SIGMAS = (0.006, 0.045)
GUIDANCE = {"eyes": 3.0, "face": 1.0, "rest": 0.6}


@dataclass(frozen=True, eq=False)
class Subject:
    """A picture as the guides see it."""

    portrait: Portrait
    labels: np.ndarray
    unit: float  # The side of the photo's largest face in these pixels, which sets the size of every filter.
    settings: Settings
    donors: np.ndarray  # For each label, the region that paints it.
    usable: np.ndarray | None = None  # uint8; statistics leave out where it is 0.
    has_parts: bool = True  # False where the artwork has no face to take eyes and lips from.

    def guides(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        return {name: GUIDES[name](self) for name in names}

    @cached_property
    def lightness(self) -> np.ndarray:
        return smooth(cv2.cvtColor(self.portrait.rgb, cv2.COLOR_RGB2GRAY).astype(np.float32), TONE_SIGMA * self.unit)

    def by_group(self, values: dict[Region, float]) -> np.ndarray:
        """A map of one value for each group, with soft edges."""
        table = np.array([values[Region(group)] for group in GROUPS], np.float32)
        return smooth(look_up(self.labels, table), 0.008 * self.unit)

    @cached_property
    def statistics(self) -> dict[Region, tuple[float, float]]:
        """The mean and spread of lightness in each group."""
        groups, lightness = look_up(self.labels[::2, ::2], GROUPS), np.ascontiguousarray(self.lightness[::2, ::2])
        usable = True if self.usable is None else self.usable[::2, ::2] > 0
        found = {}
        for group in DONORS:
            mean, spread = cv2.meanStdDev(lightness, mask=((groups == group) & usable).view(np.uint8))
            found[group] = mean.item(), float(np.hypot(spread.item(), TONE_FLOORS[group]))
        return found


def semantic(subject: Subject) -> np.ndarray:
    """What each pixel is, with soft edges."""
    regions = np.array([REGION_CODES[Region(donor)] for donor in subject.donors], np.uint8)
    parts = np.array([PART_CODES.get(region, (0, 0, 0)) for region in Region], np.uint8) * np.uint8(subject.has_parts)
    planes = [
        smooth(look_up(subject.labels, channel), softness * subject.unit)
        for table, softness in ((regions, 0.012), (parts, 0.007))
        for channel in table.T
    ]
    return cv2.merge(planes)


def position(subject: Subject) -> np.ndarray:
    """The distance to the coarse region's border, over the greatest in that region."""
    coarse = look_up(subject.labels, COARSE)
    inside = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    distance = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 5).clip(max=max(coarse.shape))
    greatest = [cv2.minMaxLoc(distance, (coarse == region).view(np.uint8))[1] for region in range(4)]
    return to_bytes(distance / look_up(coarse, np.maximum(greatest, 1, dtype=np.float32)), 255, 0)


def appearance(subject: Subject) -> np.ndarray:
    return appearance_guide(subject.portrait.rgb, subject.unit, subject.settings)


def tone(subject: Subject) -> np.ndarray:
    """Light and shade within each region, in that region's own spread."""
    gains, offsets = {}, {}
    for group, (mean, spread) in subject.statistics.items():
        donor = Region(subject.donors[group])
        gains[group] = TONE_SHARES[donor] / spread
        # Regions that share their paint are told apart by keeping their order of lightness.
        sharing = [other for other in DONORS if subject.donors[other] == donor and subject.statistics[other][0] > 0]
        middle = np.mean([subject.statistics[other][0] for other in sharing] or [mean])
        apart = 0.0 if group == donor == Region.SKIN else float(np.clip((mean - middle) / 35, -1.3, 1.3))
        offsets[group] = apart * TONE_SHARES[donor] - mean * gains[group]
    return to_bytes(subject.lightness * subject.by_group(gains) + subject.by_group(offsets), 50)


def contrast(subject: Subject) -> np.ndarray:
    """Lines and small shapes: lightness band-passed, over its own local size."""
    sigma = CONTRAST_SIGMAS[1] * subject.unit
    band = subject.lightness - smooth(subject.lightness, sigma)
    floor = 0.2 * subject.statistics[Region.SKIN][1] if subject.portrait.faces else 6.0
    local = cv2.sqrt(smooth(band * band, 2 * sigma) + floor**2)
    return to_bytes(band / local * subject.by_group(TONE_SHARES), 48)


def alignment(subject: Subject) -> np.ndarray:
    """x and y in the frame of the nearest face. They level off away from it, where position matters less."""
    height, width = subject.labels.shape
    if not (subject.has_parts and subject.portrait.faces):
        return np.full((height, width, 2), 128, np.uint8)
    xs, ys = ((np.arange(side // 6 + 1) + 0.5) * side / (side // 6 + 1) - 0.5 for side in (width, height))
    points = xs + 1j * ys[:, None]
    nearest = np.full(points.shape, np.inf, complex)
    for frame in (face.frame for face in subject.portrait.faces):
        local = (points - (frame.x + 1j * frame.y)) * np.exp(-1j * frame.angle) / frame.side
        nearest = np.where(np.abs(local) < np.abs(nearest), local, nearest)
    levelled = nearest / np.sqrt(1 + np.abs(nearest) ** 2 / 0.8)
    return cv2.resize(to_bytes(np.dstack([levelled.real, levelled.imag]), 140), (width, height))


def guidance(subject: Subject) -> np.ndarray:
    """How closely to follow the guides at each pixel of a photo: most at the features, least far from the faces."""
    table = np.full(len(Region), GUIDANCE["rest"], np.float32)
    table[GROUPS == Region.SKIN] = GUIDANCE["face"]
    table[Region.GLASSES :] = GUIDANCE["eyes"]
    table[Region.NOSE] = (GUIDANCE["eyes"] * GUIDANCE["face"]) ** 0.5
    small = look_up(subject.labels[::2, ::2], table)
    spread = cv2.dilate(small, np.ones((2 * round(0.015 * subject.unit) + 1,) * 2, np.uint8))
    return cv2.resize(smooth(spread, 0.015 * subject.unit), subject.labels.shape[::-1])


GUIDES: dict[str, Callable[[Subject], np.ndarray]] = {
    guide.__name__: guide for guide in (semantic, position, appearance, tone, contrast, alignment)
}
