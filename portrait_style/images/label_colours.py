"""Telling labels from colours that brushes, resizing and lossy formats have mixed."""

from itertools import combinations

import cv2
import numpy as np

from portrait_style.errors import InputError

# How far a colour is moved, in RGB levels, by rounding, by colour profiles, and by picking it by eye.
_ROUNDING = 2
_SAME = 6
_SIMILAR = 48
# A photo has next to no flat areas of palette colours outside its backdrop; a label map is made of them.
_LEAST_PLAIN_SHARE = 0.2
_ONE_REGION_SHARE = 0.98
_MOST_STRAY_SHARE = 0.001


def nearest_colours(rgb: np.ndarray, palette: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's nearest palette entry and its distance, up to 255; both uint8."""
    codes = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0]
    codes &= 0xFFFFFF
    used = np.zeros(1 << 24, bool)
    used[codes] = True
    distinct = np.flatnonzero(used)
    colours = np.stack([distinct & 255, distinct >> 8 & 255, distinct >> 16], axis=1).astype(np.float32)
    nearest, least = np.zeros(len(distinct), np.uint8), np.full(len(distinct), np.inf, np.float32)
    for label, colour in enumerate(palette):
        distance = np.linalg.norm(colours - colour, axis=1)
        nearest[distance < least] = label
        np.minimum(least, distance, out=least)
    table = np.zeros((2, 1 << 24), np.uint8)
    table[:, distinct] = nearest, np.ceil(least).clip(max=255)
    return table[0][codes], table[1][codes]


def labels_from_colours(rgb: np.ndarray, palette: np.ndarray, name: str) -> np.ndarray:
    labels, misfit = nearest_colours(rgb, palette)
    if misfit.max() <= _SAME:
        return labels
    contrast = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    flat = contrast == 0
    # A pixel on a slope is near its neighbours' mean; one at a hard edge is at least a ninth of the contrast off.
    on_slope = cv2.absdiff(rgb, cv2.blur(rgb, (3, 3))).max(axis=2) < contrast // 10
    plain = ((misfit <= _SAME) & ~on_slope) | (flat & (misfit <= _SIMILAR))
    _require_label_map(labels, plain, name)

    # The nearest colour to a mix of two regions is often a third's, which would draw a line along each soft edge.
    mixed = ~plain
    larger_part, mix_misfit = _unmix(rgb[mixed], _closest_regions(labels, plain), palette)
    labels[mixed] = np.where(mix_misfit - _SAME < misfit[mixed], larger_part, labels[mixed])

    stray = np.zeros_like(mixed)
    stray[mixed] = flat[mixed] & (mix_misfit > _SIMILAR)
    if stray.mean() > _MOST_STRAY_SHARE:
        y, x = np.unravel_index(stray.argmax(), stray.shape)
        raise InputError(
            f"{name}: the colour #{rgb[y, x].tobytes().hex()} at x={x}, y={y} belongs to no region; "
            "paint with the label map's own colours"
        )
    return labels


def _require_label_map(labels: np.ndarray, plain: np.ndarray, name: str) -> None:
    _, counts = np.unique(labels[plain], return_counts=True)
    backdrop = counts.max(initial=0)
    if counts.sum() - backdrop < _LEAST_PLAIN_SHARE * (labels.size - backdrop) and plain.mean() < _ONE_REGION_SHARE:
        raise InputError(f"{name}: not a label map: it is made of neither the regions' colours nor their numbers")


def _closest_regions(labels: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """(3, N): for each pixel that is not plain, the labels of the three closest plain areas."""
    mixed = ~plain
    # With the gap in the high bits and the label in the low ones, one sort orders both.
    ranked = np.full((4, mixed.sum()), np.iinfo(np.uint16).max, np.uint16)
    present = np.unique(labels[plain])
    for label in present:
        gaps = cv2.distanceTransform((mixed | (labels != label)).view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U)
        ranked[-1] = gaps[mixed].astype(np.uint16) << 8 | label
        ranked.sort(axis=0)
    return (ranked[np.minimum([0, 1, 2], len(present) - 1)] & 255).astype(np.uint8)


def _unmix(colours: np.ndarray, regions: np.ndarray, palette: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit each colour as a mix of two of its regions. Returns the region with the larger part, and the misfit."""
    larger_part, least = regions[0], np.full(len(colours), np.inf, np.float32)
    shades = palette.astype(np.float32)
    for first, second in combinations(regions, 2):
        offset, span = colours - shades[first], shades[second] - shades[first]
        share = ((offset * span).sum(1) / np.maximum(np.square(span).sum(1), 1)).clip(0, 1)
        misfit = np.linalg.norm(offset - share[:, None] * span, axis=1)
        # The two closest come first. Another pair must fit all but exactly, or JPEG's noise would pick it.
        better = np.isinf(least) | ((misfit < _ROUNDING) & (least > _SAME))
        larger_part = np.where(better, np.where(share > 0.5, second, first), larger_part)
        least = np.where(better, misfit, least)
    return larger_part, least
