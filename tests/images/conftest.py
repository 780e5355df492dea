import struct
import zlib

import numpy as np
import pytest


@pytest.fixture
def rgb():
    """Smooth enough for lossy formats, and unlike itself under every flip and turn."""
    y, x = np.mgrid[:48, :64]
    return np.dstack([60 + 2 * x, 70 + 2 * y, 170 - x - y]).astype(np.uint8)


@pytest.fixture
def alpha():
    return np.tile(np.repeat(np.uint8([0, 100, 200, 255]), 16), (48, 1))


@pytest.fixture
def raw_png(tmp_path):
    """Writes the PNGs that Pillow cannot."""

    def write(size, depth, colour_type, rows, transparent=b""):
        chunks = [(b"IHDR", struct.pack(">IIBB3x", *size, depth, colour_type))]
        chunks += [(b"tRNS", transparent)] if transparent else []
        chunks += [(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows), 1)), (b"IEND", b"")]
        path = tmp_path / "raw.png"
        body = (struct.pack(">I", len(d)) + kind + d + struct.pack(">I", zlib.crc32(kind + d)) for kind, d in chunks)
        path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))
        return path

    return write
