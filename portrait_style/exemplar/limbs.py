"""Finds the hands and arms that the parser missed, by the colour of the sitter's own skin."""

from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.exemplar.materials import BACKGROUND, CLOTH, SKIN
from portrait_style.filters import disc, smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask, scaling, shrink
from portrait_style.parsing.portrait import Portrait

SIDE = 200
BINS = (4, 48, 48)  # Of Y, Cr and Cb.
SURE = 0.95
# The odds of skin at which a pixel begins to count as skin, and at which it does wholly.
ODDS = (0.7, 2.0)
MOST_EVIDENCE = 60.0
HEAD = 1.05  # A radius, in face sides.


def with_limbs(photo: Portrait) -> tuple[np.ndarray, np.ndarray]:
    """Its labels and its matte. A user's labels stand as they are."""
    if photo.known_labels is not None or not photo.faces:
        return photo.labels, photo.matte
    size = photo.size_with_longer_side(SIDE)
    colours = cv2.cvtColor(shrink(photo.rgb, *size), cv2.COLOR_RGB2YCrCb)
    labels = cv2.resize(photo.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    skin, cloth, ground = (cv2.resize(photo.probability(one), size) for one in (SKIN, CLOTH, BACKGROUND))
    on_faces = np.any(
        [hull_mask(face.landmarks * size[0] / photo.rgb.shape[1], labels.shape) for face in photo.faces], 0
    )
    as_skin = _commonness(colours, on_faces & (labels == SKIN))
    odds = np.zeros_like(skin)
    # A wall or a coat of the skin's colour is no evidence, since that colour is then common in it too.
    for material, own, rival in ((BACKGROUND, ground, 1 - ground), (CLOTH, cloth, skin)):
        evidence = as_skin / (_commonness(colours, own > SURE) + as_skin / MOST_EVIDENCE + 1e-4)
        np.copyto(odds, evidence * np.sqrt(rival.clip(0) / (own + 0.01)), where=labels == material)
    found: np.ndarray = np.interp(odds, ODDS, (0, 255)).astype(np.uint8)
    # What is thin is a mixed pixel at an outline, and what stands apart is not the sitter's.
    found = cv2.morphologyEx(cv2.morphologyEx(found, cv2.MORPH_CLOSE, disc(1)), cv2.MORPH_OPEN, disc(2))
    _, parts = cv2.connectedComponents(((found > 0) | (labels != BACKGROUND)).view(np.uint8))
    found *= np.isin(parts, parts[labels == SKIN])
    found *= _reaching_from_heads(found, [face.moved(scaling(photo.rgb.shape[1::-1], size)) for face in photo.faces])
    if not found.any():
        return photo.labels, photo.matte
    joined = cv2.morphologyEx(cv2.max(found, (labels == SKIN) * np.uint8(255)), cv2.MORPH_CLOSE, disc(2))
    found = cv2.resize(smooth(cv2.min(joined, cv2.dilate(found, disc(3))), 0.7), photo.labels.shape[::-1])
    missed = (found > 127) & ((photo.labels == BACKGROUND) | (photo.labels == CLOTH))
    if photo.picture.alpha is not None:
        missed &= photo.picture.alpha > 0
    return np.where(missed, np.uint8(SKIN), photo.labels), cv2.max(
        photo.matte, cv2.addWeighted(found, 3, found, 0, -255)
    )


def _reaching_from_heads(found: np.ndarray, faces: Sequence[Face]) -> np.ndarray:
    """Leaves out the parts that lie wholly beside a face: they would be lumps on it, and a hand has an arm."""
    away = np.ones_like(found)
    for frame in (face.frame for face in faces):
        cv2.circle(away, (round(frame.x), round(frame.y)), round(HEAD * frame.side), 0, cv2.FILLED)
    _, parts = cv2.connectedComponents((found > 0).view(np.uint8))
    return np.isin(parts, parts[away > 0])


def _commonness(colours: np.ndarray, where: np.ndarray) -> np.ndarray:
    """For each pixel, the share of those under a mask that have about its colour."""
    counts = cv2.calcHist([colours], [0, 1, 2], where.view(np.uint8), BINS, [0, 256] * 3)
    shares = np.stack([smooth(plane, 0.6) for plane in counts]) / (counts.sum() + 1)
    shares = 0.5 * shares + 0.25 * (shares[[0, 0, 1, 2]] + shares[[1, 2, 3, 3]])
    return shares[tuple(np.moveaxis(colours.astype(np.int32) * BINS >> 8, 2, 0))]
