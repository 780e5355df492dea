"""The guides. Each is computed in the same way for a photo and for an artwork."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.appearance import appearance_guide
from portrait_style.exemplar.materials import DONORS, GROUPS
from portrait_style.filters import look_up, smooth, to_bytes
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region
from portrait_style.settings import Settings
from portrait_style.threads import Workers, cached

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
# In the default preset tone and contrast draw the features, and firm codes would put the artwork's own in their place.
PART_SHARES = {"default": 0.4, "paper": 1.0}
# By group: how much its lightness matters, and the least spread that counts as shading and not as noise.
TONE_SHARES = {Region.BACKGROUND: 0.55, Region.SKIN: 1.0, Region.HAIR: 0.8, Region.CLOTH: 0.7, Region.HAT: 0.7}
TONE_FLOORS = {Region.BACKGROUND: 16, Region.SKIN: 5, Region.HAIR: 8, Region.CLOTH: 10, Region.HAT: 10}
# How much its place beside the face matters. More, and a background is drawn out into rays.
ALIGNMENT_SHARES = {Region.BACKGROUND: 0.35, Region.SKIN: 1.0, Region.HAIR: 1.0, Region.CLOTH: 0.1, Region.HAT: 0.0}
TONE_SIGMA = 0.006
# For the background, where a broad band would draw a halo, and for the sitter.
CONTRAST_SIGMAS = (0.035, 0.085)
# A search settles for patches that are blander than it asks for, so a photo asks for more than it shows.
PHOTO_EMPHASIS = 1.4
STROKE_SIGMA = 0.02
MOST_BOLDENING = 0.4
GUIDANCE = {"eyes": 5.0, "face": 0.6, "rest": 0.55}


@dataclass(frozen=True, eq=False)
class Subject:
    """A picture as the guides see it."""

    portrait: Portrait
    labels: np.ndarray
    unit: float  # The side of the photo's largest face in these pixels, which sets the size of every filter.
    settings: Settings
    donors: np.ndarray  # For each label, the region that paints it.
    usable: np.ndarray | None = None  # An artwork's, uint8: statistics leave out where it is 0.
    has_parts: bool = True  # False where the artwork has no face to take eyes and lips from.

    @property
    def emphasis(self) -> float:
        return PHOTO_EMPHASIS if self.usable is None else 1.0

    def guides(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        with Workers(self.settings.threads) as workers:
            return dict(workers.map(lambda name: (name, GUIDES[name](self)), names))

    @cached
    def lightness(self) -> np.ndarray:
        return smooth(cv2.cvtColor(self.portrait.rgb, cv2.COLOR_RGB2GRAY).astype(np.float32), TONE_SIGMA * self.unit)

    def by_group(self, values: dict[Region, float]) -> np.ndarray:
        """A map of one value for each group, with soft edges."""
        table = np.array([values[Region(group)] for group in GROUPS], np.float32)
        return smooth(look_up(self.labels, table), 0.008 * self.unit)

    def statistics(self, values: np.ndarray) -> dict[Region, tuple[float, float]]:
        """The mean and spread of `values` in each group; both are 0 for a group that is absent."""
        sparse = np.ascontiguousarray(values[::3, ::3])
        found = {group: cv2.meanStdDev(sparse, mask=mask) for group, mask in self._sparse_masks.items()}
        return {group: (mean.item(), spread.item()) for group, (mean, spread) in found.items()}

    @cached
    def _sparse_masks(self) -> dict[Region, np.ndarray]:
        groups = look_up(self.labels[::3, ::3], GROUPS)
        usable = True if self.usable is None else self.usable[::3, ::3] > 0
        return {group: ((groups == group) & usable).view(np.uint8) for group in DONORS}


def semantic(subject: Subject) -> np.ndarray:
    """What each pixel is, with soft edges."""
    regions = np.array([REGION_CODES[Region(donor)] for donor in subject.donors], np.uint8)
    share = PART_SHARES[subject.settings.preset] * subject.has_parts
    parts = (np.array([PART_CODES.get(region, (0, 0, 0)) for region in Region]) * share).round().astype(np.uint8)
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
    gains, offsets, statistics = {}, {}, subject.statistics(subject.lightness)
    for group, (mean, spread) in statistics.items():
        donor = Region(subject.donors[group])
        gains[group] = TONE_SHARES[donor] / np.hypot(spread, TONE_FLOORS[group])
        # Regions that share their paint are told apart by keeping their order of lightness.
        sharing = [other for other in DONORS if subject.donors[other] == donor and statistics[other][0] > 0]
        middle = np.mean([statistics[other][0] for other in sharing] or [mean])
        apart = 0.0 if group == donor == Region.SKIN else float(np.clip((mean - middle) / 35, -1.3, 1.3))
        offsets[group] = apart * TONE_SHARES[donor] - mean * gains[group]
    return to_bytes(subject.lightness * subject.by_group(gains) + subject.by_group(offsets), 42 * subject.emphasis**0.4)


def contrast(subject: Subject) -> np.ndarray:
    """Lines and small shapes: lightness band-passed, in each region's own spread."""
    narrow = smooth(subject.lightness, CONTRAST_SIGMAS[0] * subject.unit)
    broad = smooth(narrow, CONTRAST_SIGMAS[1] * subject.unit)
    band = subject.lightness - cv2.copyTo(narrow, (subject.labels == Region.BACKGROUND).view(np.uint8), broad)
    gains = {
        group: TONE_SHARES[group] / np.hypot(spread, 0.3 * TONE_FLOORS[group])
        for group, (_, spread) in subject.statistics(band).items()
    }
    return to_bytes(band * subject.by_group(gains), 32 * subject.emphasis)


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
    # A region that borrows its paint lies elsewhere than its donor does.
    shares = np.array([ALIGNMENT_SHARES[Region(group)] for group in GROUPS], np.float32) * (subject.donors == GROUPS)
    levelled *= smooth(
        look_up(cv2.resize(subject.labels, points.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT), shares), 0.7
    )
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


def stroke_band(rgb: np.ndarray, subject: Subject) -> tuple[np.ndarray, dict[Region, float]]:
    """A picture's detail at the size of strokes, as int16, and how strong it is in each of the subject's groups."""
    band = cv2.subtract(rgb, smooth(rgb, STROKE_SIGMA * subject.unit), dtype=cv2.CV_16S)
    return band, {group: spread for group, (_, spread) in subject.statistics(band[..., 1]).items()}


def with_strength_of(painting: np.ndarray, subject: Subject, wanted: dict[Region, float]) -> np.ndarray:
    """Scale up each region's strokes until they are as bold as the artwork's, since a search prefers quiet ones."""
    band, present = stroke_band(painting, subject)
    extra = {
        group: float(np.clip(wanted[Region(subject.donors[group])] / (spread + 0.3) - 1, 0, MOST_BOLDENING))
        for group, spread in present.items()
    }
    gains = cv2.merge([to_bytes(subject.by_group(extra), 255, 0)] * 3)
    return cv2.add(painting, cv2.multiply(band, gains, scale=1 / 255, dtype=cv2.CV_16S), dtype=cv2.CV_8U)
