"""Thin, clean lines where an artist would draw them."""

from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.filters import smooth
from portrait_style.parsing.geometry import Frame, shrink
from portrait_style.runtime import Network, sigmoid, to_batch

# The network sees a face at about this side, unless the picture would then have more than this many pixels.
FACE_SIDE = 200
MOST_PIXELS = 700_000
# A closer look enlarges a face at most this much, and is taken where the first saw it at under this share of that size.
MOST_ENLARGING, SEEN_SMALL = 2.0, 0.7
MOST_CLOSE_LOOKS = 12
# Of the network's manners: mostly plain lines, with some of the one that shades hair.
MANNER_SHARES = np.array([0.6, 0, 0.4], np.float32)


def picture_lines(rgb: np.ndarray, faces: Sequence[Frame], face_side: float, network: Network | None) -> np.ndarray:
    """At the picture's size. A face that the network saw small is drawn again, or its eyes would be blots."""
    seen = draw_lines(rgb, face_side, network)
    ink = _at_size_of(rgb, seen)
    for face in faces[:MOST_CLOSE_LOOKS]:
        wanted = min(face.side * MOST_ENLARGING, FACE_SIDE)
        if face.side * len(seen) / len(rgb) < SEEN_SMALL * wanted:
            (x0, x1), (y0, y1) = np.add.outer((face.x, face.y), (-face.side, face.side)).clip(0).astype(int)
            if (head := rgb[y0:y1, x0:x1]).size:
                closer = _at_size_of(head, draw_lines(head, face.side * FACE_SIDE / wanted, network))
                ys, xs = np.indices(closer.shape)
                share = np.interp(np.hypot(xs + x0 - face.x, ys + y0 - face.y) / face.side, (0.7, 0.9), (1, 0))
                ink[y0:y1, x0:x1] += (closer - ink[y0:y1, x0:x1]) * share
    return ink


def _at_size_of(rgb: np.ndarray, ink: np.ndarray) -> np.ndarray:
    return cv2.resize(ink, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)  # Averaging would fade lines.


def draw_lines(rgb: np.ndarray, face_side: float, network: Network | None) -> np.ndarray:
    """float32 ink in 0–1, at a size of its own. Without a network it follows the picture's dark edges."""
    height, width = rgb.shape[:2]
    scale = min(FACE_SIDE / face_side, (MOST_PIXELS / (height * width)) ** 0.5)
    seen = shrink(rgb, *(16 * max(round(side * scale / 16), 2) for side in (width, height)))
    if network is None:
        ink = -0.9 * np.log(smooth(cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY) + np.float32(30), 1.0))
        return ((ink - smooth(ink, 2.0) - 0.012) * 14).clip(0, 1)
    logits = network(to_batch(seen[None]))[0][0]
    return _ridges(np.tensordot(MANNER_SHARES, sigmoid(logits), 1))


def _ridges(ink: np.ndarray) -> np.ndarray:
    """The network hedges a line's place with a soft band. This keeps the band's crest, as dark as the band was."""
    soft = smooth(ink, 0.8)
    crest = (soft - smooth(soft, 1.8)) / (soft + 0.12)
    thin = ((crest - 0.02) * 9).clip(0, 1) * ((soft - 0.12) * 2.6).clip(0, 1)
    return np.maximum(thin, ((soft - 0.68) * 6).clip(0, 1))  # Pupils and lashes are solid.
