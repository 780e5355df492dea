"""PNG files, piece by piece. Pillow would first copy the whole picture, and then compress it on one core."""

import struct
import zlib
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import PngImagePlugin

from portrait_style.filters import strips
from portrait_style.images.picture import Picture
from portrait_style.threads import Workers

LONGEST_SIDE = 1_000_000  # What libpng, and so most programs, will read.
STRIPS_PER_THREAD = 4
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB, _RGBA = 2, 6
_UP_FILTER = 2
_PERCEPTUAL_INTENT = b"\0"
_ZLIB_HEADER, _EMPTY_LAST_BLOCK = b"\x78\x01", b"\x03\x00"
_METRES_PER_INCH = 0.0254


def encode_png(picture: Picture, threads: int | None = 1) -> bytes:
    return b"".join(png_pieces(picture, threads))


def srgb_info() -> PngImagePlugin.PngInfo:
    info = PngImagePlugin.PngInfo()
    info.add(b"sRGB", _PERCEPTUAL_INTENT)
    return info


def png_pieces(picture: Picture, threads: int | None = None) -> Iterator[bytes]:
    """The same bytes at any number of threads."""
    height, width = picture.rgb.shape[:2]
    yield _SIGNATURE
    yield _chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, _RGB if picture.alpha is None else _RGBA))
    yield _chunk(b"sRGB", _PERCEPTUAL_INTENT)
    if picture.dpi:
        yield _chunk(b"pHYs", struct.pack(">IIB", *(round(dots / _METRES_PER_INCH) for dots in picture.dpi), 1))
    yield _chunk(b"IDAT", _ZLIB_HEADER)
    runs, checksum = strips(picture.rgb), zlib.adler32(b"")
    with Workers(threads) as workers:
        batch = STRIPS_PER_THREAD * workers.count
        for first in range(0, len(runs), batch):
            for lines, chunk in workers.map(partial(_strip, picture), runs[first : first + batch]):
                checksum = zlib.adler32(lines, checksum)
                yield chunk
    yield _chunk(b"IDAT", _EMPTY_LAST_BLOCK + checksum.to_bytes(4))
    yield _chunk(b"IEND", b"")


def _strip(picture: Picture, rows: slice) -> tuple[memoryview, bytes]:
    """Each row less the one above it, and those lines as a chunk of deflate blocks that any others may follow."""
    span = slice(max(rows.start - 1, 0), rows.stop)
    pixels = picture.rgb[span]
    if picture.alpha is not None:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
        pixels[..., 3] = picture.alpha[span]
    flat = pixels.reshape(len(pixels), -1)
    if rows.start == 0:
        flat = np.pad(flat, ((1, 0), (0, 0)))
    lines = np.empty((len(flat) - 1, 1 + flat.shape[1]), np.uint8)
    lines[:, 0] = _UP_FILTER
    np.subtract(flat[1:], flat[:-1], out=lines[:, 1:])
    # On paintings, run lengths alone are quicker than zlib's lowest level, and give smaller files.
    deflate = zlib.compressobj(1, wbits=-zlib.MAX_WBITS, strategy=zlib.Z_RLE)
    return lines.data, _chunk(b"IDAT", deflate.compress(lines.data) + deflate.flush(zlib.Z_SYNC_FLUSH))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return b"".join([len(content).to_bytes(4), kind, content, zlib.crc32(content, zlib.crc32(kind)).to_bytes(4)])
