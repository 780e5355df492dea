"""Keyframes, as they are given and as layers of paint."""

import os
from collections.abc import Mapping
from numbers import Integral

import cv2
import numpy as np

from portrait_style.errors import InputError, SettingError
from portrait_style.images import PictureSource
from portrait_style.images.reading import from_pil, open_source
from portrait_style.parsing.geometry import shrink
from portrait_style.video.footage import same_shape
from portrait_style.video.survey import Survey


class Keys:
    """Each is read when it is needed, so that many keys take no more memory than one."""

    def __init__(self, sources: Mapping[int, PictureSource]) -> None:
        if not isinstance(sources, Mapping) or not sources:
            raise SettingError('give at least one key, by its frame: {0: "key.png"}')
        for index in sources:
            if not isinstance(index, Integral) or index < 0:
                raise SettingError(f"a key's frame must be a whole number of at least 0, not {index!r}")
        self._sources = {int(index): source for index, source in sources.items()}
        self.files = [source for source in sources.values() if isinstance(source, str | os.PathLike)]
        self._sizes, self._names = {}, {}
        for index, source in self._sources.items():
            picture = from_pil(*open_source(source, f"the key of frame {index}"), clear_hidden=False)
            self._sizes[index], self._names[index] = picture.rgb.shape[1::-1], picture.name

    def check(self, surveyed: Survey, clip: object) -> None:
        for index, size in self._sizes.items():
            name = self._names[index]
            if index >= surveyed.frames:
                raise InputError(f"{name}: {clip} has no frame {index}; its last is {surveyed.frames - 1}")
            if not same_shape(size, wanted := surveyed.size(index)):
                raise InputError(
                    f"{name}: {size[0]}×{size[1]} is not the shape of frame {index} of {clip} ({wanted[0]}×{wanted[1]})"
                )

    def within(self, frames: range) -> list[int]:
        return sorted(index for index in self._sources if index in frames)

    def layer(self, index: int, size: tuple[int, ...]) -> np.ndarray:
        """RGB, or premultiplied RGBA if any of it is clear."""
        picture = from_pil(*open_source(self._sources[index], self._names[index]), clear_hidden=False)
        layer = picture.rgb
        if picture.alpha is not None and picture.alpha.min() < 255:
            layer = cv2.cvtColor(np.dstack([layer, picture.alpha]), cv2.COLOR_RGBA2mRGBA)
        return (
            shrink(layer, *size)
            if layer.shape[1] >= size[0]
            else cv2.resize(layer, size, interpolation=cv2.INTER_CUBIC)
        )


def over(layer: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    if layer.shape[2] == 3:
        return layer
    showing = cv2.multiply(rgb, cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2RGB), scale=1 / 255)
    # Resampling rings, which may leave a colour where there is no paint.
    colours = cv2.min(cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), cv2.cvtColor(layer[..., 3], cv2.COLOR_GRAY2RGB))
    return cv2.add(colours, showing)
