"""Paints the small changes between a video's key frames, in the paints that the last key gave to such colours."""

import cv2
import numpy as np

from portrait_style.parsing.geometry import JAW, shrink
from portrait_style.parsing.portrait import Portrait

STEP = 16  # Of the tables, in grey levels.
CELLS = 256 // STEP
SAMPLES = 20_000
# A table trusts a colour's own paint once it has seen about this many samples of it.
PRIOR_SAMPLES = 3.0
MOST_GRAIN = 10  # In grey levels. A bolder mark would be the ghost of an edge.
MARGIN = 0.08  # Around a face's features, in face sides.


class Recolouring:
    """Faces have a table of their own, since a painter gives an eye's grey another paint than a wall's."""

    def __init__(self, photo: Portrait, painting: np.ndarray) -> None:
        size = painting.shape[1::-1]
        rgb, boxes = shrink(photo.rgb, *size), _feature_boxes(photo, size)
        everywhere = _table(_samples([rgb]), _samples([painting]))
        on_faces = _table(*(_samples([one[box] for box in boxes]) for one in (rgb, painting))) if boxes else everywhere
        self._tables = np.concatenate([everywhere, on_faces])

    def paint(self, painting: np.ndarray, photo: Portrait, cover: np.ndarray) -> None:
        """In place, under a uint8 map of any size."""
        size = painting.shape[1::-1]
        cover = cv2.resize(cover, size)
        places = np.flatnonzero(cover > 8)
        on_face = np.zeros_like(cover)
        for box in _feature_boxes(photo, size):
            on_face[box] = 1
        colours, old, around = (
            one.reshape(-1, 3).take(places, 0)
            for one in (shrink(photo.rgb, *size), painting, cv2.blur(painting, (5, 5)))
        )
        in_box = on_face.take(places)
        paints = self._tables.take(_cells(colours) + in_box * np.intp(CELLS**3), 0)
        # Off the faces, what is painted over lends its grain.
        grain = np.subtract(old, around, dtype=np.float32).clip(-MOST_GRAIN, MOST_GRAIN) * (1 - in_box)[:, None]
        new = (paints[:, :3] + _scaled(colours, paints[:, 3:]) + grain).clip(0, 255)
        painting.reshape(-1, 3)[places] = old + (new - old) * (cover.take(places) / np.float32(255))[:, None] + 0.5


def _feature_boxes(photo: Portrait, size: tuple[int, ...]) -> list[tuple[slice, slice]]:
    scale, boxes = size[0] / photo.rgb.shape[1], []
    for face in photo.faces:
        points, margin = face.landmarks[JAW.stop :], MARGIN * face.frame.side
        corners = np.array([points.min(0) - margin, points.max(0) + margin]) * scale
        (x0, y0), (x1, y1) = corners.clip(0, size).astype(int)
        if x1 > x0 and y1 > y0:
            boxes.append(np.s_[y0:y1, x0:x1])
    return boxes


def _samples(parts: list[np.ndarray]) -> np.ndarray:
    pixels = np.concatenate([part.reshape(-1, 3) for part in parts])
    return pixels[:: len(pixels) // SAMPLES | 1]


def _cells(colours: np.ndarray) -> np.ndarray:
    red, green, blue = (colours // STEP).T.astype(np.intp)
    return (red * CELLS + green) * CELLS + blue


def _parts(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lightness, and what is left."""
    light = colours @ np.full((3, 1), 1 / 3, np.float32)
    return light, colours - light


def _scaled(colours: np.ndarray, gains: np.ndarray) -> np.ndarray:
    light, chroma = _parts(colours)
    return gains[:, :1] * light + gains[:, 1:] * chroma


def _slope(given: np.ndarray, found: np.ndarray) -> float:
    given = given - given.mean(0)
    return float((given * found).mean() / (np.square(given).mean() + 1))


def _table(colours: np.ndarray, paints: np.ndarray) -> np.ndarray:
    """(cells, 5): an offset for each channel, and the gains on lightness and chroma. A pencil has none on chroma."""
    (light, chroma), (painted_light, painted_chroma) = _parts(colours), _parts(paints)
    gains = np.clip([_slope(light, painted_light), _slope(chroma, painted_chroma)], (0.3, 0), 1.2)
    offsets = paints - _scaled(colours, gains[None])
    cells = _cells(colours)
    sums = np.stack([np.bincount(cells, weights, CELLS**3) for weights in (*offsets.T, None)], 1)
    near = _blurred(sums, 0.6)
    far = _blurred(sums, 3)
    usual = far[:, :3] / (far[:, 3:] + 1e-12)
    found = (near[:, :3] + PRIOR_SAMPLES * usual) / (near[:, 3:] + PRIOR_SAMPLES)
    return np.column_stack([found, np.tile(gains, (len(found), 1))]).astype(np.float32)


def _blurred(table: np.ndarray, sigma: float) -> np.ndarray:
    steps = np.arange(CELLS)
    kernel = np.exp(-0.5 * np.square(np.subtract.outer(steps, steps) / sigma))
    cube = table.reshape(CELLS, CELLS, CELLS, -1)
    for _ in range(3):
        cube = np.moveaxis(np.tensordot(kernel, cube, 1), 0, 2)
    return cube.reshape(table.shape)
