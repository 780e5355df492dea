"""Finds what the parser takes for skin in an artwork, though it would look wrong as a sitter's: a collar, a cap."""

import cv2
import numpy as np

from portrait_style.filters import disc, smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask, scaling, shrink, transform
from portrait_style.parsing.regions import Region

FACE_SIDE = 64  # Colours are compared at this size.
# In standard deviations of the upper face's L, a and b, which count as at least these.
MOST_UNLIKE, LEAST_SPREADS = 2.7, (12, 1.5, 1.5)
LEAST_BEARD = 0.15  # Of the lower face.


def false_skin(labels: np.ndarray, rgb: np.ndarray, face: Face) -> np.ndarray:
    """A bool map of the skin whose colours the upper face lacks. Outlines and a beardless face are never false."""
    height, width = labels.shape
    size = tuple(max(round(side * min(FACE_SIDE / face.frame.side, 1)), 1) for side in (width, height))
    small = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    points = transform(face.landmarks, scaling((width, height), size))
    forehead = points[17:27] + 0.45 * (points[27] - points[33])
    upper, lower, mouth = (
        hull_mask(part, small.shape)
        for part in (np.vstack([forehead, points[[1, 15, 31, 35]]]), points[2:15], points[48:])
    )
    lab = smooth(cv2.cvtColor(shrink(rgb, *size), cv2.COLOR_RGB2Lab).astype(np.float32), 0.8)
    known = lab[upper & (small == Region.SKIN)]
    if len(known) < 30:
        return np.zeros(labels.shape, bool)
    offsets, spread = lab - known.mean(0), np.cov(known.T) + np.diag(np.square(LEAST_SPREADS))
    unlike = np.einsum("yxc,yxc->yx", offsets @ np.linalg.inv(spread), offsets) > MOST_UNLIKE**2
    bearded = np.count_nonzero(small[lower] == Region.HAIR) > LEAST_BEARD * np.count_nonzero(lower)
    trusted = upper | mouth if bearded else cv2.dilate((upper | hull_mask(points, small.shape)).view(np.uint8), disc(2))
    # Only what is broad within the skin, or lies along a beard: an outline is thin.
    suspect = unlike & ((small == Region.SKIN) | (lower & bearded)) & (trusted == 0)
    broad = cv2.dilate(cv2.erode(suspect.view(np.uint8), disc(2)), disc(3))
    return (cv2.resize(broad, (width, height)) > 0) & (labels == Region.SKIN)
