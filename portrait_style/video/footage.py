"""A clip, whether it is a video file or a folder of frames. This module needs no PyAV."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import numpy as np

from portrait_style.images import Picture
from portrait_style.parsing.geometry import shrink

USUAL_RATE = Fraction(25)


@dataclass(frozen=True)
class VideoFrame:
    picture: Picture
    start: int  # Both in the clip's time base.
    duration: int


class Clip(ABC):
    """It holds no file open, and can be read any number of times."""

    path: Path
    files: list[Path]  # All that it is read from.
    rate: Fraction
    time_base: Fraction
    notes: list[str]

    @abstractmethod
    def _stored_frames(self) -> Iterator[VideoFrame]: ...

    def frames(self) -> Iterator[VideoFrame]:
        """Upright and in sRGB. A frame of another size than the first is scaled to fit inside that."""
        size = None
        for frame in self._stored_frames():
            size = size or frame.picture.rgb.shape[1::-1]
            yield VideoFrame(fitted(frame.picture, size), frame.start, frame.duration)


class Writer(Protocol):
    folder: Path  # The one that it writes in.

    def write(self, picture: Picture, original: VideoFrame) -> None: ...


def same_shape(size: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether one is the other scaled, to within the two pixels by which encoders round a side."""
    return abs(size[0] * other[1] - size[1] * other[0]) <= 2 * max(*size, *other)


def fitted(picture: Picture, size: tuple[int, ...]) -> Picture:
    """As large as fits inside `size`, in its own proportions."""
    own = picture.rgb.shape[1::-1]
    if own == size:
        return picture
    if not same_shape(own, size):
        scale = min(size[0] / own[0], size[1] / own[1])
        size = tuple(max(round(side * scale), 1) for side in own)
    alpha = None if picture.alpha is None else shrink(picture.alpha, *size)
    return Picture(shrink(picture.rgb, *size), alpha, picture.dpi, picture.name)


def letterboxed(picture: Picture, size: tuple[int, ...]) -> Picture:
    """Fitted into the middle of `size`, between bars that are black, or clear if it has alpha."""
    picture = fitted(picture, size)
    spare = np.subtract(size[::-1], picture.rgb.shape[:2])
    if not spare.any():
        return picture
    bars = [(total // 2, total - total // 2) for total in spare]
    alpha = None if picture.alpha is None else np.pad(picture.alpha, bars)
    return Picture(np.pad(picture.rgb, [*bars, (0, 0)]), alpha, picture.dpi, picture.name)
