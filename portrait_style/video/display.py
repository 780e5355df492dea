"""Decoded frames as a player shows them: in sRGB, with square pixels, turned and mirrored."""

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, VideoReformatter

from portrait_style.images.code_points import BT_601, BT_709, BT_2020, HDR_CURVES, UNSPECIFIED
from portrait_style.images.decoding import check_size
from portrait_style.images.hdr import in_srgb

WIDE_GAMUTS = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
LARGEST_SD = (1279, 576)


class Screen:
    """Shows one file's frames. It keeps the scaler's colour table, which takes seconds to work out."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._mapper, self._scaler = VideoReformatter(), VideoReformatter()

    def show(self, frame: av.VideoFrame, pixel_aspect: float, display_matrix: bytes | None) -> np.ndarray:
        width = round(frame.width * pixel_aspect)
        check_size(width, frame.height, self._name)
        if frame.colorspace == UNSPECIFIED and not frame.format.is_rgb:
            frame.colorspace = _likely_matrix(frame)
        if frame.color_trc in HDR_CURVES or frame.color_primaries in WIDE_GAMUTS:
            frame = in_srgb(frame, self._mapper)
        rgb = self._scaler.reformat(frame, width=width, format="rgb24").to_ndarray()
        return np.ascontiguousarray(rgb if display_matrix is None else _turned(rgb, display_matrix))


def _likely_matrix(frame: av.VideoFrame) -> int:
    if frame.color_primaries == ColorPrimaries.BT2020:
        return BT_2020
    return BT_709 if frame.width > LARGEST_SD[0] or frame.height > LARGEST_SD[1] else BT_601


def _turned(rgb: np.ndarray, display_matrix: bytes) -> np.ndarray:
    """A stored (x, y) shows at (a·x + c·y, b·x + d·y)."""
    a, b, _, c, d = np.frombuffer(display_matrix, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        rgb, a, d = rgb.transpose(1, 0, 2), c, b
    return rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
