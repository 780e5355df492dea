"""Gives a painting the artwork's contrast at each size of detail: soft for sfumato, biting for pen and ink."""

import functools
from itertools import pairwise

import cv2
import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, HAIR, HAT, SKIN, Materials
from portrait_style.filters import blend, smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import crop

SIGMAS = (0.006, 0.016, 0.05, 0.14)  # In face sides: where one band of detail ends and the next begins.
LEAST_FACE_SIDE = 110  # A smaller face has the bands of one this size.
# By band, for lightness and for chroma.
LEAST_GAINS = ((0.7, 0.4), (0.55, 0.45), (0.6, 0.55), (0.65, 0.6))
MOST_GAINS = ((2.0, 1.6), (1.65, 1.7), (1.6, 1.7), (1.5, 1.6))
SMALL_FACES = (0.11, 0.2)  # A face's side over the picture's.
HEAD, MEASURED_SIDE = 1.45, 224  # In face sides, and at most in pixels.
SHARES = {BACKGROUND: 0.6, SKIN: 1.0, HAIR: 1.0, CLOTH: 0.7, HAT: 0.8, BEARD: 1.0}


def head_contrasts(rgb: np.ndarray, face: Face, face_side: float) -> np.ndarray:
    """(bands, 2): the spread of lightness and of chroma in each band, over a head that is seen at that size."""
    head, unit = _head(rgb, face, face_side)
    return _contrasts(_bands(cv2.cvtColor(head, cv2.COLOR_RGB2YCrCb), unit))


def accented(
    colours: np.ndarray,
    materials: Materials,
    spared: np.ndarray,
    resting: np.ndarray,
    face: Face,
    wanted: np.ndarray,
    power: float = 1,
) -> np.ndarray:
    """Both maps are float32: of what may gain contrast but not lose it, and of what has the artwork's already."""
    head, unit = _head(colours, face, materials.unit)
    # A face that is small in the picture has no contrast to spare.
    smallness = np.interp(materials.unit / max(colours.shape), SMALL_FACES, (0.7, 0))
    least, most = np.power(LEAST_GAINS, power) * (1 - smallness) + smallness, np.power(MOST_GAINS, power)
    gains = ((wanted + 0.3) / (_contrasts(_bands(head, unit)) + 0.3)).clip(least, most)
    # Bands overlap, so a gain in one shows in its neighbours too.
    tried = _bands(_regained(head, unit, gains), unit)
    gains = (gains * (wanted + 0.3) / (_contrasts(tried) + 0.3)).clip(least, most)
    unit = max(materials.unit, LEAST_FACE_SIDE)
    result = blend(colours, _regained(colours, unit, gains), materials.spread_out(SHARES) * (1 - 0.5 * resting))
    # A beard that faded would be another person's.
    spared = cv2.max(spared, materials.spread_out({BEARD: 0.7})) if BEARD in materials.masks else spared
    x, y, width, height = cv2.boundingRect((spared > 0.1).view(np.uint8))
    if width and (gains < 1).any():
        faces = np.s_[y : y + height, x : x + width]
        result[faces] = blend(result[faces], _regained(colours[faces], unit, gains.clip(1)), spared[faces])
    return result


def _head(colours: np.ndarray, face: Face, face_side: float) -> tuple[np.ndarray, float]:
    """And the face's side in it."""
    side = min(round(HEAD * face_side), MEASURED_SIDE)
    return crop(colours, face.frame.scaled(HEAD), max(side, 8), cv2.BORDER_REFLECT), max(side / HEAD, LEAST_FACE_SIDE)


def _bands(colours: np.ndarray, unit: float) -> list[np.ndarray]:
    blurs = [colours, *(smooth(colours, sigma * unit) for sigma in SIGMAS)]
    return [cv2.subtract(sharp, soft, dtype=cv2.CV_16S) for sharp, soft in pairwise(blurs)]


def _contrasts(bands: list[np.ndarray]) -> np.ndarray:
    spreads = np.array([cv2.meanStdDev(band)[1].ravel() for band in bands])
    return np.column_stack([spreads[:, 0], np.hypot(spreads[:, 1], spreads[:, 2])])


def _regained(colours: np.ndarray, unit: float, gains: np.ndarray) -> np.ndarray:
    # Gains on the bands are weights on the picture and its blurs. The broad ones are summed at half size.
    weights = np.diff(gains[:, [0, 1, 1]], axis=0, prepend=0, append=1).T.tolist()
    fine, *broad = (sigma * unit for sigma in SIGMAS)
    planes = []
    for plane, (of_plane, of_fine, *of_broad) in zip(cv2.split(colours), weights, strict=True):
        half = cv2.resize(plane, None, fx=0.5, fy=0.5) if min(plane.shape) > 1 else plane
        parts = (smooth(half, sigma / 2) * np.float32(weight) for sigma, weight in zip(broad, of_broad, strict=True))
        soft = cv2.resize(functools.reduce(cv2.add, parts), plane.shape[::-1])
        sharp = cv2.addWeighted(plane, of_plane, smooth(plane, fine), of_fine, 0, dtype=cv2.CV_32F)
        planes.append(cv2.add(sharp, soft, dtype=cv2.CV_8U))
    return cv2.merge(planes)
