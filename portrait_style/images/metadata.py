"""The two facts taken from a picture's metadata: which way is up, and the print size."""

import math

from PIL import ExifTags, Image

_UPRIGHT_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)


def upright(image: Image.Image) -> Image.Image:
    """`image` turned as its EXIF says. ImageOps.exif_transpose also rewrites the EXIF, and fails on odd tags."""
    turn = _UPRIGHT_TURNS.get(_orientation(image))
    return image if turn is None else image.transpose(turn)


def upright_dpi(image: Image.Image) -> tuple[float, float] | None:
    """Pixels per inch across and down the upright picture, if the file states them."""
    try:
        across, down = map(float, image.info["dpi"])
    except (KeyError, TypeError, ValueError):
        return None
    if not all(math.isfinite(value) and 1 < value < 65536 for value in (across, down)):
        return None
    return (down, across) if _orientation(image) in _SIDEWAYS else (across, down)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata fails in many ways, and is no reason to refuse sound pixels.
        return 1
