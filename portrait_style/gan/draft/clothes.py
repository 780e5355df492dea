"""Clothes and hats as a few pieces of flat colour, each with one tone of shadow."""

import cv2
import numpy as np

from portrait_style.filters import blurred_within, joined_to, large_parts, smooth, square
from portrait_style.gan.draft.masks import Least, largest, outline, without_specks
from portrait_style.gan.draft.sheet import step

# In Lab, with lightness counting for less: folds change it too.
LIGHTNESS_WEIGHT, LEAST_DIFFERENCE = 0.6, 17.0
SAMPLES, LEAST_PIECE, LEAST_SHADOW, BROAD_SHADOW = 600, 45, 70, 400  # In pixels.
SHADOW = 0.8


def in_pieces(
    colours: np.ndarray, known: np.ndarray, size: tuple[int, ...], most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Flat colours and their seams at `size`, from smaller float32 RGB that is cloth under the bool mask."""
    lab = cv2.transform(cv2.cvtColor(colours, cv2.COLOR_RGB2Lab), np.diag([LIGHTNESS_WEIGHT, 1, 1]))
    seen = lab[known] if known.any() else lab[0]
    dyes = _dyes(seen[:: len(seen) // SAMPLES + 1], most)
    # The negated square of the distance, less the part that is the same for every dye.
    nearest = largest([cv2.transform(lab, np.append(2 * dye, -dye @ dye)[None]) for dye in dyes])
    masks = [(nearest == index).astype(np.float32) for index in range(len(dyes))]
    broad = without_specks(largest([smooth(mask, 1.2) for mask in masks]), [Least(LEAST_PIECE)] * len(dyes))
    masks = [(broad == index).astype(np.float32) for index in range(len(dyes))]
    pieces = largest([cv2.resize(smooth(mask, 1.5), size, interpolation=cv2.INTER_CUBIC) for mask in masks])
    light = np.log(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY) + 0.12)
    flat, seams, folds = np.zeros((*pieces.shape, 3), np.float32), np.zeros(pieces.shape, np.float32), 0 * light
    for index, mask in enumerate(masks):
        piece = (pieces == index).view(np.uint8)
        own = blurred_within(colours, mask * (known + np.float32(0.01)), 14)
        cv2.copyTo(cv2.resize(own, size), piece, flat)
        folds += mask * (np.log(cv2.cvtColor(own, cv2.COLOR_RGB2GRAY) + 0.12) - light)
        if index:
            np.maximum(seams, outline(piece.astype(np.float32)), out=seams)
    folds = smooth(folds * known, 1.8)
    shadow = step(cv2.resize(folds * _cast(folds > 0.05, known), size, interpolation=cv2.INTER_CUBIC), 0.07, 0.015)
    # Where one piece fades into another, it is the same cloth in another light.
    change = cv2.transform(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, square(1)), np.ones((1, 3)))
    seams *= cv2.resize(step(smooth(change, 2), 0.55 * LEAST_DIFFERENCE, 6), size)
    return flat * cv2.merge([1 + (SHADOW - 1) * shadow] * 3), seams


def _cast(dark: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """A shadow falls from an edge of the cloth. A small one by itself would read as a stain."""
    edge = cv2.dilate((~cloth).view(np.uint8), square(2)) > 0
    return ~dark | joined_to(large_parts(dark, LEAST_SHADOW), edge) | large_parts(dark, BROAD_SHADOW)


def _dyes(samples: np.ndarray, most: int) -> np.ndarray:
    """k-means, with one more mean for as long as a fair share of the cloth is far from all of them."""
    dyes = np.median(samples, 0)[None]
    while len(dyes) < most:
        distances = np.linalg.norm(samples[:, None] - dyes, axis=2).min(1)
        far = np.argsort(distances)[-len(samples) // 30]
        if distances[far] < LEAST_DIFFERENCE:
            break
        dyes = np.vstack([dyes, samples[far]])
        for _ in range(3):
            own = np.linalg.norm(samples[:, None] - dyes, axis=2).argmin(1) == np.arange(len(dyes))[:, None]
            dyes = ((own @ samples + dyes) / (own.sum(1, keepdims=True) + 1)).astype(np.float32)
    return dyes
