"""A key frame's painting, moved to later frames in one resampling, so that it stays sharp."""

import cv2
import numpy as np

from portrait_style.filters import blend
from portrait_style.motion import Motion, as_sharp_as

HALF_WAY = np.array([1, -5, 20, 20, -5, 1], np.float32) / 32  # H.264's filter for half pixels.
MOST_DOUBLED_PIXELS = 1920 * 1080  # A larger painting was itself scaled up, and has no grain to lose.


class Canvas:
    """Over `fade_frames` it passes to `painting` from `before`, the last painting as moved to the same frame.

    Where the float32 map `worn` marks `before`, it passes at once.
    """

    def __init__(
        self,
        painting: np.ndarray,
        before: np.ndarray | None = None,
        worn: np.ndarray | None = None,
        fade_frames: int = 1,
    ) -> None:
        self._original, self._size = painting, painting.shape[1::-1]
        self._painting = _prepared(painting)
        self._before, self._fade_frames, self._age = None, fade_frames, 0
        if before is not None:
            before = before if before.shape == painting.shape else cv2.resize(before, self._size)
            if worn is not None:
                before = blend(before, painting, cv2.resize(worn, self._size))
            self._before = _prepared(before)

    def next_frame(self, motion: Motion | None) -> np.ndarray:
        """`motion` is from the key frame."""
        self._age += 1
        pixels, share = self._painting, self._age / self._fade_frames
        if self._before is not None and share < 1:
            pixels = cv2.addWeighted(self._before, 1 - share, pixels, share, 0)
        zoom = pixels.shape[1] // self._size[0]
        moved = pixels[::zoom, ::zoom] if motion is None else mirrored_sample(pixels, motion.origins(self._size) * zoom)
        return as_sharp_as(self._original, cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB))


def mirrored_sample(pixels: np.ndarray, places: np.ndarray) -> np.ndarray:
    """What a pan brings into the frame looks like what was at its edge, and is not drawn out into streaks."""
    return cv2.remap(pixels, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]


def _prepared(rgb: np.ndarray) -> np.ndarray:
    """With half pixels, a linear sample is as sharp as a cubic one; and with four channels, five times as fast."""
    rgba, (height, width) = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), rgb.shape[:2]
    if height * width > MOST_DOUBLED_PIXELS:
        return rgba
    across = cv2.filter2D(rgba, -1, HALF_WAY[None], anchor=(2, 0), borderType=cv2.BORDER_REPLICATE)
    wide = np.dstack([rgba.view(np.uint32), across.view(np.uint32)]).view(np.uint8).reshape(height, 2 * width, 4)
    down = cv2.filter2D(wide, -1, HALF_WAY[:, None], anchor=(0, 2), borderType=cv2.BORDER_REPLICATE)
    return np.stack([wide, down], 1).reshape(2 * height, 2 * width, 4)
