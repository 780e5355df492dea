"""What is done to a painting after either engine: the background, people left as they are, and alpha."""

from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.filters import blend, strips
from portrait_style.images import Picture
from portrait_style.parsing.people import owners
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings

MATTE_SIDE = 2048  # For a larger result, the outline is found at no more than the photo's own size.


def finish(painting: np.ndarray, shown: Portrait, settings: Settings, *, in_place: bool = False) -> Picture:
    """`shown` is the photo in the painting's frame, at any size."""
    size = painting.shape[1::-1]
    dpi = shown.picture.dpi if settings.dpi is None else (settings.dpi, settings.dpi)
    alpha = None if shown.picture.alpha is None else cv2.resize(shown.picture.alpha, size)
    some_faces = settings.leaves_out(len(shown.faces))
    needs_matte = some_faces or settings.background != "paint"
    if not in_place and (needs_matte or alpha is not None):
        painting = painting.copy()
    if needs_matte:
        photo = shown.resized(*size) if max(size) <= MATTE_SIDE else shown.fitted(max(size))
        if some_faces or settings.background == "keep":
            _restore_photo(painting, photo, owners(shown) if some_faces else None, settings)
        if settings.background == "clear":
            people = cv2.resize(photo.matte, size)
            alpha = people if alpha is None else cv2.multiply(people, alpha, alpha, scale=1 / 255)
    if alpha is not None:
        for rows in strips(painting):  # What is cleared must not be recoverable.
            painting[rows] = cv2.bitwise_and(painting[rows], painting[rows], mask=alpha[rows])
    return Picture(painting, alpha, dpi, shown.picture.name)


def _restore_photo(painting: np.ndarray, photo: Portrait, faces: np.ndarray | None, settings: Settings) -> None:
    """In place: the background if it is kept, and whoever is not chosen in a map of face numbers."""
    size = painting.shape[1::-1]
    rgb, matte = _stretched(photo.rgb, size, cv2.INTER_CUBIC), _stretched(photo.matte, size)
    others = None if faces is None else _stretched(np.isin(faces, settings.faces, invert=True) * np.uint8(255), size)
    for rows in strips(painting):
        original, people = rgb(rows), matte(rows)
        if others is not None:
            unchosen = cv2.multiply(people, others(rows), scale=1 / 255)
            painting[rows] = blend(painting[rows], original, unchosen / np.float32(255))
        if settings.background == "keep":
            painting[rows] = blend(original, painting[rows], people / np.float32(255))


def _stretched(
    pixels: np.ndarray, size: tuple[int, ...], method: int = cv2.INTER_LINEAR
) -> Callable[[slice], np.ndarray]:
    """Gives any strip of a picture resized to `size`. Only its height is changed beforehand."""
    tall = pixels if len(pixels) == size[1] else cv2.resize(pixels, (pixels.shape[1], size[1]), interpolation=method)
    return lambda rows: cv2.resize(tall[rows], (size[0], rows.stop - rows.start), interpolation=method)
