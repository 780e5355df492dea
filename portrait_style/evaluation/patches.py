"""Measures of guided synthesis: energy, completeness and sharpness."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PATCH_SIZE = 5
SAMPLES = 1500
BLOCK_PATCHES = 8192


def _patches(pictures: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """A (rows, columns, 5, 5, channels) view of the pictures, each scaled by √(weight / its channels)."""
    # Centring the values keeps the float32 products below accurate.
    layers = [np.atleast_3d(picture).astype(np.float32) - 128 for picture in pictures]
    scaled = [layer * (weight / layer.shape[2]) ** 0.5 for layer, weight in zip(layers, weights, strict=True)]
    return np.moveaxis(sliding_window_view(np.dstack(scaled), (PATCH_SIZE, PATCH_SIZE), axis=(0, 1)), 2, -1)


def _mean_nearest_distance(patches: np.ndarray, candidates: np.ndarray, samples: int, seed: int) -> float:
    random = np.random.default_rng(seed)
    y, x = (random.integers(length, size=samples) for length in patches.shape[:2])
    queries = patches[y, x].reshape(samples, -1)
    nearest = np.full(samples, np.inf)
    rows = max(1, BLOCK_PATCHES // candidates.shape[1])
    for top in range(0, len(candidates), rows):
        block = candidates[top : top + rows].reshape(-1, queries.shape[1])
        scores = queries @ block.T
        scores -= 0.5 * np.einsum("ij,ij->i", block, block)
        nearest = np.minimum(nearest, np.square(queries - block[scores.argmax(axis=1)]).sum(axis=1))
    return float(np.sqrt(nearest / PATCH_SIZE**2).mean())


def energy(
    output: np.ndarray,
    style: np.ndarray,
    guides: Sequence[tuple[np.ndarray, np.ndarray, float]],
    samples: int = SAMPLES,
    seed: int = 0,
) -> float:
    """The mean distance from patches of output + target guides to the exact nearest of style + source guides.

    Each guide is (source, target, weight). Lower is better.
    """
    sources, targets, weights = zip((style, output, 1.0), *guides, strict=True)
    return _mean_nearest_distance(_patches(targets, weights), _patches(sources, weights), samples, seed)


def completeness(output: np.ndarray, style: np.ndarray, samples: int = SAMPLES, seed: int = 0) -> float:
    """The mean distance from patches of the style to the exact nearest of the output. Lower is better."""
    return _mean_nearest_distance(_patches([style], [1]), _patches([output], [1]), samples, seed)


def _mean_laplacian(picture: np.ndarray) -> float:
    values = picture.astype(np.float32)
    around = values[:-2, 1:-1] + values[2:, 1:-1] + values[1:-1, :-2] + values[1:-1, 2:]
    return float(np.abs(around - 4 * values[1:-1, 1:-1]).mean())


def sharpness(output: np.ndarray, style: np.ndarray) -> float:
    """The output's mean |Laplacian| over the style's; NaN for a flat style."""
    return _mean_laplacian(output) / (_mean_laplacian(style) or np.nan)
