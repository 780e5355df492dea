"""Runs a generator on faces that are aligned already."""

from collections.abc import Sequence

import numpy as np

from portrait_style.errors import InputError
from portrait_style.files import PathLike
from portrait_style.gan.alignment import aligned_portrait
from portrait_style.gan.engine import open_generator
from portrait_style.images import Picture
from portrait_style.models import Models
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import shrink
from portrait_style.styles.files import Style


def translate(
    faces: np.ndarray | Sequence[np.ndarray],
    references: np.ndarray | Sequence[np.ndarray],
    *,
    weights: PathLike | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> np.ndarray:
    """Draw each aligned face after its reference, or all after a single one.

    Both are uint8 (N, H, W, 3), and the result is uint8 (N, 128, 128, 3): the generator's own output, with the
    reference's skin tone.
    """
    faces, references = _checked(faces, "faces"), _checked(references, "references")
    if len(references) not in (1, len(faces)):
        raise InputError(f"{len(references)} references for {len(faces)} faces: give one for each, or one for all")
    models = Models(None, threads, device)
    generator = open_generator(weights, models)
    side = generator.reference_size
    styles = [generator.prepare(Style(Picture(shrink(reference, side, side)))) for reference in references]
    avatars = [
        generator.translate(aligned_portrait(shrink(face, side, side), models), styles[index % len(styles)])
        for index, face in enumerate(faces)
    ]
    return np.array(avatars, np.uint8).reshape(-1, SIZE, SIZE, 3)


def _checked(crops: np.ndarray | Sequence[np.ndarray], name: str) -> list[np.ndarray]:
    if not isinstance(crops, np.ndarray | Sequence) or not all(
        isinstance(crop, np.ndarray) and crop.dtype == np.uint8 and crop.shape[2:] == (3,) and crop.size
        for crop in crops
    ):
        given = f"{crops.dtype} {crops.shape}" if isinstance(crops, np.ndarray) else type(crops).__name__
        raise InputError(f"{name}: expected uint8 (N, H, W, 3), not {given}")
    return [np.ascontiguousarray(crop) for crop in crops]
