"""Fades from and to black or white. A frame is painted as it was before the fade, and then faded again."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.images import Picture
from portrait_style.parsing.geometry import shrink

THUMBNAIL = (64, 64)
# In grey levels: how even a blank frame is, and how near to black or white.
BLANK_SPREAD = 8
BLANK_MARGIN = 32
# A fade goes on while the picture grows at this share of its pace so far. Repeated frames may stall it a little.
LEAST_PACE = 0.25
LONGEST_STALL = 3


@dataclass(frozen=True)
class Fade:
    share: float = 1.0  # Of the picture. The rest is a flat grey `level`.
    level: float = 0.0

    @property
    def inverse(self) -> "Fade":
        return Fade(1 / self.share, self.level) if self.share else self

    def undone(self, picture: Picture) -> Picture:
        return self.inverse.applied(picture)

    def applied(self, picture: Picture) -> Picture:
        return dataclasses.replace(picture, rgb=self.applied_to(picture.rgb))

    def applied_to(self, pixels: np.ndarray) -> np.ndarray:
        """RGB, or premultiplied RGBA."""
        if self.share in (0, 1):
            return pixels
        rest = np.full(3, self.level * (1 - self.share))
        matrix = np.column_stack([self.share * np.eye(3), rest if pixels.shape[2] == 3 else rest / 255])
        return cv2.transform(pixels, matrix if pixels.shape[2] == 3 else np.vstack([matrix, [0, 0, 0, 1]]))


NO_FADE = Fade()


def thumbnail(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Of a large frame it reads only some pixels."""
    most = 4 * size[0], 4 * size[1]
    return shrink(cv2.resize(rgb, most) if rgb.shape[1] > most[0] and len(rgb) > most[1] else rgb, *size)


class Levels(NamedTuple):
    dark: float
    bright: float
    is_blank: bool

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Levels":
        counts = np.cumsum(np.bincount(thumbnail(rgb, THUMBNAIL).ravel()))
        least, dark, bright, most = np.searchsorted(counts, np.multiply((1e-9, 0.01, 0.99, 1), counts[-1])).tolist()
        return cls(dark, bright, most - least <= BLANK_SPREAD and min(most, 255 - least) <= BLANK_MARGIN)


def find_fades(frames: Sequence[Levels]) -> dict[int, Fade]:
    """By frame, for those that are faded. A blank frame has a share of 0."""
    blanks = {index: (one.dark + one.bright) / 2 for index, one in enumerate(frames) if one.is_blank}
    fades: dict[int, Fade] = {}
    # A clip may end just before its fade does.
    for blank, level in {-1: 0.0, len(frames): 0.0, **blanks}.items():
        for step in (1, -1):
            reaches = _rising(frames, range(blank + step, len(frames) if step > 0 else -1, step), level)
            for distance, reach in enumerate(reaches[:-1], 1):
                fades[blank + step * distance] = Fade(min(max(reach, 1) / reaches[-1], 1), level)
    return fades | {index: Fade(0, level) for index, level in blanks.items()}


def _rising(frames: Sequence[Levels], away: range, level: float) -> list[float]:
    """How far the picture stands out from `level`, in each frame up to where that stops growing."""
    reaches: list[float] = []
    length = 0
    for index in away:
        if frames[index].is_blank or len(reaches) - length >= LONGEST_STALL:
            break
        reaches.append(max(frames[index].bright - level, level - frames[index].dark, 1))
        top = reaches[length - 1] if length else 0
        if reaches[-1] - top > LEAST_PACE * top / max(length, 1) * (len(reaches) - length):
            length = len(reaches)
    return reaches[:length]
