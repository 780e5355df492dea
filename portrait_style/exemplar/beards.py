"""Finds beards, which the parser's training sets label as skin."""

import cv2
import numpy as np

from portrait_style.filters import smooth
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import JAW, transform
from portrait_style.parsing.regions import Region

BEARD_CROP = 96


def find_beard(labels: np.ndarray, rgb: np.ndarray, face: Face, in_artwork: bool) -> np.ndarray:
    """A bool map of the skin below the nose whose colour, on both sides of the face, is far from any on the cheeks."""
    view = face.frame.scaled(2.0, 0.25)
    matrix, size = view.to_crop(BEARD_CROP), (BEARD_CROP, BEARD_CROP)
    points = transform(face.landmarks, matrix)
    skin = cv2.warpAffine(labels, matrix, size, flags=cv2.INTER_NEAREST) == Region.SKIN
    lab = smooth(cv2.cvtColor(cv2.warpAffine(rgb, matrix, size), cv2.COLOR_RGB2Lab).astype(np.float32), 1.2)
    zone, cheeks = np.zeros((2, *size), np.uint8)
    jaw = points[JAW][2:15] + (points[JAW][2:15] - points[33]) * (0.35 if in_artwork else 0.04)
    cv2.fillPoly(zone, [np.vstack([jaw, points[[35, 33, 31]]]).round().astype(np.int32)], 1)
    cv2.fillPoly(cheeks, [points[[1, 41, 28, 46, 15, 35, 30, 31]].round().astype(np.int32)], 1)
    zone, cheeks = (zone > 0) & skin, (cheeks > 0) & skin
    if cheeks.sum() < 20 or zone.sum() < 20:
        return np.zeros(labels.shape, bool)
    # Each side is held against its own cheek, so that a shadowed side is no beard.
    unlike = np.zeros(size, np.float32)
    shares = []
    for side in (np.arange(BEARD_CROP) < points[33, 0], np.arange(BEARD_CROP) >= points[33, 0]):
        usual = np.median(lab[cheeks & side] if (cheeks & side).sum() > 20 else lab[cheeks], 0)
        darker = (usual[0] - lab[..., 0]).clip(0) / (0.42 * usual[0] + 12)
        other_hue = np.linalg.norm(lab[..., 1:] - usual[1:], axis=2) / 16 * in_artwork
        unlike[:, side] = np.hypot(darker, other_hue)[:, side]
        if (zone & side).sum() > 0.2 * zone.sum():
            shares.append((unlike[zone & side] > 1).mean())
    if min(shares) < (0.22 if in_artwork else 0.45):
        return np.zeros(labels.shape, bool)
    beard = (smooth(unlike, 1.0) * zone * (1.3 if in_artwork else 1) * 128).clip(0, 255).astype(np.uint8)
    beard = cv2.warpAffine(beard, view.to_picture(BEARD_CROP), labels.shape[::-1])
    return (beard > 128) & (labels == Region.SKIN)
