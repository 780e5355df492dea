"""Completes a head that its photo cuts off. Beyond the edge a crop holds only a smear."""

import dataclasses

import cv2
import numpy as np

from portrait_style.filters import blend, sample, smooth
from portrait_style.parsing.geometry import by_triples, scaling, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region, likeliest

INSET = 0.015  # Of the crop's side: the parser is unsure this near the photo's edge.
# A cut is closed with a cap that narrows by this much for each step outwards.
TAPER = 1.7


def completed(head: Portrait, to_photo: np.ndarray, photo_size: tuple[int, ...]) -> Portrait:
    """`head` is a square, upright crop, and `to_photo` the (2, 3) map from its pixels to the photo's."""
    side, cells = len(head.rgb), len(head.probabilities)
    matrix = to_photo @ np.vstack([scaling((cells, cells), (side, side)), [0, 0, 1]])
    here = np.dstack(np.meshgrid(*[np.arange(cells, dtype=np.float32)] * 2))
    inset = np.minimum(INSET * cells * np.hypot(*matrix[:, 0]), np.divide(photo_size, 4))
    within = transform(here, matrix).clip(inset, np.subtract(photo_size, 1) - inset)
    nearest = transform(within, cv2.invertAffineTransform(matrix))
    beyond = np.linalg.norm(nearest - here, axis=2)
    if beyond.max() < 1:
        return head
    probabilities = by_triples(lambda part: sample(part, nearest), head.probabilities)
    regions, points = likeliest(probabilities), head.faces[0].landmarks * cells / side
    brows, eyes, chin = points[17:27, 1].min(), points[36:48, 1].mean(), points[8, 1]
    if (regions == Region.HAIR).mean() > 0.05:
        hairline = brows - 0.4 * (chin - eyes)
        probabilities[(beyond > 1) & (regions == Region.SKIN) & (here[..., 1] < hairline)] = _only(
            Region.HAIR, probabilities
        )
    # Below the chin, neck and clothes go straight on.
    depth = cv2.distanceTransform((regions != Region.BACKGROUND).view(np.uint8), cv2.DIST_L2, 3)
    cleared = (beyond > 1) & (depth > 0) & (depth < TAPER * beyond) & (here[..., 1] < chin)
    if not cleared.any():
        return dataclasses.replace(head, known_probabilities=probabilities)
    probabilities[cleared] = _only(Region.BACKGROUND, probabilities)
    behind = np.median(cv2.resize(head.rgb, (cells, cells))[regions == Region.BACKGROUND], 0).astype(np.uint8)
    cover = (smooth(cv2.resize(cleared.astype(np.float32), (side, side)), 2.5) * 2).clip(max=1)
    picture = dataclasses.replace(head.picture, rgb=blend(head.rgb, np.full_like(head.rgb, behind), cover))
    return dataclasses.replace(head, picture=picture, known_probabilities=probabilities)


def _only(region: Region, probabilities: np.ndarray) -> np.ndarray:
    return np.arange(probabilities.shape[2]) == region
