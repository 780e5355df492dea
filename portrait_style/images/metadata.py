"""The two facts taken from a picture's metadata: which way is up, and the print size."""

from typing import Any

from PIL import Image
from PIL.ExifTags import Base as Tag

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
_INCH, _CENTIMETRE = 2, 3
_UNITS_PER_INCH = {_INCH: 1.0, _CENTIMETRE: 2.54}


def upright(image: Image.Image) -> Image.Image:
    """`image` turned as its EXIF says. ImageOps.exif_transpose also rewrites the EXIF, and fails on odd tags."""
    turn = _UPRIGHT_TURNS.get(orientation(image))
    return image if turn is None else image.transpose(turn)


def orientation(image: Image.Image) -> int:
    value = _exif_tag(image, Tag.Orientation)
    return value if isinstance(value, int) else 1


def upright_dpi(image: Image.Image) -> tuple[float, float] | None:
    """Pixels per inch across and down the upright picture, if the file states them."""
    try:
        across, down = map(float, image.info.get("dpi") or _exif_dpi(image))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    # Pillow reports 1 for a TIFF without a resolution, and JPEG has 16 bits for it.
    if not (1 < across <= 65535 and 1 < down <= 65535):
        return None
    return (down, across) if orientation(image) in _SIDEWAYS else (across, down)


def exif_with_dpi(dpi: tuple[float, float]) -> Image.Exif:
    """For formats that have no other place for a print size."""
    exif = Image.Exif()
    exif.update({Tag.XResolution: dpi[0], Tag.YResolution: dpi[1], Tag.ResolutionUnit: _INCH})
    return exif


def _exif_dpi(image: Image.Image) -> list[float]:
    scale = _UNITS_PER_INCH[_exif_tag(image, Tag.ResolutionUnit) or _INCH]
    return [float(_exif_tag(image, tag)) * scale for tag in (Tag.XResolution, Tag.YResolution)]


def _exif_tag(image: Image.Image, tag: int) -> Any:
    try:
        return image.getexif().get(tag)
    except Exception:  # Broken metadata fails in many ways, and is no reason to refuse sound pixels.
        return None
