"""A user's own landmarks: an array, or a JSON file of `{"format": 1, "faces": [[[x, y], … 68 points], …]}`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.errors import InputError
from portrait_style.files import PathLike
from portrait_style.images import Picture
from portrait_style.parsing.faces import MOST_FACES, Face

POINTS_FORMAT = 1
MOST_BYTES = 10_000_000
LEAST_FACE_SIDE = 4

PointSource = PathLike | np.ndarray | list[Any]


def read_points(source: PointSource) -> np.ndarray:
    """float32 (faces, 68, 2). One face may be given without its list."""
    if isinstance(source, np.ndarray | list):
        name, listed = "points", source
    else:
        name, listed = str(source), _read_file(Path(source))
    try:
        points = np.array(listed, np.float32, ndmin=3)
    except (TypeError, ValueError, OverflowError):
        points = np.zeros(0, np.float32)
    if points.shape[1:] != (68, 2) or not 0 < len(points) <= MOST_FACES or not np.isfinite(points).all():
        raise InputError(f"{name}: expected 1 to {MOST_FACES} faces, each of 68 pairs of numbers")
    return points


def faces_at(source: PointSource, picture: Picture) -> tuple[Face, ...]:
    """In the order given, so that a corrected face keeps its number."""
    faces, size = tuple(map(Face, read_points(source))), np.array(picture.rgb.shape[1::-1])
    for number, face in enumerate(faces):
        seen = ((face.landmarks >= 0) & (face.landmarks < size)).all(1).any()
        if not seen or face.frame.side < LEAST_FACE_SIDE or np.abs(face.landmarks).max() > 4 * size.max():
            raise InputError(f"{picture.name}: the points of face {number} do not outline a face in it, in its pixels")
    return faces


def encode_points(faces: Iterable[Face]) -> bytes:
    return json.dumps({"format": POINTS_FORMAT, "faces": [face.landmarks.tolist() for face in faces]}).encode()


def _read_file(path: Path) -> Any:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path}: is over {MOST_BYTES // 10**6} MB, the limit for a file of points")
        stored = json.loads(path.read_bytes())
        if stored["format"] > POINTS_FORMAT:
            raise InputError(f"{path}: points format {stored['format']} needs a newer portrait-style")
        return stored["faces"]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f'{path}: not a JSON file of points, with a "format" and "faces"') from None
