"""What is known of a frame, whichever key paints it."""

from dataclasses import dataclass, field

import numpy as np

from portrait_style.parsing.regions import COARSE, NETWORK_REGIONS
from portrait_style.video.tracking import Sighting

Window = tuple[slice, slice]
WHOLE: Window = slice(None), slice(None)

# Multiplies the parser's probabilities into those of skin, hair and cloth.
_TO_PERSON = np.eye(4, dtype=np.float32)[COARSE[list(NETWORK_REGIONS)], 1:]


@dataclass(frozen=True, eq=False)
class Scene:
    rgb: np.ndarray
    faces: list[np.ndarray] = field(default_factory=list)  # The landmarks of each.
    regions: np.ndarray | None = None  # uint8 (h, w, 3), smaller than the frame: skin, hair and cloth.

    @classmethod
    def of(cls, sighting: Sighting) -> "Scene":
        portrait = sighting.portrait
        regions = (portrait.probabilities @ _TO_PERSON * 255).clip(0, 255).astype(np.uint8)
        return cls(portrait.rgb, [face.landmarks for face in portrait.faces], regions)
