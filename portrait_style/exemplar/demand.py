"""How much of each part of an artwork a photo needs."""

import cv2
import numpy as np

from portrait_style.exemplar.materials import GROUPS
from portrait_style.exemplar.source import Source
from portrait_style.filters import look_up
from portrait_style.parsing.regions import Region


def fair_shares(labels: np.ndarray, source: Source) -> np.ndarray:
    """A small map of the source: how many times more often than the rest each material may be used.

    Without it, uniformity prices a scarce material out, and its neighbours are used in its place.
    """
    wanted, offered, usable = (np.ascontiguousarray(part[::4, ::4]) for part in (labels, source.labels, source.usable))
    needed, present = _areas(wanted, None), _areas(offered, usable)
    scarcity = (needed / needed.sum() + 0.01) / (present / max(present.sum(), 1) + 0.01)
    return look_up(offered, scarcity.clip(1).astype(np.float32)[GROUPS])


def _areas(labels: np.ndarray, usable: np.ndarray | None) -> np.ndarray:
    return cv2.calcHist([look_up(labels, GROUPS)], [0], usable, [len(Region)], [0, len(Region)]).ravel()
