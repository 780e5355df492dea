"""What is done to a painting after either engine: the background, people left as they are, and alpha."""

import cv2
import numpy as np

from portrait_style.filters import blend
from portrait_style.images import Picture
from portrait_style.parsing.geometry import resized
from portrait_style.parsing.people import owners
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings

MATTE_SIDE = 2048  # For a larger result, the outline is found at no more than the photo's own size.
STRIP_ROWS = 512


def finish(painting: np.ndarray, shown: Portrait, settings: Settings) -> Picture:
    """`shown` is the photo in the painting's frame, at any size."""
    size = painting.shape[1::-1]
    alpha = None if shown.picture.alpha is None else cv2.resize(shown.picture.alpha, size)
    some_faces = settings.leaves_out(len(shown.faces))
    if some_faces or settings.background != "paint":
        photo = shown.resized(*size) if max(size) <= MATTE_SIDE else shown.fitted(max(size))
        people = cv2.resize(photo.matte, size)
        if some_faces:
            others = cv2.resize(np.isin(owners(shown), settings.faces, invert=True) * np.uint8(255), size)
            painting = _mixed(painting, resized(photo.rgb, *size), cv2.multiply(people, others, scale=1 / 255))
        if settings.background == "keep":
            painting = _mixed(resized(photo.rgb, *size), painting, people)
        if settings.background == "clear":
            alpha = people if alpha is None else cv2.multiply(people, alpha, scale=1 / 255)
    if alpha is not None:
        painting = cv2.bitwise_and(painting, painting, mask=alpha)  # What is cleared must not be recoverable.
    return Picture(
        painting, alpha, shown.picture.dpi if settings.dpi is None else (settings.dpi, settings.dpi), shown.picture.name
    )


def _mixed(under: np.ndarray, over: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`over` where a uint8 mask is 255. It goes strip by strip, since a blend's weights are larger than its picture."""
    mixed = np.empty_like(under)
    for top in range(0, len(mask), STRIP_ROWS):
        rows = slice(top, top + STRIP_ROWS)
        mixed[rows] = blend(under[rows], over[rows], mask[rows] / np.float32(255))
    return mixed
