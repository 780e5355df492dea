"""Thin, clean lines where an artist would draw them."""

import cv2
import numpy as np

from portrait_style.filters import smooth
from portrait_style.parsing.geometry import shrink
from portrait_style.runtime import Network, to_batch

# The network sees a face at about this side, unless the picture would then have more than this many pixels.
FACE_SIDE = 200
MOST_PIXELS = 700_000
# Of the network's manners: mostly plain lines, with some of the one that shades hair.
MANNER_SHARES = np.array([0.6, 0, 0.4], np.float32)


def draw_lines(rgb: np.ndarray, face_side: float, network: Network | None) -> np.ndarray:
    """float32 ink in 0–1, at a size of its own. Without a network it follows the picture's dark edges."""
    height, width = rgb.shape[:2]
    scale = min(FACE_SIDE / face_side, (MOST_PIXELS / (height * width)) ** 0.5)
    seen = shrink(rgb, *(16 * max(round(side * scale / 16), 2) for side in (width, height)))
    if network is None:
        ink = -0.9 * np.log(smooth(cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY) + np.float32(30), 1.0))
        return ((ink - smooth(ink, 2.0) - 0.012) * 14).clip(0, 1)
    logits = network(to_batch(seen[None]))[0][0]
    return _ridges(np.tensordot(MANNER_SHARES, (1 + np.tanh(logits / 2)) / 2, 1))


def _ridges(ink: np.ndarray) -> np.ndarray:
    """The network hedges a line's place with a soft band. This keeps the band's crest, as dark as the band was."""
    soft = smooth(ink, 0.8)
    crest = (soft - smooth(soft, 1.8)) / (soft + 0.12)
    thin = ((crest - 0.02) * 9).clip(0, 1) * ((soft - 0.12) * 2.6).clip(0, 1)
    return np.maximum(thin, ((soft - 0.68) * 6).clip(0, 1))  # Pupils and lashes are solid.
