"""Checks on the arrays that the measures take."""

from collections.abc import Sequence

import numpy as np

from portrait_style.errors import InputError

Pictures = np.ndarray | Sequence[np.ndarray]
"""uint8 (N, H, W, 3), or N uint8 (H, W, 3) arrays of any sizes."""


def check_rgb(picture: np.ndarray, name: str) -> None:
    if not isinstance(picture, np.ndarray):
        raise InputError(f"{name}: expected a uint8 (H, W, 3) array, not {type(picture).__name__}")
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
        raise InputError(f"{name}: expected a uint8 (H, W, 3) array, not {picture.dtype} {picture.shape}")


def check_pictures(pictures: Pictures, name: str, *, at_least: int = 1) -> None:
    if len(pictures) < at_least:
        raise InputError(f"{name}: got {len(pictures)} pictures, and the measure needs at least {at_least}")
    for index, picture in enumerate(pictures):
        check_rgb(picture, f"{name}[{index}]")


def as_landmarks(landmarks: np.ndarray) -> np.ndarray:
    """float64 (68, 2) points that span a face."""
    points = np.asarray(landmarks, dtype=np.float64)
    if points.shape != (68, 2):
        raise InputError(f"landmarks: expected (68, 2) points, not {points.shape}")
    if not np.isfinite(points).all():
        raise InputError("landmarks: some are NaN or infinite")
    if np.linalg.norm(points[36] - points[45]) < 2:
        raise InputError("landmarks: the eyes are under 2 pixels apart; give landmarks in pixels")
    return points


def as_feature_sets(a: np.ndarray, b: np.ndarray, *, at_least: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Two float64 (N, D) sets with the same D."""
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1]:
        raise InputError(f"features: expected (N, D) and (M, D) arrays, not {a.shape} and {b.shape}")
    if min(len(a), len(b)) < at_least:
        raise InputError(f"features: got {len(a)} and {len(b)} samples, and each set needs at least {at_least}")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise InputError("features: some are NaN or infinite")
    return a, b
