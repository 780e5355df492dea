"""Joins the paintings that two keys give of a frame between them.

An average would show both keys' strokes at half their contrast. So each place takes its strokes from one of them, and
changes over once; only what is a matter of colouring passes evenly from one key's to the other's.
"""

import cv2
import numpy as np

from portrait_style.filters import blend, smooth
from portrait_style.motion import Motion, ramp

PATCHES = 14  # Along a side: the areas that change over at one time.
CHANGE_OVER = 0.06  # The share of the way between the keys that this takes.
# How much sooner a place changes over to the key that shows it better, and how quickly that counts.
PREFERENCE, PREFERENCE_GAIN = 0.8, 0.3
COLOURING_SIDE, COLOURING_WINDOW = 128, 25
MOST_CONTRAST_GAIN = 1.4


class Merger:
    """Takes the frames between two keys in order."""

    def __init__(self) -> None:
        noise = cv2.resize(
            np.random.default_rng(0).random((PATCHES, PATCHES)), (256, 256), interpolation=cv2.INTER_CUBIC
        )
        # By rank, so that equal areas change over in equal times.
        self._turns = (noise.ravel().argsort().argsort() / noise.size).reshape(noise.shape).astype(np.float32)
        self._preference: np.ndarray | float = 0.0

    def merge(
        self, rgb: np.ndarray, early: np.ndarray, late: np.ndarray, to_early: Motion, to_late: Motion, way: float
    ) -> np.ndarray:
        """`rgb` is the frame, and `way` runs from 0 at the early key to 1 at the late one."""
        better = smooth(to_early.novelty - to_late.novelty, 3)
        self._preference += PREFERENCE_GAIN * (better - self._preference)
        turns = to_early.carry(cv2.resize(self._turns, better.shape[::-1]))
        time = way + PREFERENCE * 4 * way * (1 - way) * self._preference
        taken = ramp(time - turns * (1 - CHANGE_OVER), 0, CHANGE_OVER)
        mask = cv2.resize(taken, rgb.shape[1::-1])
        recolouring = cv2.multiply(_recolouring(rgb, early, late), cv2.merge([way - mask] * 3))
        merged = cv2.add(blend(early, late, mask), recolouring, dtype=cv2.CV_8U)
        return _with_contrast(merged, (1 - way) * _contrast(early) + way * _contrast(late))


def _recolouring(rgb: np.ndarray, early: np.ndarray, late: np.ndarray) -> np.ndarray:
    """The part of `late` - `early` that follows the frame's own shapes: a guided filter (He et al. 2010)."""

    def small(picture: np.ndarray) -> np.ndarray:
        return cv2.resize(picture, (COLOURING_SIDE,) * 2, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (COLOURING_WINDOW,) * 2)

    grey = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    guide, change = small(grey), small(late) - small(early)
    slope = (mean(guide * change) - mean(guide) * mean(change)) / (mean(guide * guide) - mean(guide) ** 2 + 100)
    slope, offset = (cv2.resize(mean(part), rgb.shape[1::-1]) for part in (slope, mean(change) - slope * mean(guide)))
    return cv2.add(cv2.multiply(slope, grey, dtype=cv2.CV_32F), offset)


def _contrast(rgb: np.ndarray) -> float:
    return float(np.linalg.norm(cv2.meanStdDev(rgb)[1]))


def _with_contrast(rgb: np.ndarray, wanted: float) -> np.ndarray:
    """Two colourings can cancel, where one is dark and the other light."""
    gain = min(max(wanted / (_contrast(rgb) + 1e-6), 1), MOST_CONTRAST_GAIN)
    return cv2.transform(rgb, np.column_stack([gain * np.eye(3), (1 - gain) * np.array(cv2.mean(rgb)[:3])]))
