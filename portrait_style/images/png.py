"""PNG files as bytes."""

import zlib
from io import BytesIO

from PIL import PngImagePlugin

from portrait_style.images.picture import Picture, to_pil

LONGEST_SIDE = 1_000_000  # What libpng, and so most programs, will read.
_PERCEPTUAL_INTENT = b"\0"


def encode_png(picture: Picture) -> bytes:
    png = BytesIO()
    # On paintings, run lengths alone are as quick as zlib's lowest level, and give smaller files.
    to_pil(picture).save(png, "PNG", dpi=picture.dpi, pnginfo=srgb_info(), compress_level=1, compress_type=zlib.Z_RLE)
    return png.getvalue()


def srgb_info() -> PngImagePlugin.PngInfo:
    info = PngImagePlugin.PngInfo()
    info.add(b"sRGB", _PERCEPTUAL_INTENT)
    return info
