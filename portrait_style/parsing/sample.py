"""What networks read from a face's own crop. Each runs when its answer is first asked for."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from portrait_style.models import Models
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS, crop, face_frame
from portrait_style.parsing.sizes import SKIN_CROP, SKIN_MARGIN, TRAITS_CROP, TRAITS_MARGIN
from portrait_style.parsing.skin import cheek_colour
from portrait_style.parsing.traits import Traits
from portrait_style.runtime import sigmoid, to_batch
from portrait_style.threads import cached


@dataclass(frozen=True, eq=False)
class FaceSample:
    """A face in the picture that it was found in."""

    rgb: np.ndarray = field(repr=False)
    landmarks: np.ndarray = field(repr=False)
    models: Models

    @cached
    def skin_colour(self) -> np.ndarray:
        if self.models.forbidden:
            return cheek_colour(self.rgb, self.landmarks)
        return (self._read("skin", SKIN_CROP, SKIN_MARGIN) * 255).clip(0, 255)

    @cached
    def traits(self) -> Traits:
        return Traits(*sigmoid(self._read("traits", TRAITS_CROP, TRAITS_MARGIN)).tolist())

    def eased_from(self, earlier: "FaceSample", share: float) -> "FaceSample":
        """With answers that go only that share of the way from an earlier sample's to its own."""
        eased, traits = replace(self), np.array(earlier.traits)
        vars(eased)["skin_colour"] = earlier.skin_colour + share * (self.skin_colour - earlier.skin_colour)
        vars(eased)["traits"] = Traits(*(traits + share * (self.traits - traits)).tolist())
        return eased

    def _read(self, model: str, side: int, margin: float) -> np.ndarray:
        frame = face_frame(ANCHOR_WEIGHTS @ self.landmarks).scaled(margin)
        return self.models.load(model)(to_batch(crop(self.rgb, frame, side, cv2.BORDER_REPLICATE)[None]))[0][0]
