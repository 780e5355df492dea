"""The materials that a picture is painted in: each is a group of regions with paint of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.filters import blurred_within, filled_from_nearest, look_up, smooth, square
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import draw_parts
from portrait_style.parsing.regions import Region
from portrait_style.threads import cached

BACKGROUND, SKIN, HAIR = Region.BACKGROUND, Region.SKIN, Region.HAIR
CLOTH, HAT, BEARD = Region.CLOTH, Region.HAT, Region.BEARD
# Where a material that the artwork lacks borrows its strokes, best first.
DONORS = {
    BACKGROUND: (CLOTH, SKIN, HAT, HAIR, BEARD),
    SKIN: (BACKGROUND, CLOTH, HAT, HAIR, BEARD),
    HAIR: (BEARD, CLOTH, HAT, SKIN, BACKGROUND),
    CLOTH: (HAT, SKIN, HAIR, BACKGROUND, BEARD),
    HAT: (CLOTH, SKIN, HAIR, BACKGROUND, BEARD),
    BEARD: (HAIR, CLOTH, HAT, SKIN, BACKGROUND),
}
MATERIALS = tuple(DONORS)
# Indexed by Region: its material. The facial parts and glasses are skin.
GROUPS = np.array([region if region in DONORS else SKIN for region in Region], np.uint8)
FEATURES = tuple(region for region in Region if region not in DONORS)
LIPS = (Region.UPPER_LIP, Region.LOWER_LIP)
GRID_FACE_SIDE = 56


@dataclass(frozen=True, eq=False)
class Materials:
    """A picture's materials, and what can be measured within each. Broad work is done on a coarse grid."""

    labels: np.ndarray
    unit: float  # The side of the photo's largest face in these pixels, which sets the size of every filter.
    usable: np.ndarray | None = None  # An artwork's, uint8: measures leave out where it is 0.

    @cached
    def grid_size(self) -> tuple[int, int]:
        step = max(self.unit / GRID_FACE_SIDE, 4)
        return max(round(self.labels.shape[1] / step), 1), max(round(self.labels.shape[0] / step), 1)

    @cached
    def cell(self) -> float:
        """The grid's step, in face sides."""
        return self.labels.shape[1] / self.grid_size[0] / self.unit

    @cached
    def grid_labels(self) -> np.ndarray:
        return self.picked(self.labels)

    @cached
    def masks(self) -> dict[Region, np.ndarray]:
        """uint8, on the grid, for the materials that are present. Skin is without the features."""
        usable = True if self.usable is None else self.picked(self.usable) > 0
        labels = np.where(self.grid_labels == Region.NOSE, SKIN, self.grid_labels)
        found = {material: ((labels == material) & usable).view(np.uint8) for material in MATERIALS}
        return {material: mask for material, mask in found.items() if mask.any()} or {
            SKIN: np.ones_like(self.grid_labels)
        }

    def picked(self, pixels: np.ndarray) -> np.ndarray:
        """One pixel for each cell of the grid."""
        return cv2.resize(pixels, self.grid_size, interpolation=cv2.INTER_NEAREST_EXACT)

    def area(self, material: Region) -> float:
        """In squared face sides."""
        return cv2.countNonZero(self.masks[material]) * self.cell**2 if material in self.masks else 0.0

    def statistics(self, values: np.ndarray) -> dict[Region, tuple[np.ndarray, np.ndarray]]:
        """The mean and spread of each channel, in each material that is present."""
        picked = self.picked(values)
        found = {material: cv2.meanStdDev(picked, mask=mask) for material, mask in self.masks.items()}
        return {material: (mean.ravel(), spread.ravel()) for material, (mean, spread) in found.items()}

    def spreads(self, colours: np.ndarray) -> dict[Region, float]:
        """Of the first channel, in each material that is present."""
        return {material: float(spread[0]) for material, (_, spread) in self.statistics(colours).items()}

    @staticmethod
    def table(values: Mapping[Region, float]) -> np.ndarray:
        """Indexed by Region: its material's value, or 0."""
        return np.array([values.get(Region(group), 0) for group in GROUPS], np.float32)

    def spread_out(self, values: Mapping[Region, float]) -> np.ndarray:
        """A float32 map of one value for each material, with soft edges."""
        return cv2.resize(smooth(look_up(self.grid_labels, self.table(values)), 0.4), self.labels.shape[::-1])

    def nearest_of_sitter(self) -> np.ndarray:
        """A map of materials in which the background has the nearest other."""
        coarse = filled_from_nearest(GROUPS[self.grid_labels], self.grid_labels != BACKGROUND, SKIN)
        filled = cv2.resize(coarse, self.labels.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return cv2.copyTo(look_up(self.labels, GROUPS), self.labels, filled)

    def extended(self, pixels: np.ndarray, materials: Sequence[Region], reach: float = 0.04) -> np.ndarray:
        """A uint8 picture of those materials' inner colours alone, blurred by `reach` and carried past their edges."""
        mask = np.zeros(self.grid_size[::-1], np.uint8)
        for material in self.masks.keys() & materials:
            mask |= self.masks[material]
        blurred = blurred_under(shrink(pixels, *self.grid_size), cv2.erode(mask, square(1)), reach / self.cell)
        return cv2.resize(cv2.convertScaleAbs(blurred), self.labels.shape[::-1])

    def broad(self, pixels: np.ndarray, reaches: Mapping[Region, float]) -> np.ndarray:
        """A uint8 picture with each material blurred within itself, so that no colour crosses a border."""
        coarse, groups = shrink(pixels, *self.grid_size), look_up(self.labels, GROUPS)
        broad = pixels.copy()
        for material, mask in self.masks.items():
            blurred = cv2.convertScaleAbs(blurred_under(coarse, mask, reaches[material] / self.cell))
            cv2.copyTo(cv2.resize(blurred, groups.shape[::-1]), (groups == material).view(np.uint8), broad)
        return broad


def among(labels: np.ndarray, regions: Sequence[Region]) -> np.ndarray:
    """uint8, 1 on any of `regions`."""
    return look_up(labels, np.isin(range(len(Region)), regions).view(np.uint8))


def as_published(portrait: Portrait) -> np.ndarray:
    """Its labels as the paper has them: no beards, and eyes behind any glasses."""
    labels = np.where(among(portrait.labels, (BEARD, Region.GLASSES)), SKIN, portrait.labels).astype(np.uint8)
    if (glasses := portrait.labels == Region.GLASSES).any():
        bare = np.full_like(labels, SKIN)
        for face in portrait.faces:
            draw_parts(bare, portrait.rgb, face)
        labels[glasses] = bare[glasses]
    return labels


def blurred_under(pixels: np.ndarray, mask: np.ndarray, sigma: float) -> np.ndarray:
    """float32, from the three channels under a uint8 mask alone, if it covers anything."""
    values = pixels.astype(np.float32)
    return blurred_within(values, (mask > 0).astype(np.float32), sigma) if mask.any() else values
