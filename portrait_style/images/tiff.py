"""What Pillow leaves undone for the TIFFs of scanners and cameras."""

from typing import Any

import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from portrait_style.errors import InputError
from portrait_style.images.metadata import upright_dpi
from portrait_style.images.pillow_settings import at_least

_WHITE_IS_ZERO = 0
_IS_PREVIEW = 1
_SEPARATE_PLANES = 2


def load_tiff(image: Any, name: str) -> Image.Image:
    tags = image.tag_v2
    if tags.get(Tag.NewSubfileType, 0) & _IS_PREVIEW or Tag.DNGVersion in tags:
        raise InputError(f"{name}: only a preview can be read from a camera raw file; export it as JPEG or TIFF")
    if image.tile:
        if tags.get(Tag.PlanarConfiguration) == _SEPARATE_PLANES and len(image.getbands()) > 1:
            image = _opened_with_libtiff(image, name)
        # Loading turns a TIFF upright and forgets the orientation, but leaves the DPI as it was.
        dpi = upright_dpi(image)
        image.load()
        if dpi:
            image.info["dpi"] = dpi
    if not image.mode.startswith("I;16"):
        return image

    highest = 2 ** tags[Tag.BitsPerSample][0] - 1
    inverted = tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
    levels = np.rint(np.arange(highest + 1) * (65535 / highest)).astype(np.uint16)
    full_range = Image.fromarray((levels[::-1] if inverted else levels)[np.asarray(image)])
    full_range.info = image.info.copy()
    return full_range


def _opened_with_libtiff(image: Any, name: str) -> Image.Image:
    """Before 13.1, Pillow's own decoder takes every plane for 8 bits, and neither decoder reads grey with alpha."""
    if image.mode == "LA":
        raise InputError(f"{name}: grey and alpha in separate planes are not supported; save it interleaved")
    with at_least(TiffImagePlugin, "READ_LIBTIFF", True):
        again = Image.open(image.fp, formats=["TIFF"])
        again.seek(image.tell())
    return again
