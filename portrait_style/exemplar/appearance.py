"""The appearance guide: the lightness of a picture whose VGG features were whitened."""

import functools
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from portrait_style.errors import needs_extra
from portrait_style.parsing.geometry import shrink
from portrait_style.runtime import to_batch, to_pictures
from portrait_style.settings import Settings

# The network sees a face at about this side, whatever the picture's size, and at most this many pixels.
FACE_SIDE = 96
MOST_PIXELS = 90_000
PUBLISHED_PIXELS = 600 * 800  # As published it sees the picture whole, and the authors' were of this size.


def appearance_guide(rgb: np.ndarray, face_side: float, settings: Settings) -> np.ndarray:
    height, width = rgb.shape[:2]
    scale = min(FACE_SIDE / face_side, (MOST_PIXELS / (height * width)) ** 0.5, 1)
    if settings.preset == "paper":
        scale = min((PUBLISHED_PIXELS / (height * width)) ** 0.5, 1)
    small = shrink(rgb, *(16 * max(round(side * scale / 16), 2) for side in (width, height)))
    if settings.vgg is None:
        whitened = settings.models.load("appearance")(to_batch(small[None]))[0]
    else:
        whitened = _full_size_pair(Path(settings.vgg), settings.appearance_layer)(to_batch(small[None]))
    return cv2.resize(cv2.cvtColor(to_pictures(whitened)[0], cv2.COLOR_RGB2GRAY), (width, height))


@functools.lru_cache(1)
def _full_size_pair(folder: Path, layer: int) -> Callable[[np.ndarray], np.ndarray]:
    with needs_extra("the full-size appearance network", "train"):
        import torch

        from portrait_style.networks.whitening import WhiteningPair
    pair = WhiteningPair.published(folder, layer).requires_grad_(False)
    return lambda batch: pair(torch.from_numpy(batch)).numpy()
