"""Where a face is: its landmarks' layout, its three anchors, and square crops that follow it.

The anchors of a face are the centres of its two eyes, the picture's left one first, and of its mouth.
Coordinates are (x, y) with pixel centres on whole numbers.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

JAW = slice(0, 17)
BROWS = (slice(17, 22), slice(22, 27))
NOSE = slice(27, 36)
EYES = (slice(36, 42), slice(42, 48))
MOUTH_CORNERS = [48, 54]

# Each landmark's counterpart in a mirrored picture.
MIRRORED_LANDMARKS = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40, 54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1
]

# (3, 68): multiplies landmarks into anchors.
ANCHOR_WEIGHTS = np.zeros((3, 68), np.float32)
ANCHOR_WEIGHTS[0, EYES[0]] = ANCHOR_WEIGHTS[1, EYES[1]] = 1 / 6
ANCHOR_WEIGHTS[2, MOUTH_CORNERS] = 1 / 2

# In an avatar the eyes are level, half-way down, and this share of its side apart.
EYE_DISTANCE = 0.26

# What the parsing networks see beyond a picture's edge, in training and in use.
PADDING_GREY = 128


@dataclass(frozen=True)
class Frame:
    """A square in a picture, turned clockwise by `angle` radians about its centre."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def scaled(self, factor: float, down: float = 0.0) -> "Frame":
        """`factor` times as large, and moved towards its own bottom by `down` of its present side."""
        step = down * self.side
        x, y = self.x - step * math.sin(self.angle), self.y + step * math.cos(self.angle)
        return Frame(x, y, self.side * factor, self.angle)

    def to_picture(self, size: int) -> np.ndarray:
        """The (2, 3) map from the pixels of a `size`² crop to those of the picture."""
        cos, sin = (self.side / size * turn(self.angle) for turn in (math.cos, math.sin))
        middle = (size - 1) / 2
        return np.array([[cos, -sin, self.x - middle * (cos - sin)], [sin, cos, self.y - middle * (sin + cos)]])

    def to_crop(self, size: int) -> np.ndarray:
        return cv2.invertAffineTransform(self.to_picture(size))


def face_frame(anchors: np.ndarray) -> Frame:
    """The square that a face roughly fills. Its side holds when the head turns or nods."""
    left, right, mouth = np.asarray(anchors, np.float64)
    eyes = (left + right) / 2
    across, down = right - left, mouth - eyes
    axis = across + np.array([down[1], -down[0]])
    x, y = eyes + 0.35 * down
    return Frame(x, y, max(2 * math.hypot(*across), 1.8 * math.hypot(*down), 1.0), math.atan2(axis[1], axis[0]))


def avatar_frame(anchors: np.ndarray) -> Frame:
    """The square of an avatar: the head upright, with its hair."""
    left, right, mouth = np.asarray(anchors, np.float64)
    eyes, across = (left + right) / 2, right - left
    # A turned head's eyes are closer together, which must not enlarge it.
    distance = max(math.hypot(*across), 0.82 * math.hypot(*(mouth - eyes)), 1.0)
    return Frame(eyes[0], eyes[1], distance / EYE_DISTANCE, math.atan2(across[1], across[0]))


def transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (points @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)


def hull_mask(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A bool map of `shape`: the convex hull of float32 points."""
    mask = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(points).round().astype(np.int32), 1)
    return mask > 0


def mirrored(matrix: np.ndarray, width: int) -> np.ndarray:
    """The map of the same view, flipped from left to right."""
    return matrix @ [[-1, 0, width - 1], [0, 1, 0], [0, 0, 1]]


def shrink(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resize without aliasing. Whole halvings come first, since OpenCV's general area filter is slow."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        half = (pixels.shape[1] + 1) // 2, (pixels.shape[0] + 1) // 2
        pixels = cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Shrunk without aliasing, or enlarged cubically."""
    if width <= pixels.shape[1]:
        return shrink(pixels, width, height)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)


def view(
    pixels: np.ndarray,
    matrix: np.ndarray,
    size: tuple[int, int],
    method: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_REPLICATE,
) -> np.ndarray:
    """A picture of `size` whose pixel p shows `pixels` at `matrix` @ p, without aliasing."""
    step = math.sqrt(abs(np.linalg.det(matrix[:, :2])))
    if step > 1.5 and method != cv2.INTER_NEAREST:
        seen = transform(np.array([(0, 0), (size[0], 0), (0, size[1]), size]) - 0.5, matrix)
        x0, y0 = (seen.min(0) - step).clip(0, np.array(pixels.shape[1::-1]) - 1).astype(int)
        x1, y1 = np.maximum(seen.max(0) + step, (x0, y0)).astype(int) + 1
        part = pixels[y0:y1, x0:x1]
        # Not all the way, or the warp would blur it a second time.
        pixels = shrink(part, *(math.ceil(side * 1.3 / step) for side in part.shape[1::-1]))
        to_part = np.vstack([matrix, [0, 0, 1]]) - [[0, 0, x0], [0, 0, y0], [0, 0, 0]]
        matrix = scaling(part.shape[1::-1], pixels.shape[1::-1]) @ to_part
    flags = method | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=border, borderValue=(PADDING_GREY,) * 3)


def by_triples(operation: Callable[[np.ndarray], np.ndarray], maps: np.ndarray) -> np.ndarray:
    """`operation` on three channels at a time, for regions' probabilities: many OpenCV functions take at most four."""
    parts = np.dsplit(maps, range(3, maps.shape[2], 3))
    return np.dstack([operation(np.ascontiguousarray(part)) for part in parts])


def scaling(size: Sequence[int], new_size: Sequence[int]) -> np.ndarray:
    """The (2, 3) map from a picture's pixels to those of a resized copy."""
    scale = np.divide(new_size, size)
    return np.column_stack([np.diag(scale), (scale - 1) / 2])


def quarter_turns(size: Sequence[int], turns: int) -> np.ndarray:
    """The (2, 3) map from the pixels of a picture of `size` to those of `np.rot90(picture, turns)`."""
    matrix, (width, height) = np.eye(3), size
    for _ in range(turns % 4):
        matrix, width, height = [[0, 1, 0], [-1, 0, width - 1], [0, 0, 1]] @ matrix, height, width
    return matrix[:2]


def turned(pixels: np.ndarray, turns: int) -> np.ndarray:
    """By quarter turns against the clock. OpenCV is several times as fast, but cannot take seven channels."""
    if turns % 4 and pixels.dtype == np.uint8:
        return cv2.rotate(
            pixels, (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)[turns % 4 - 1]
        )
    return np.ascontiguousarray(np.rot90(pixels, turns))


def crop(rgb: np.ndarray, frame: Frame, size: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """The content of `frame` as a `size`² picture."""
    return view(rgb, frame.to_picture(size), (size, size), border=border)
