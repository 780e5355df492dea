"""PNG files as bytes. OpenCV's encoder takes half the time of Pillow's quickest, for files about a tenth larger."""

import struct
import zlib

import cv2

from portrait_style.errors import OutputError
from portrait_style.images.picture import Picture

LONGEST_SIDE = 1_000_000  # libpng's limit.
END_BYTES = 12  # The IEND chunk.
_HEADER_BYTES = 33  # The signature and the IHDR chunk.
_METRES_PER_INCH = 0.0254


def encode_png(picture: Picture) -> bytes:
    pixels = cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2BGR if picture.alpha is None else cv2.COLOR_RGB2BGRA)
    if picture.alpha is not None:
        pixels[..., 3] = picture.alpha
    encoded, png = cv2.imencode(".png", pixels)
    del pixels
    if not encoded:
        raise OutputError(f"{picture.name}: cannot be encoded as a PNG")
    print_size = b""
    if picture.dpi is not None:
        print_size = chunk(b"pHYs" + struct.pack(">IIB", *(round(dots / _METRES_PER_INCH) for dots in picture.dpi), 1))
    return b"".join([png.data[:_HEADER_BYTES], print_size, png.data[_HEADER_BYTES:]])


def chunk(body: bytes) -> bytes:
    """`body` starts with the four letters of the chunk's type."""
    return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
