"""Gives a painting the artwork's contrast at each size of detail: soft for sfumato, biting for pen and ink."""

import functools
from itertools import pairwise

import cv2
import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, BEARD, CLOTH, HAIR, HAT, SKIN, Materials
from portrait_style.filters import blend, smooth, to_bytes
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import crop

SIGMAS = (0.006, 0.016, 0.05, 0.14)  # In face sides: where one band of detail ends and the next begins.
LEAST_FACE_SIDE = 110  # A smaller face has the bands of one this size.
# By band, for lightness and for chroma.
LEAST_GAINS = ((0.9, 0.5), (0.65, 0.55), (0.7, 0.7), (0.75, 0.85))
MOST_GAINS = ((2.6, 1.2), (1.7, 1.3), (1.4, 1.3), (1.2, 1.2))
SMALL_FACES = (0.11, 0.2)  # A face's side over the picture's.
HEAD, MEASURED_SIDE = 1.45, 224  # In face sides, and at most in pixels.
SHARES = {BACKGROUND: 0.6, SKIN: 1.0, HAIR: 1.0, CLOTH: 0.7, HAT: 0.8, BEARD: 1.0}


def head_contrasts(rgb: np.ndarray, face: Face, face_side: float) -> np.ndarray:
    """(bands, 2): the spread of lightness and of chroma in each band, over a head that is seen at that size."""
    head, unit = _head(rgb, face, face_side)
    return _contrasts(_bands(cv2.cvtColor(head, cv2.COLOR_RGB2YCrCb), unit))


def accented(
    colours: np.ndarray, materials: Materials, spared: np.ndarray, face: Face, wanted: np.ndarray
) -> np.ndarray:
    """`spared` is a float32 map of what may gain contrast but not lose it."""
    head, unit = _head(colours, face, materials.unit)
    # A face that is small in the picture has no contrast to spare.
    smallness = np.interp(materials.unit / max(colours.shape), SMALL_FACES, (0.7, 0))
    least = np.array(LEAST_GAINS) * (1 - smallness) + smallness
    gains = ((wanted + 0.3) / (_contrasts(_bands(head, unit)) + 0.3)).clip(least, MOST_GAINS)
    # Bands overlap, so a gain in one shows in its neighbours too.
    tried = _bands(_regained(head, unit, gains), unit)
    gains = (gains * (wanted + 0.3) / (_contrasts(tried) + 0.3)).clip(least, MOST_GAINS)
    unit = max(materials.unit, LEAST_FACE_SIDE)
    result = blend(colours, _regained(colours, unit, gains), materials.spread_out(SHARES))
    x, y, width, height = cv2.boundingRect((spared > 0.05).view(np.uint8))
    if width:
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
    weights = np.diff(gains[:, [0, 1, 1]], axis=0, prepend=0, append=1)
    fine, *broad = (sigma * unit for sigma in SIGMAS)
    half = cv2.resize(colours, None, fx=0.5, fy=0.5) if min(colours.shape[:2]) > 1 else colours
    blurs = (smooth(half, sigma / 2).astype(np.float32) for sigma in broad)
    parts = (cv2.transform(blur, np.diag(weight)) for blur, weight in zip(blurs, weights[2:], strict=True))
    total: np.ndarray = cv2.resize(functools.reduce(cv2.add, parts), colours.shape[1::-1])
    for picture, weight in ((colours, weights[0]), (smooth(colours, fine), weights[1])):
        total += cv2.transform(picture.astype(np.float32), np.diag(weight))
    return to_bytes(total, 1, 0)
