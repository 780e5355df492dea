"""The guides. Each is computed in the same way for a photo and for an artwork."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.appearance import appearance_guide
from portrait_style.exemplar.materials import (
    BACKGROUND,
    BEARD,
    CLOTH,
    GROUPS,
    HAIR,
    HAT,
    SKIN,
    Materials,
    among,
)
from portrait_style.filters import look_up, smooth, to_bytes
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region
from portrait_style.settings import Settings
from portrait_style.threads import Workers, cached

# The coarse regions are the corners of a tetrahedron, so that each is as unlike any other.
REGION_CODES = {
    BACKGROUND: (0, 0, 0),
    SKIN: (200, 200, 0),
    HAIR: (200, 0, 200),
    CLOTH: (0, 200, 200),
    HAT: (0, 130, 255),
    BEARD: (255, 50, 150),
}
REGION_SOFTNESS = 0.012  # In face sides.
# The published masks of the facial parts, each with its softness in face sides.
PART_MASKS = {
    (Region.BROW,): 0.012,
    (Region.EYE, Region.IRIS): 0.01,
    (Region.IRIS,): 0.005,
    (Region.NOSE,): 0.03,
    (Region.UPPER_LIP,): 0.01,
    (Region.LOWER_LIP,): 0.01,
    (Region.MOUTH,): 0.006,
}
# Beside masks that reach 255. Over their whole range, a neck or an ear would move the nose.
POSITION_RANGE = 64
# By material: how much its lightness matters, and the least spread that counts as shading and not as noise.
TONE_SHARES = {BACKGROUND: 0.25, SKIN: 1.0, HAIR: 0.8, CLOTH: 0.7, HAT: 0.7, BEARD: 0.8}
TONE_FLOORS = {BACKGROUND: 20, SKIN: 5, HAIR: 10, CLOTH: 18, HAT: 18, BEARD: 10}
ORIENTATION_SHARES = {HAIR: 1.0, BEARD: 0.7, CLOTH: 0.6, HAT: 0.7}
TONE_SIGMA, ORIENTATION_SIGMA = 0.006, 0.035
CLOTH_SLANT = 4e-4  # As a squared gradient of log lightness.
CONTRAST_SIGMA = 0.09
USUAL_CONTRAST = 10  # In grey levels.
# A search settles for patches that are blander than it asks for, so a photo asks for more than it shows.
PHOTO_EMPHASIS = 1.4


@dataclass(frozen=True, eq=False)
class Subject:
    """A picture as the guides see it."""

    portrait: Portrait
    materials: Materials
    settings: Settings
    published: bool
    face_to_face: bool  # Whether the artwork has a face to take features from.
    shade: np.ndarray  # Its lightness.
    relief: np.ndarray | None = None  # The part of that which strokes stand for; by default the detail.

    @property
    def labels(self) -> np.ndarray:
        return self.materials.labels

    @property
    def unit(self) -> float:
        return self.materials.unit

    @property
    def emphasis(self) -> float:
        return PHOTO_EMPHASIS if self.materials.usable is None else 1.0

    def guides(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        with Workers(self.settings.threads) as workers:
            return dict(workers.map(lambda name: (name, GUIDES[name](self)), names))

    @cached
    def lightness(self) -> np.ndarray:
        return smooth(self.shade.astype(np.float32), TONE_SIGMA * self.unit)


def semantic(subject: Subject) -> np.ndarray:
    """What each pixel is, with soft edges."""
    if subject.published:
        return _published_masks(subject)
    codes = np.array([REGION_CODES[Region(group)] for group in GROUPS], np.uint8)
    return cv2.merge([smooth(look_up(subject.labels, channel), REGION_SOFTNESS * subject.unit) for channel in codes.T])


def _published_masks(subject: Subject) -> np.ndarray:
    """A channel for each coarse region and each facial part."""
    labels, unit = subject.labels, subject.unit
    coarse = look_up(labels, COARSE)
    masks = [smooth((coarse == region) * np.uint8(255), REGION_SOFTNESS * unit) for region in range(4)]
    if subject.face_to_face:
        masks += [
            smooth(among(labels, parts) * np.uint8(255), softness * unit) for parts, softness in PART_MASKS.items()
        ]
    return cv2.merge(masks)


def position(subject: Subject) -> np.ndarray:
    """The distance to the coarse region's border, over the greatest in that region."""
    coarse = look_up(subject.labels, COARSE)
    inside = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    distance = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 5).clip(max=max(coarse.shape))
    greatest = [cv2.minMaxLoc(distance, (coarse == region).view(np.uint8))[1] for region in range(4)]
    return to_bytes(distance / look_up(coarse, np.maximum(greatest, 1, dtype=np.float32)), POSITION_RANGE, 0)


