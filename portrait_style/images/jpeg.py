"""JPEGs that lack only their end marker, as some cameras and downloads leave them.

Pillow's LOAD_TRUNCATED_IMAGES would take these, but also one with half its picture missing, on every thread.
"""

from io import BytesIO
from typing import Any

from PIL import Image

_END = b"\xff\xd9"
_RESTARTS = [bytes([0xFF, 0xD0 + number]) for number in range(8)]
_PROGRESSIVE_FRAME, _SCAN = b"\xff\xc2", b"\xff\xda"


def load_jpeg(image: Any) -> Image.Image:
    try:
        image.load()
        return image
    except OSError:
        image.fp.seek(0)
        whole = _whole_without_end(image.fp.read().removesuffix(b"\xff"))
        if whole is None:
            raise
        return whole


def _whole_without_end(content: bytes) -> Image.Image | None:
    """The picture, if it is the same under two different endings, and so takes nothing from them."""
    endings = _ending(b"\x00", 0), _ending(b"\xaa", 4)
    first, second = (Image.open(BytesIO(content + ending), formats=["JPEG"]) for ending in endings)
    if first.info.get("progressive") and _finished_coefficients(content) < 64 * len(first.getbands()):
        return None
    return first if first.tobytes() == second.tobytes() else None


def _ending(filler: bytes, first_restart: int) -> bytes:
    """A decoder that is waiting for a restart marker reads on from it. It gives up if one of the next two comes."""
    return b"".join(filler * 32 + marker for marker in [*_RESTARTS[first_restart:], *_RESTARTS, _END])


def _finished_coefficients(content: bytes) -> int:
    """A progressive file that is cut between two scans decodes cleanly, but blurred."""
    count = 0
    for scan in content.rpartition(_PROGRESSIVE_FRAME)[2].split(_SCAN)[1:]:
        channels = scan[2]
        first, last, bits = scan[3 + 2 * channels : 6 + 2 * channels]
        if bits & 15 == 0:  # The scan goes down to the lowest bit.
            count += channels * (last - first + 1)
    return count
