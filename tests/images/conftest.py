import struct
import zlib

import numpy as np
import pytest

_D50 = np.array([0.9642, 1.0, 0.8249])
_D65 = np.array([0.3127, 0.329, 0.3583]) / 0.329
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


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


def matrix_profile(primaries, gamma=None):
    """The least ICC profile of a D65 space, with sRGB's tone curve unless a gamma is given."""
    colourants = np.array([[x, y, 1 - x - y] for x, y in primaries]).T
    to_xyz = colourants * np.linalg.solve(colourants, _D65)
    to_d50 = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ _D65)) @ _BRADFORD)
    kind, numbers = (3, _SRGB_CURVE) if gamma is None else (0, (gamma,))
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed_point(*_D50)}
    for channel, xyz in zip((b"r", b"g", b"b"), (to_d50 @ to_xyz).T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed_point(*xyz)
        tags[channel + b"TRC"] = struct.pack(">4s4xH2x", b"para", kind) + _fixed_point(*numbers)

    table, end = struct.pack(">I", len(tags)), 128 + 4 + 12 * len(tags)
    for signature, data in tags.items():
        table += struct.pack(">4sII", signature, end, len(data))
        end += len(data)
    header = struct.pack(">I4xI12s12x4s28x12s48x", end, 0x04300000, b"mntrRGB XYZ ", b"acsp", _fixed_point(*_D50))
    return header + table + b"".join(tags.values())


def _fixed_point(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


@pytest.fixture(scope="session")
def profiles():
    return {
        "Display P3": matrix_profile(((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))),
        "Adobe RGB": matrix_profile(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), 563 / 256),
    }
