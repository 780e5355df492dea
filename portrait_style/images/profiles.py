"""ICC profiles for the files that name their colour space and embed none."""

import struct

import numpy as np
from PIL import ExifTags, Image

Primaries = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]
"""The CIE xy of red, green and blue."""

DISPLAY_P3: Primaries = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
ADOBE_RGB: Primaries = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
BT_2020: Primaries = ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046))
ADOBE_GAMMA = 563 / 256

# HEIC names its colours by the code points of ITU-T H.273.
_CODED_PRIMARIES = {9: BT_2020, 12: DISPLAY_P3}
_CODED_HDR_CURVES = (16, 18)
_UNCALIBRATED = 0xFFFF

_D50 = np.array([0.9642, 1.0, 0.8249])
_D65 = np.array([0.3127, 0.329, 0.3583]) / 0.329
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def profile_of(image: Image.Image) -> bytes | None:
    """The embedded ICC profile, or one for the space that the metadata names. None means sRGB."""
    if isinstance(embedded := image.info.get("icc_profile"), bytes) and embedded:
        return embedded
    codes = image.info.get("nclx_profile") or {}
    primaries = _CODED_PRIMARIES.get(codes.get("color_primaries", 0))
    if primaries and codes.get("transfer_characteristics") not in _CODED_HDR_CURVES:
        return matrix_profile(primaries)
    return matrix_profile(ADOBE_RGB, ADOBE_GAMMA) if _camera_says_adobe_rgb(image) else None


def matrix_profile(primaries: Primaries, gamma: float | None = None) -> bytes:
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


def _fixed_point(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def _camera_says_adobe_rgb(image: Image.Image) -> bool:
    """Cameras set to Adobe RGB mark the JPEG as uncalibrated, with the interoperability index R03."""
    try:
        exif = image.getexif()
        return (
            exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
            and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
        )
    except Exception:  # Missing or broken metadata says nothing.
        return False
