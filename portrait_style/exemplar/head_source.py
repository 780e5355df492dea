"""An artwork's head as a source, features and all, and the guides by which a sitter's is matched to it."""

from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.brushwork import NEAR_FEATURES, STROKE_GAIN, calm
from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, GROUPS, HAIR, HAT, LIPS, SKIN, Materials, among
from portrait_style.exemplar.source import Piece, Source
from portrait_style.filters import look_up, smooth, square, to_bytes
from portrait_style.parsing.geometry import Frame
from portrait_style.parsing.regions import Region

# In face sides: the square around a head, and the broadest marks that are matched and that are exchanged.
SIDE, MATCHED, EXCHANGED = 1.9, 0.06, 0.025
# Parts that may stand in for each other have codes that are close. The rest are skin.
SKIN_CODE = (100, 0)
CODES = {BACKGROUND: (0, 0), CLOTH: (0, 40), HAT: (0, 60), HAIR: (0, 100), BEARD: (40, 100), Region.BROW: (100, 70)}
CODES |= {Region.EYE: (170, 100), Region.IRIS: (170, 130), Region.MOUTH: (230, 0)} | dict.fromkeys(LIPS, (180, 0))


@dataclass(frozen=True, eq=False)
class Head:
    source: Source
    boldness: np.ndarray  # Of the fine marks on its skin, in each channel.
    grain: np.ndarray  # The usual size of those on its plain skin,
    strokes: float  # and of their lightness without the finest, which may be only the canvas.

    @classmethod
    def of(cls, colours: np.ndarray, materials: Materials, face: Frame, piece: Piece) -> "Head | None":
        """None if it shows no plain skin."""
        labels, unit, painted = materials.labels, materials.unit, materials.usable
        assert painted is not None
        paint = cv2.addWeighted(colours, STROKE_GAIN, smooth(colours, MATCHED * unit), -STROKE_GAIN, 128)
        plain = cv2.erode(among(labels, (SKIN,)), square(NEAR_FEATURES * unit)) & painted
        quiet = plain & calm(paint, materials)
        if not quiet.any():
            return None
        # Its glasses, beard, wrinkles, jewels and stray hairs are no part of a style.
        worn = cv2.dilate(among(labels, (Region.GLASSES, BEARD)), square(0.02 * unit))
        usable = painted & (plain == quiet) & (worn == 0)
        guides = head_guides(cv2.extractChannel(colours, 0), materials, face, 1)
        marks = fine_marks(paint, unit) / np.float32(STROKE_GAIN)
        grain = np.percentile(np.abs(marks[quiet > 0]), 60, 0)
        strokes = float(np.percentile(np.abs(smooth(marks[..., 0], max(0.008 * unit, 1))[quiet > 0]), 60))
        return cls(Source(paint, usable, labels, guides, (piece,), None), boldness_of(marks, materials), grain, strokes)


def fine_marks(colours: np.ndarray, unit: float) -> np.ndarray:
    return cv2.subtract(colours, smooth(colours, EXCHANGED * unit), dtype=cv2.CV_32F)


def boldness_of(marks: np.ndarray, materials: Materials) -> np.ndarray:
    return np.array(cv2.mean(np.abs(materials.picked(marks)), materials.masks.get(SKIN))[:3])


def head_guides(lightness: np.ndarray, materials: Materials, face: Frame, emphasis: float) -> dict[str, np.ndarray]:
    labels, unit = materials.labels, materials.unit
    light, skin = smooth(lightness.astype(np.float32), 0.004 * unit), among(look_up(labels, GROUPS), (SKIN,))
    detail = light - smooth(light, 0.08 * unit)
    (mean, spread), (_, contrast) = (np.ravel(cv2.meanStdDev(one, mask=skin)).tolist() for one in (light, detail))
    codes = np.array([CODES.get(region, SKIN_CODE) for region in Region], np.uint8)
    xs, ys = (
        (128 + 100 * (np.arange(side) - middle) / face.side).clip(0, 255).astype(np.uint8)
        for side, middle in zip(labels.shape[::-1], (face.x, face.y), strict=True)
    )
    return {
        "detail": to_bytes(detail, emphasis * 26 / (contrast + 2)),
        "tone": to_bytes(light - mean, 30 / (spread + 5)),
        "parts": cv2.merge([smooth(look_up(labels, channel), 0.01 * unit) for channel in codes.T]),
        "place": cv2.merge(np.meshgrid(xs, ys)),
    }
