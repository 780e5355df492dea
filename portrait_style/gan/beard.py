"""Gives an avatar its sitter's beard, which the anime set cannot teach."""

import cv2
import numpy as np

from portrait_style.filters import blend
from portrait_style.gan.sketch import jaw_line
from portrait_style.parsing.geometry import hull_mask
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import SUBPIXEL_BITS, cubic, fixed_point
from portrait_style.parsing.regions import Region

COLOUR = (48, 36, 34)
# For each side of the face, a zone spans a stretch of the way from some landmarks to others.
CHEEKS = ([2, 41, 31], [14, 46, 35])
ZONES = {
    "chin": ((0.08, 0.5), (([6, 7, 8], [59, 58, 57]), ([10, 9, 8], [55, 56, 57]))),
    "lip": ((0.05, 0.6), (([49, 50], [32, 33]), ([53, 52], [34, 33]))),
    "jaw": ((0.12, 0.4), (([4, 5], [48, 48]), ([12, 11], [54, 54]))),
}
# Shadow alone darkens a chin and a lip by less than this together, in log red.
LEAST_DARKNESS = 0.62


def add_beard(avatar: np.ndarray, head: Portrait) -> np.ndarray:
    """As dark and as far up the jaw as the sitter's. A white or fair beard is not seen."""
    dark = _darkness(head)
    if dark["chin"] < 0.3 or dark["chin"] + 0.7 * dark["lip"] < LEAST_DARKNESS:
        return avatar
    points = (head.faces[0].landmarks + 0.5) / len(head.rgb)
    cover = np.zeros(avatar.shape[:2], np.uint8)
    shapes = [(_along_jaw(points, full=dark["jaw"] > 0.35), dark["chin"]), (_moustache(points), 1.5 * dark["lip"])]
    for outline, darkness in shapes:
        ink = round(np.interp(darkness, (0.1, 0.4, 1.1), (0, 105, 230)))
        cv2.fillPoly(cover, [fixed_point(outline * len(avatar) - 0.5)], ink, cv2.LINE_AA, SUBPIXEL_BITS)
    return blend(avatar, np.minimum(avatar, np.array(COLOUR, np.uint8)), cover / np.float32(255))


def _darkness(head: Portrait) -> dict[str, float]:
    """How much darker than the cheek each zone is, on the side where it is less so: a shadow falls on one."""
    points, red = head.faces[0].landmarks, np.log(head.rgb[..., 0] + np.float32(20))
    skin = cv2.resize(head.probabilities[..., Region.SKIN], red.shape[::-1]) > 0.5

    def level(corners: np.ndarray) -> float:
        values = red[hull_mask(corners, red.shape) & skin]
        return float(np.partition(values, len(values) // 3)[len(values) // 3]) if len(values) > 5 else np.nan

    cheeks = [level(points[cheek]) for cheek in CHEEKS]
    darkness = {}
    for name, (shares, sides) in ZONES.items():
        zones = (np.vstack([points[a] + (points[b] - points[a]) * share for share in shares]) for a, b in sides)
        darkness[name] = float(np.nan_to_num(np.subtract(cheeks, [level(zone) for zone in zones])).min())
    return darkness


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
