"""What is done to a painting after either engine: the background, people left as they are, and alpha."""

import cv2
import numpy as np

from portrait_style.filters import blend
from portrait_style.images import Picture
from portrait_style.parsing.people import owners
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings


def finish(painting: np.ndarray, shown: Portrait, settings: Settings) -> Picture:
    """`shown` is the photo in the painting's frame, at any size."""
    size = painting.shape[1::-1]
    alpha = None if shown.picture.alpha is None else cv2.resize(shown.picture.alpha, size)
    some_faces = settings.leaves_out(len(shown.faces))
    if some_faces or settings.background != "paint":
        photo = shown.resized(*size)
        people = photo.matte / np.float32(255)
        if some_faces:
            others = cv2.resize(np.isin(owners(shown), settings.faces, invert=True).astype(np.float32), size)
            painting = blend(painting, photo.rgb, people * others)
        if settings.background == "keep":
            painting = blend(photo.rgb, painting, people)
        if settings.background == "clear":
            alpha = (people * (255 if alpha is None else alpha) + 0.5).astype(np.uint8)
    if alpha is not None:
        painting = cv2.bitwise_and(painting, painting, mask=alpha)  # What is cleared must not be recoverable.
    return Picture(
        painting, alpha, shown.picture.dpi if settings.dpi is None else (settings.dpi, settings.dpi), shown.picture.name
    )
