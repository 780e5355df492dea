"""Draws the facial parts into the regions, from the landmarks."""

import cv2
import numpy as np

from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import BROWS, EYES, NOSE
from portrait_style.parsing.regions import Region

# Each part lies between a cubic through its upper points and one through its lower points.
EYE_CURVES = (([36, 37, 38, 39], [36, 41, 40, 39]), ([42, 43, 44, 45], [42, 47, 46, 45]))
LIP_TOP, LIP_BOTTOM = [48, 49, 50, 51, 52, 53, 54], [48, 59, 58, 57, 56, 55, 54]
GAP_TOP, GAP_BOTTOM = [60, 61, 62, 63, 64], [60, 67, 66, 65, 64]
# The layout has one line of points a brow, along its top. Its depth below them, in face sides:
BROW_DEPTHS = np.array([0.012, 0.04, 0.05, 0.05, 0.04])
IRIS_RADIUS = 0.047  # In face sides: an iris is about 12 mm wide, and the eyes are 63 mm apart.
MOST_SQUINT = 0.14  # In widths of an eye.
SUBPIXEL_BITS = 4


def _bezier_basis(along: np.ndarray) -> np.ndarray:
    return (1, 3, 3, 1) * along[:, None] ** np.arange(4) * (1 - along[:, None]) ** np.arange(3, -1, -1)


def cubic(points: np.ndarray, count: int = 24) -> np.ndarray:
    """`count` points on the cubic that ends at the first and last of `points` and best fits the rest."""
    lengths = np.cumsum([0, *(np.hypot(*np.diff(points, axis=0).T) + 1e-6)])
    basis = _bezier_basis(lengths / lengths[-1])
    handles = np.linalg.lstsq(basis[:, 1:3], points - basis[:, [0, 3]] @ points[[0, -1]], rcond=1e-3)[0]
    return _bezier_basis(np.linspace(0, 1, count)) @ np.vstack([points[0], handles, points[-1]])


def between(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    return np.vstack([cubic(upper), cubic(lower)[::-1]])


def part_outlines(face: Face) -> list[tuple[Region, np.ndarray]]:
    """A polygon for each part but the irises, in the order of drawing."""
    points, frame = face.landmarks, face.frame
    down = np.array([-np.sin(frame.angle), np.cos(frame.angle)]) * frame.side
    outlines = [(Region.NOSE, cv2.convexHull(points[NOSE])[:, 0])]
    for brow, depths in zip(BROWS, (BROW_DEPTHS, BROW_DEPTHS[::-1]), strict=True):
        outlines.append((Region.BROW, between(points[brow] - 0.008 * down, points[brow] + np.outer(depths, down))))
    outlines += [(Region.EYE, between(points[upper], points[lower])) for upper, lower in EYE_CURVES]
    return [
        *outlines,
        (Region.UPPER_LIP, between(points[LIP_TOP], points[GAP_TOP])),
        (Region.LOWER_LIP, between(points[GAP_BOTTOM], points[LIP_BOTTOM])),
        (Region.MOUTH, between(points[GAP_TOP], points[GAP_BOTTOM])),
    ]


def fixed_point(points: np.ndarray) -> np.ndarray:
    """For OpenCV's drawing functions, with `shift=SUBPIXEL_BITS`."""
    return np.round(points * (1 << SUBPIXEL_BITS)).astype(np.int32)


def draw_parts(labels: np.ndarray, rgb: np.ndarray, face: Face) -> None:
    """In place. Hair, hats and dark glasses stay in front of the parts."""
    margin = 0.1 * face.frame.side
    x0, y0 = np.maximum(face.landmarks.min(0) - margin, 0).astype(int)
    x1, y1 = np.maximum(face.landmarks.max(0) + margin + 1, 0).astype(int)
    window = labels[y0:y1, x0:x1]
    if window.size == 0:
        return
    face = face.moved(np.array([[1, 0, -x0], [0, 1, -y0]]))
    grey = cv2.cvtColor(rgb[y0:y1, x0:x1], cv2.COLOR_RGB2GRAY)
    parts = np.zeros_like(window)
    for region, outline in part_outlines(face):
        cv2.fillPoly(parts, [fixed_point(outline)], int(region), shift=SUBPIXEL_BITS)
    _draw_irises(parts, grey, face)
    visible = window == Region.SKIN
    glasses = window == Region.GLASSES
    if glasses.any() and visible.any() and np.median(grey[glasses]) > 0.55 * np.median(grey[visible]):
        visible |= glasses & ((parts == Region.EYE) | (parts == Region.IRIS))
    visible |= window == Region.BEARD  # The parser is too coarse to spare thin lips.
    np.copyto(window, parts, where=visible & (parts > 0))


def _draw_irises(parts: np.ndarray, grey: np.ndarray, face: Face) -> None:
    """An iris is the darkest disc that slides along its eye, between the lids. Both eyes look about the same way."""
    radius, slides = IRIS_RADIUS * face.frame.side, np.linspace(-0.27, 0.27, 13)
    eyes, darkness = [], []
    for eye in (face.landmarks[points] for points in EYES):
        x0, y0 = np.maximum(eye.min(0) - radius, 0).astype(int)
        x1, y1 = np.maximum(eye.max(0) + radius + 1, 0).astype(int)
        ys, xs = np.nonzero(parts[y0:y1, x0:x1] == Region.EYE)
        ys, xs = ys + y0, xs + x0
        centres = eye[[1, 2, 4, 5]].mean(0) + np.outer(slides, eye[3] - eye[0])
        discs = np.hypot(xs - centres[:, :1], ys - centres[:, 1:]) <= radius
        # In proportion, so that an eye in shadow has as much say as a lit one.
        light = np.log(grey[ys, xs] + 20.0)
        eyes.append((ys, xs, discs))
        darkness.append(discs @ (light.sum() / max(len(light), 1) - light))
    together = np.abs(np.subtract.outer(slides, slides)) <= MOST_SQUINT
    best = np.unravel_index(np.where(together, np.add.outer(*darkness), -np.inf).argmax(), together.shape)
    for (ys, xs, discs), slide in zip(eyes, best, strict=True):
        parts[ys[discs[slide]], xs[discs[slide]]] = Region.IRIS
