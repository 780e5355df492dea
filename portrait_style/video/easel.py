"""Makes each frame of a shot from its latest key painting."""

import numpy as np

from portrait_style.engine import KeyPainting
from portrait_style.parsing.portrait import Portrait
from portrait_style.video.canvas import Canvas
from portrait_style.video.drift import Drift


class Easel:
    def __init__(self, first: KeyPainting, fade_frames: int) -> None:
        self._key, self._canvas, self._fade_frames = first, Canvas(first.rgb), fade_frames
        # Of a drawing that has outlines of its own: in the last frame, and in the key frame.
        self.matte = self._key_matte = first.shown.known_matte
        self._stand_in: np.ndarray  # The key frame, as made from the key before it.
        self._worn: np.ndarray

    def next_frame(self, frame: Portrait, drift: Drift, is_key: bool, painting: KeyPainting | None) -> np.ndarray:
        """A key frame's `painting` may come with a later frame. Until then, the last one stands in."""
        if is_key:
            assert drift.motion is not None
            self._stand_in, self._worn = self._moved(frame, drift), drift.motion.novelty
            if painting is None:
                self._canvas, self._key_matte = Canvas(self._stand_in), self.matte
                return self._stand_in
        if painting is not None:
            self._key, self._key_matte = painting, painting.shown.known_matte
            self._canvas = Canvas(painting.rgb, self._stand_in, self._worn, self._fade_frames)
        return self._moved(frame, None if is_key else drift)

    def _moved(self, frame: Portrait, drift: Drift | None) -> np.ndarray:
        motion = None if drift is None or drift.motion is None else self._key.steered(drift.motion, frame)
        moved = self._canvas.next_frame(motion)
        self._key.touch_up(moved, frame, None if drift is None else drift.stale)
        self.matte = self._key_matte if self._key_matte is None or motion is None else motion.carry(self._key_matte)
        return moved
