"""All that a search reads at each level of the pyramid. It is made before the search, so that threads can share it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from portrait_style.patchsynth.index import EMPTY_INDEX, Index, build_index
from portrait_style.patchsynth.planes import Plane, pyramid
from portrait_style.patchsynth.schedule import Effort
from portrait_style.threads import Workers


class Level(NamedTuple):
    style: Plane
    sources: Plane
    targets: Plane
    usable: np.ndarray
    tree: Index


def prepare_levels(
    style: np.ndarray,
    sources: Sequence[np.ndarray],
    targets: Sequence[np.ndarray],
    weights: np.ndarray,
    masks: Sequence[np.ndarray],
    efforts: Sequence[Effort],
    patch_size: int,
    random: np.random.Generator,
    workers: Workers,
    known: Sequence[tuple[Plane, Plane]] = (),
) -> list[Level]:
    """One for each effort, finest first. `masks` may be empty. `known` holds an earlier call's style and sources."""
    pictures = [*targets] if known else [*targets, *sources, style]
    by_level = list(zip(*workers.map(partial(pyramid, levels=len(efforts)), pictures), strict=True))
    randoms = random.spawn(len(efforts))

    def source_side(level: int) -> tuple[Plane, np.ndarray, Index]:
        plane = known[level][1] if known else Plane.stack(by_level[level][len(targets) : -1], patch_size)
        usable = _usable_centres(masks[level], patch_size, level == 0) if masks else np.ones(plane.shape, np.uint8)
        lookups = efforts[level].lookups_for(by_level[level][0].shape)
        return plane, usable, build_index(plane, weights, usable, randoms[level], lookups) if lookups else EMPTY_INDEX

    def others(level: int) -> tuple[Plane, Plane]:
        colours = known[level][0] if known else Plane.stack(by_level[level][-1:], patch_size)
        return colours, Plane.stack(by_level[level][: len(targets)], patch_size)

    tasks: list[Callable[[], Any]] = [
        partial(half, level) for level in range(len(efforts)) for half in (source_side, others)
    ]
    halves = workers.map(lambda task: task(), tasks)
    return [
        Level(colours, theirs, ours, usable, tree)
        for (theirs, usable, tree), (colours, ours) in zip(halves[::2], halves[1::2], strict=True)
    ]


def _usable_centres(coverage: np.ndarray, patch_size: int, strict: bool) -> np.ndarray:
    """Where a whole patch fits in a mask, given as 0 to 255.

    Where none fits, or at a coarse level few, the centre alone has to be inside.
    """
    inside = (coverage == coverage.max()).view(np.uint8)
    whole = cv2.erode(inside, np.ones((patch_size, patch_size), np.uint8))
    return whole if np.count_nonzero(whole) > (0 if strict else np.count_nonzero(inside) // 2) else inside
