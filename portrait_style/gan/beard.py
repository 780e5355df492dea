"""Gives an avatar its sitter's beard, which the anime set cannot teach."""

import cv2
import numpy as np

from portrait_style.filters import blend, sample
from portrait_style.gan.sketch import jaw_line
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import SUBPIXEL_BITS, cubic, fixed_point
from portrait_style.parsing.regions import Region

# A zone spans a stretch of the way from some landmarks to others.
ZONES = {
    "chin": ((0.08, 0.5), [6, 7, 8, 9, 10], [59, 58, 57, 56, 55]),
    "lip": ((0.05, 0.6), [49, 50, 52, 53], [32, 33, 33, 34]),
    "jaw": ((0.12, 0.4), [4, 5, 11, 12], [48, 48, 54, 54]),
}


def add_beard(avatar: np.ndarray, head: Portrait) -> np.ndarray:
    """In the colour of the sitter's, and as far up the jaw."""
    beard = cv2.resize(head.probability(Region.BEARD), head.rgb.shape[1::-1])
    if not (beard > 0.5).any():
        return avatar
    points = head.faces[0].landmarks
    grown = {name: _mean_over(beard, points, *zone) for name, zone in ZONES.items()}
    colours = head.rgb[beard > 0.5]
    colour = np.percentile(colours, 30, axis=0).astype(np.uint8)
    points = (points + 0.5) / len(head.rgb)
    cover = np.zeros(avatar.shape[:2], np.uint8)
    for outline, zone in ((_along_jaw(points, full=grown["jaw"] > 0.5), "chin"), (_moustache(points), "lip")):
        ink = round(np.interp(grown[zone], (0.15, 0.4), (0, 235)))
        cv2.fillPoly(cover, [fixed_point(outline * len(avatar) - 0.5)], ink, cv2.LINE_AA, SUBPIXEL_BITS)
    return blend(avatar, np.full_like(avatar, colour), cover / np.float32(255))


def _mean_over(
    values: np.ndarray, points: np.ndarray, stretch: tuple[float, float], starts: list[int], ends: list[int]
) -> float:
    places = (
        points[starts] + (points[ends] - points[starts]) * np.linspace(*stretch, 5, dtype=np.float32)[:, None, None]
    )
    return float(sample(values, places).mean())


def _along_jaw(points: np.ndarray, full: bool) -> np.ndarray:
    jaw = jaw_line(points)[slice(7, -7) if full else slice(18, -18)]
    along = np.linspace(-1, 1, len(jaw))[:, None]
    tufts = np.arange(len(jaw))[:, None] % 2
    inwards = points[[48, 54, 57]].mean(0) - jaw
    inwards /= np.linalg.norm(inwards, axis=1, keepdims=True) + 1e-6
    depth = 0.55 * np.linalg.norm(points[8] - points[57]) * (1 - along**4) + 0.006
    return np.vstack([jaw - inwards * (0.004 + 0.008 * tufts), (jaw + inwards * depth * (1 - 0.18 * tufts))[::-1]])


def _moustache(points: np.ndarray) -> np.ndarray:
    lip = cubic(points[[48, 61, 62, 63, 54]], 15)
    along = np.linspace(-1, 1, len(lip))[:, None]
    lower = lip.mean(0) + (lip - lip.mean(0)) * (0.92, 1) + (0.014 * along**4 - 0.01) * (0, 1)
    thickness = 0.019 * (1 - along**4) * (1 - 0.4 * (along == 0))
    return np.vstack([lower, (lower - thickness * (0, 1))[::-1]])
