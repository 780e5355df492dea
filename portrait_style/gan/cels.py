"""As in cel animation, eyes and mouths that were drawn once are used again wherever a face is much the same."""

from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.filters import blend, sample
from portrait_style.gan.draft.eyes import GAPS, OPENNESS
from portrait_style.gan.draft.features import CLOSED_GAP
from portrait_style.gan.draft.head import Head
from portrait_style.motion import pixel_grid, ramp
from portrait_style.parsing.geometry import BROWS, EYES, MOUTH_CORNERS, scaling, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.remembering import once_per_portrait

# By how much a cel may differ from what it is used for. Lengths are in eye distances.
TURN, NOD, TRAVEL = 0.16, 0.14, 1.5
OPENING, BROW_HEIGHT, MOUTH_WIDTH, MOUTH_CURVE = 0.2, 0.05, 0.1, 0.04
LIGHT = 14  # In grey levels of the photo, which tells of a glance, teeth or a hand.
# The gap between the lips, and the same in such steps. Shut lips never do for parted ones.
GAP_STEPS = (CLOSED_GAP - 0.005, CLOSED_GAP + 0.005, 0.1, 0.6), (0, 1.1, 2.2, 10)
PATCH = pixel_grid(16, 8) / np.array([7.5, 3.5], np.float32) - 1
MASK_CELLS = (24, 24)
LIPS = slice(48, 60)


class Feature(NamedTuple):
    """A face's eyes and brows, or its mouth."""

    head: Head
    anchors: np.ndarray  # Three points that place it, in the head's coordinates.
    ovals: np.ndarray  # What it covers, likewise: rows of x, y and two radii.
    measures: np.ndarray  # Each in units of what may be overlooked.
    light: np.ndarray

    def unlike(self, other: "Feature") -> float:
        """Up to 1, the one's drawing will do for the other."""
        if len(self.ovals) != len(other.ovals):
            return np.inf
        light = np.square(self.light - other.light).mean() ** 0.5 / LIGHT
        return float(max(np.abs(self.measures - other.measures).max(), light))

    def in_drawing(self, points: np.ndarray, to_drawing: np.ndarray) -> np.ndarray:
        return transform(self.head.to_pixels(points), to_drawing)

    def bounds(self, to_drawing: np.ndarray, size: tuple[int, ...], margin: float = 1) -> np.ndarray:
        signs = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * margin
        corners = self.in_drawing(self.ovals[:, None, :2] + self.ovals[:, None, 2:] * signs, to_drawing)
        return np.clip([corners.min((0, 1)), corners.max((0, 1)) + 1], 0, size).astype(int)


@once_per_portrait
def features_of(frame: Portrait) -> list[Feature]:
    grey = cv2.blur(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY), (3, 3)).astype(np.float32)
    return [part(head, grey) for head in map(Head.of, frame.faces) for part in (_eyes, _mouth)]


def _pose(head: Head) -> np.ndarray:
    nod = head.points[33, 1] - head.points[[2, 14], 1].mean()
    return np.r_[head.turn / TURN, nod / NOD, head.origin / head.unit / TRAVEL]


def _eyes(head: Head, grey: np.ndarray) -> Feature:
    middles, gaps = np.array([head.points[eye].mean(0) for eye in EYES]), head.eye_gaps
    openness, wink = np.interp(gaps.mean(), GAPS, OPENNESS), (gaps[0] - gaps[1]) / (GAPS[-1] - GAPS[0])
    brows = np.mean([head.points[brow][:, 1] for brow in BROWS])
    return Feature(
        head,
        np.vstack([middles, (0, 1)]),
        np.array([(x, y - 0.1, 0.5, 0.52) for x, y in middles]),
        np.r_[_pose(head), openness / OPENING, wink / OPENING, brows / BROW_HEIGHT],
        np.hstack([sample(grey, head.to_pixels(middle + PATCH * (0.2, 0.08))) for middle in middles]),
    )


def _mouth(head: Head, grey: np.ndarray) -> Feature:
    points = head.points
    middle, (width, height) = points[LIPS].mean(0), np.ptp(points[LIPS], axis=0) + 1e-3
    gap = np.interp((points[[67, 66, 65], 1] - points[61:64, 1]).max(), *GAP_STEPS)
    curve = points[[62, 66], 1].mean() - points[MOUTH_CORNERS, 1].mean()
    return Feature(
        head,
        middle + np.array([(-width / 2, 0), (width / 2, 0), (0, height / 2 + 0.1)]),
        np.array([(*middle, width / 2 + 0.14, height / 2 + 0.14)]),
        np.r_[_pose(head), gap, width / MOUTH_WIDTH, curve / MOUTH_CURVE],
        sample(grey, head.to_pixels(middle + PATCH * (0.4 * width, 0.4 * height))),
    )


class Cel(NamedTuple):
    feature: Feature
    rgb: np.ndarray  # The part of a drawing around it.
    anchors: np.ndarray  # In that part.

    @classmethod
    def cut(cls, drawing: np.ndarray, feature: Feature, to_drawing: np.ndarray) -> "Cel":
        (x0, y0), (x1, y1) = feature.bounds(to_drawing, drawing.shape[1::-1], 1.4).tolist()
        anchors = feature.in_drawing(feature.anchors, to_drawing) - np.array([x0, y0], np.float32)
        return cls(feature, drawing[y0:y1, x0:x1].copy(), anchors)

    def paste(self, drawing: np.ndarray, feature: Feature, to_drawing: np.ndarray) -> None:
        (x0, y0), (x1, y1) = feature.bounds(to_drawing, drawing.shape[1::-1]).tolist()
        window, size = drawing[y0:y1, x0:x1], (x1 - x0, y1 - y0)
        if not (window.size and self.rgb.size):
            return
        to_window = to_drawing - [[0, 0, x0], [0, 0, y0]]
        matrix = cv2.getAffineTransform(self.anchors, feature.in_drawing(feature.anchors, to_window))
        placed = cv2.warpAffine(self.rgb, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        cells = transform(pixel_grid(*MASK_CELLS), scaling(MASK_CELLS, size))
        x, y = feature.head.from_pixels(*cv2.split(transform(cells, cv2.invertAffineTransform(to_window))))
        reach = np.min([np.hypot((x - ox) / wide, (y - oy) / tall) for ox, oy, wide, tall in feature.ovals], 0)
        window[:] = blend(window, placed, cv2.resize(ramp(reach, 1, 0.8).astype(np.float32), size))
