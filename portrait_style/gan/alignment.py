"""Faces in an avatar's frame, and where their parts lie."""

import math

import cv2
import numpy as np

from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.networks.architecture import SIZE
from portrait_style.networks.eye_shape import PATCH, PATCH_SIDE
from portrait_style.parsing.faces import landmarks_in
from portrait_style.parsing.geometry import EYE_DISTANCE, Frame, avatar_frame, crop
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.sizes import LANDMARK_CROP

# Rows and columns of an aligned anime face that show its hair and its cheeks, at SIZE.
HAIR_ZONE = (slice(8, 28), slice(36, 92))
CHEEK_ZONE = (slice(76, 85), slice(50, 78))


def aligned_crop(rgb: np.ndarray, frame: Frame, size: int = SIZE) -> np.ndarray:
    return crop(rgb, frame, size, cv2.BORDER_REPLICATE)


def reference_crop(portrait: Portrait, size: int = SIZE) -> np.ndarray:
    """The largest face of an illustration. A picture in which none is found is taken for a tight crop."""
    height, width = portrait.rgb.shape[:2]
    if not portrait.faces:
        return aligned_crop(portrait.rgb, Frame((width - 1) / 2, (height - 1) / 2, min(width, height)), size)
    frame = avatar_frame(portrait.faces[0].anchors)
    # Where the picture ends below the frame's top, stretch the hair up to it: a smeared edge would be learned.
    missing = np.clip(0.5 - frame.y / frame.side + abs(math.sin(frame.angle)) / 4, 0, 0.25) * size
    columns, rows = np.meshgrid(*[np.arange(size, dtype=np.float32)] * 2)
    rows += missing * (1 - rows / (0.42 * size)).clip(0)
    return cv2.remap(
        aligned_crop(portrait.rgb, frame, size), columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def eye_patches(aligned: np.ndarray) -> np.ndarray:
    """uint8 (2, PATCH, PATCH, 3) of a face in an avatar's frame: each eye, with the nose on its left."""
    middle, apart = (len(aligned) - 1) / 2, EYE_DISTANCE * len(aligned)
    left, right = (
        aligned_crop(aligned, Frame(middle + way * apart / 2, middle, PATCH_SIDE * apart), PATCH) for way in (-1, 1)
    )
    return np.stack([left[:, ::-1], right])


def aligned_portrait(aligned: np.ndarray, models: Models) -> Portrait:
    """A square crop in an avatar's frame, whose face need not be looked for."""
    frame = Frame((len(aligned) - 1) / 2, (len(aligned) - 1) / 2, len(aligned))
    face = landmarks_in(aligned, frame.scaled(1, 0.1).to_picture(LANDMARK_CROP), models.load("landmarks"))
    return Portrait(Picture(aligned), (face,), models.threads, models.device, networks=models.folder)
