"""The numbers of ITU-T H.273, by which video and newer picture formats name their colours."""

import re
import struct
from typing import IO, NamedTuple

from PIL import Image

BT_709, UNSPECIFIED, BT_601, BT_2020, P3 = 1, 2, 6, 9, 12
HDR_CURVES = {16: "PQ", 18: "HLG"}
_AVIF_HEADER_BYTES = 1 << 20
_INFO_KEY = "nclx_profile"  # Where pillow-heif keeps a HEIC's.


class CodePoints(NamedTuple):
    primaries: int
    curve: int


def note_code_points(image: Image.Image) -> None:
    """Pillow passes over those of a PNG or an AVIF. They can be read until its pixels are loaded."""
    file = getattr(image, "fp", None)
    if image.format not in ("PNG", "AVIF") or file is None or file.closed:
        return
    place = file.tell()
    codes = _in_png(file) if image.format == "PNG" else _in_avif(file)
    file.seek(place)
    if codes is not None:
        image.info[_INFO_KEY] = {"color_primaries": codes.primaries, "transfer_characteristics": codes.curve}


def code_points(image: Image.Image) -> CodePoints:
    """An ICC profile that has them goes before a file that leaves them open."""
    named = image.info.get(_INFO_KEY) or {}
    codes = CodePoints(*(named.get(key, UNSPECIFIED) for key in ("color_primaries", "transfer_characteristics")))
    if codes.curve == UNSPECIFIED and isinstance(profile := image.info.get("icc_profile"), bytes):
        return _in_profile(profile) or codes
    return codes


def _in_png(file: IO[bytes]) -> CodePoints | None:
    file.seek(8)
    while len(head := file.read(10)) == 10 and head[4:8] != b"IDAT":
        if head[4:8] == b"cICP":
            return CodePoints(*head[8:])
        file.seek(int.from_bytes(head[:4]) + 2, 1)
    return None


def _in_avif(file: IO[bytes]) -> CodePoints | None:
    """The first box of colours is the picture's own. A later one may describe what a gain map makes of it."""
    file.seek(0)
    found = re.search(rb"colr(?:nclx(....)|prof|rICC)|mdat", file.read(_AVIF_HEADER_BYTES), re.DOTALL)
    return CodePoints(*struct.unpack(">HH", found[1])) if found and found[1] else None


def _in_profile(profile: bytes) -> CodePoints | None:
    table = profile[132 : 132 + 12 * int.from_bytes(profile[128:132])]
    for tag, start, _ in struct.iter_unpack(">4sII", table[: len(table) // 12 * 12]):
        if tag == b"cicp" and start + 10 <= len(profile):
            return CodePoints(*profile[start + 8 : start + 10])
    return None
