"""A face's own axes and measures."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import EYE_DISTANCE, EYES, avatar_frame
from portrait_style.parsing.refine import cubic
from portrait_style.parsing.traits import Traits
from portrait_style.threads import cached

# In profile the nose's tip reaches the far cheek's edge, and the eyes lie within this share of their usual distance.
PROFILE_TURN, PROFILE_EYES = 0.95, 0.83
EYE_WIDTH = 0.42  # Seen from the front.


@dataclass(frozen=True, eq=False)
class Head:
    """Its own coordinates run from between the eyes, across and down, in eye distances."""

    face: Face
    origin: np.ndarray
    axes: np.ndarray  # Rows: one step across, and one down.
    unit: float  # In pixels.
    points: np.ndarray  # The landmarks, in its own coordinates.
    jaw: np.ndarray  # Likewise, from ear to ear.

    @classmethod
    def of(cls, face: Face) -> "Head":
        frame = avatar_frame(face.anchors)
        unit, origin = frame.side * EYE_DISTANCE, np.array([frame.x, frame.y], np.float32)
        cos, sin = np.cos(frame.angle), np.sin(frame.angle)
        axes = np.array([(cos, sin), (-sin, cos)], np.float32) * np.float32(unit)
        points = (face.landmarks - origin) @ axes.T / np.float32(unit**2)
        return cls(face, origin, axes, unit, points, np.vstack([cubic(points[:9]), cubic(points[8:17])[1:]]))

    def within(self, window: tuple[slice, slice]) -> "Head":
        corner = np.array([window[1].start, window[0].start], np.float32)
        return replace(
            self, face=replace(self.face, landmarks=self.face.landmarks - corner), origin=self.origin - corner
        )

    @cached
    def _matrix(self) -> np.ndarray:
        return np.column_stack([self.axes.T, self.origin])

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        return cv2.transform(points.reshape(1, -1, 2).astype(np.float32), self._matrix).reshape(points.shape)

    def from_pixels(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (a, b), (c, d) = self.axes / np.float32(self.unit**2)
        x, y = x - self.origin[0], y - self.origin[1]
        return a * x + b * y, c * x + d * y

    def grid(self, window: tuple[slice, slice]) -> tuple[np.ndarray, np.ndarray]:
        """Its own x and y for each pixel of a window."""
        rows, columns = (np.arange(part.start, part.stop, dtype=np.float32) for part in window)
        return self.from_pixels(columns, rows[:, None])

    def mirror(self, window: tuple[slice, slice]) -> np.ndarray:
        """For each pixel of a window, the place in it of its counterpart on the face's other side."""
        x, y = self.grid(window)
        left, middle, right = self.points[2, 0] - 0.05, self.points[[28, 51, 57], 0].mean(), self.points[14, 0] + 0.05
        knots = np.sort([left - 1, left, middle, right, right + 1])
        return self.within(window).to_pixels(np.stack([np.interp(x, knots, knots[::-1]), y], 2))

    @property
    def traits(self) -> Traits:
        assert self.face.sample is not None
        return self.face.sample.traits

    @property
    def middle(self) -> float:
        """The x of the skull's axis."""
        return float(self.points[[0, 16], 0].mean())

    @cached
    def lift(self) -> float:
        """Of the mouth's corners."""
        return float(self.points[[62, 66], 1].mean() - self.points[[48, 54], 1].mean())

    @cached
    def smile(self) -> float:
        """From 0 to 1. A head that is thrown back hides a laugh's lift, but not how wide and open it is."""
        width, gap = self.points[54, 0] - self.points[48, 0], self.points[66, 1] - self.points[62, 1]
        laugh = np.interp(width, (0.82, 0.94), (0, 1)) * np.interp(gap, (0.04, 0.09), (0, 1))
        return float(np.clip(max(5 * self.lift, laugh), 0, 1))

    @cached
    def turn(self) -> float:
        """From −1, facing the picture's left, to 1."""
        left, right = self.points[[1, 15], 0]
        return float(np.clip((2 * self.points[30, 0] - left - right) / max(right - left, 0.5), -1, 1))

    @cached
    def facing(self) -> int:
        """−1 or 1 in profile, where the far eye and cheek are hidden. Otherwise 0."""
        left, right = (self.points[eye, 0].mean() for eye in EYES)
        return round(self.turn) if abs(self.turn) > PROFILE_TURN and right - left < PROFILE_EYES else 0

    @property
    def eye_widths(self) -> np.ndarray:
        return np.linalg.norm(self.points[[39, 45]] - self.points[[36, 42]], axis=1) + 1e-3

    @property
    def eye_gaps(self) -> np.ndarray:
        """Each eye's height, over their mean width."""
        heights = np.array([self.points[eye, 1] for eye in EYES])
        return (heights[:, [5, 4]] - heights[:, [1, 2]]).mean(1) / (
            EYE_WIDTH if self.facing else self.eye_widths.mean()
        )

    @property
    def outline(self) -> np.ndarray:
        """The face up to its brows."""
        if self.facing:
            order = slice(None, None, self.facing)
            return np.vstack(
                [self.jaw[order][:26], self.points[[57, 51, 27]], self.points[17:27][order][[2, 0]] - (0, 0.1)]
            )
        return np.vstack([self.jaw, self.points[[26, 24, 19, 17]] - (0, 0.1)])
