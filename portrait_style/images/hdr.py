"""Tone-maps PQ and HLG with FFmpeg's scaler, for stills and video. Up to 203 nits, colours keep their SDR values."""

import functools
import threading
from typing import TYPE_CHECKING

import numpy as np

from portrait_style.errors import needs_extra
from portrait_style.images.code_points import BT_709, BT_2020, HDR_CURVES, P3, CodePoints

if TYPE_CHECKING:
    import av

# A still goes through in pieces of one size, since for each new size the scaler takes seconds to work out its table.
_PIECE = (256, 512, 3)
_LOCK = threading.Lock()


def in_srgb(frame: "av.VideoFrame", scaler: "av.video.reformatter.VideoReformatter") -> "av.VideoFrame":
    """By the scaler's default intent, which is relative colorimetric."""
    curve = BT_709 if frame.color_trc in HDR_CURVES else None
    # The format is that of its table. Asked for rgb24 in the same step, it mixes up two matrices, and shifts hues.
    return scaler.reformat(frame, format="rgba64le", dst_color_trc=curve, dst_color_primaries=BT_709)


def tone_mapped(rgb: np.ndarray, codes: CodePoints, name: str) -> np.ndarray:
    with needs_extra(f"{name}: tone-mapping an HDR ({HDR_CURVES[codes.curve]}) picture", "video"):
        import av
    values = rgb.flatten()
    for start in range(0, values.size, size := int(np.prod(_PIECE))):
        piece = values[start : start + size]
        frame = av.VideoFrame.from_ndarray(np.resize(piece, _PIECE), "rgb24")
        frame.color_primaries, frame.color_trc = (
            codes.primaries if codes.primaries in (BT_709, P3) else BT_2020,
            codes.curve,
        )
        with _LOCK:
            piece[:] = in_srgb(frame, _scaler(codes)).to_ndarray(format="rgb24").ravel()[: piece.size]
    return values.reshape(rgb.shape)


@functools.lru_cache(4)
def _scaler(codes: CodePoints) -> "av.video.reformatter.VideoReformatter":
    from av.video.reformatter import VideoReformatter

    return VideoReformatter()
