"""How much of each part of an artwork a photo needs."""

import numpy as np

from portrait_style.exemplar.artwork import Source
from portrait_style.exemplar.materials import GROUPS, region_areas
from portrait_style.filters import look_up

# Above 1, so that a very scarce region repeats its calmest paint, and not its one bold stroke.
SCARCITY_POWER = 1.5


def fair_shares(labels: np.ndarray, source: Source) -> np.ndarray:
    """A small map of the source: how many times more often than the rest each region may be used.

    Without it, uniformity prices a scarce region out, and its collar and its neighbours are used in its place.
    """
    assert source.donors is not None
    wanted, offered, usable = (np.ascontiguousarray(part[::4, ::4]) for part in (labels, source.labels, source.usable))
    needed, present = region_areas(look_up(wanted, source.donors), None), region_areas(offered, usable)
    scarcity = (needed / needed.sum() + 0.01) / (present / max(present.sum(), 1) + 0.01)
    return look_up(offered, (scarcity.clip(1) ** SCARCITY_POWER).astype(np.float32)[GROUPS])
