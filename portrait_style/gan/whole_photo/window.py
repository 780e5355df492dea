"""The part of a picture that one avatar goes into."""

from collections.abc import Callable

import cv2
import numpy as np

from portrait_style.filters import blend, sample, smooth
from portrait_style.gan.alignment import photo_position
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import Frame, shrink, transform
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

Shape = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

REACH = 0.85  # From the frame's middle, in its sides.


class Window:
    """`shape` tells which part of the avatar goes at each place of the frame. Its maps are smooth, and small."""

    def __init__(self, size: tuple[int, int], frame: Frame, shape: Shape | None) -> None:
        middle = np.array([frame.x, frame.y])
        start, stop = ((middle + way * REACH * frame.side).clip(0, size).astype(int) for way in (-1, 1))
        self._part, self._size = np.s_[start[1] : stop[1], start[0] : stop[0]], tuple((stop - start).tolist())
        self._side = frame.side
        along = (np.arange(SIZE) + 0.5) / SIZE
        pixels = np.dstack(np.meshgrid(along, along)) * self._size - 0.5 + start
        here = transform(pixels, frame.to_crop(1)) + 0.5
        x, y = np.moveaxis(here, 2, 0)
        in_avatar = shape(x, y) if shape else (x, y)
        self._places = np.dstack(in_avatar).astype(np.float32)
        there = np.dstack(photo_position(*in_avatar))
        pull = np.interp(np.abs(x - 0.5), (0.3, 0.6), (1, 0)) * np.interp(y, (0.95, 1.3), (1, 0))
        self._moves = (pull[..., None] * (there - here) @ frame.to_picture(1)[:, :2].T).astype(np.float32)

    def reshape(self, picture: np.ndarray) -> None:
        """In place: move the photo's jaw, neck and collar to where the avatar has them."""
        if all(self._size):
            moves = cv2.resize(self._moves, self._size)
            picture[self._part] = sample(picture[self._part], moves, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)

    def paste(self, painting: np.ndarray, avatar: np.ndarray, head: Portrait) -> None:
        """In place: the avatar's person, fading out before the frame's edge."""
        if not all(self._size):
            return
        along = (np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE
        fade = np.outer(*(np.interp(along, ends, (0, 1, 1, 0)) for ends in ((0, 0.14, 0.87, 0.96), (0, 0.16, 0.84, 1))))
        person = 1 - cv2.resize(head.probabilities[..., Region.BACKGROUND], (SIZE, SIZE))
        weight = np.pad((fade * (smooth(person, 2.0) * 2.5).clip(max=1)).astype(np.float32)[1:-1, 1:-1], 1)
        avatar = shrink(avatar, *[min(round(1.3 * self._side), len(avatar))] * 2)
        places = cv2.resize(self._places, self._size)
        over, mask = (sample(part, places * len(part) - 0.5) for part in (avatar, weight))
        painting[self._part] = blend(painting[self._part], over, mask)