def appearance(subject: Subject) -> np.ndarray:
    return appearance_guide(subject.portrait.rgb, subject.unit, subject.settings)


def tone(subject: Subject) -> np.ndarray:
    """Light and shade within each material, in that material's own spread."""
    materials, found = subject.materials, subject.materials.statistics(subject.lightness)
    gains = {one: TONE_SHARES[one] / np.hypot(spread[0], TONE_FLOORS[one]) for one, (_, spread) in found.items()}
    offsets = {one: -mean[0] * gains[one] for one, (mean, _) in found.items()}
    standard = subject.lightness * materials.spread_out(gains) + materials.spread_out(offsets)
    return to_bytes(standard, 42 * subject.emphasis**0.4)


def contrast(subject: Subject) -> np.ndarray:
    """Lines and small shapes. They are evened out only half-way, or a soft shadow would call for a blot of ink."""
    relief = subject.lightness if subject.relief is None else smooth(subject.relief, TONE_SIGMA * subject.unit)
    band = relief - smooth(relief, CONTRAST_SIGMA * subject.unit)
    gains = {
        material: TONE_SHARES[material] / np.sqrt(USUAL_CONTRAST * np.hypot(spread[0], 0.3 * TONE_FLOORS[material]))
        for material, (_, spread) in subject.materials.statistics(band).items()
    }
    return to_bytes(band * subject.materials.spread_out(gains), 26 * subject.emphasis)


def alignment(subject: Subject) -> np.ndarray:
    """On skin, x and y in the frame of the nearest face. They level off away from it, where position matters less."""
    height, width = subject.labels.shape
    if not (subject.face_to_face and subject.portrait.faces):
        return np.full((height, width, 2), 128, np.uint8)
    xs, ys = ((np.arange(side // 6 + 1) + 0.5) * side / (side // 6 + 1) - 0.5 for side in (width, height))
    points = xs + 1j * ys[:, None]
    nearest = np.full(points.shape, np.inf, complex)
    for frame in (face.frame for face in subject.portrait.faces):
        local = (points - (frame.x + 1j * frame.y)) * np.exp(-1j * frame.angle) / frame.side
        nearest = np.where(np.abs(local) < np.abs(nearest), local, nearest)
    levelled = nearest / np.sqrt(1 + np.abs(nearest) ** 2 / 0.8)
    labels = cv2.resize(subject.labels, points.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    levelled *= smooth(look_up(labels, (GROUPS == SKIN).astype(np.float32)), 0.7)
    return cv2.resize(to_bytes(np.dstack([levelled.real, levelled.imag]), 140), (width, height))


def orientation(subject: Subject) -> np.ndarray:
    """The way that hair and folds run: the cosine and sine of twice their angle, times how clearly they do."""
    height, width = subject.labels.shape
    half = max(width // 2, 1), max(height // 2, 1)
    tensor = structure_tensor(cv2.resize(subject.shade, half), ORIENTATION_SIGMA * subject.unit / 2)
    table = np.array([ORIENTATION_SHARES.get(region, 0) for region in Region], np.float32)
    labels = cv2.resize(subject.labels, half, interpolation=cv2.INTER_NEAREST_EXACT)
    if subject.materials.usable is None:  # Plain cloth is worked aslant, or its strokes would wander like worms.
        slant = among(labels, (CLOTH,)) * np.float32(CLOTH_SLANT)
        tensor[..., 1] += slant
        tensor[..., 2] += slant
    shares = look_up(labels, table) / (tensor[..., 2] + 5e-5)
    return cv2.resize(to_bytes(tensor[..., :2] * shares[..., None], 110), (width, height))


def structure_tensor(lightness: np.ndarray, sigma: float) -> np.ndarray:
    """The local gradient's square as a complex number, which holds twice its angle, and then its energy."""
    light = np.log(lightness + np.float32(30))
    dx, dy = (cv2.Scharr(light, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    return smooth(cv2.merge([dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy]), sigma)


GUIDES: dict[str, Callable[[Subject], np.ndarray]] = {
    guide.__name__: guide for guide in (semantic, position, appearance, tone, contrast, alignment, orientation)
}
