"""The sheet that patches are taken from: pieces of an artwork side by side, with their guides."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from portrait_style.parsing.regions import Region
from portrait_style.patchsynth import Synthesis


@dataclass(frozen=True, eq=False)
class Piece:
    """A (2, 3) map from the piece's pixels to the artwork's, and its width and height."""

    matrix: np.ndarray
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Source:
    paint: np.ndarray  # uint8: the artwork's RGB, or its strokes alone, as Y, Cr and Cb about mid-grey.
    usable: np.ndarray
    labels: np.ndarray
    guides: dict[str, np.ndarray]
    pieces: tuple[Piece, ...]
    contrasts: np.ndarray | None  # Of the artwork's head, at each size of detail.
    boldness: dict[Region, float] = dataclasses.field(default_factory=dict)  # Of each material's strokes.
    memo: dict[Any, Any] = dataclasses.field(default_factory=dict, init=False)  # The synthesizer's.

    def trimmed(self) -> "Source":
        """A single piece, without its margins of no use."""
        x, y, width, height = cv2.boundingRect(self.usable)
        return self.cut(np.array([[1.0, 0, x], [0, 1, y]]), (max(width, 8), max(height, 8)))

    def cut(self, matrix: np.ndarray, size: tuple[int, int]) -> "Source":
        """Part of a single piece, which `matrix` may turn or mirror. The guides' directions turn with it."""

        def warped(pixels: np.ndarray, method: int = cv2.INTER_NEAREST) -> np.ndarray:
            return cv2.warpAffine(pixels, matrix, size, flags=method | cv2.WARP_INVERSE_MAP)

        guides = {name: warped(guide) for name, guide in self.guides.items()}
        (cos, _), (sin, _) = matrix[:, :2]
        flip = np.sign(np.linalg.det(matrix[:, :2]))
        if "orientation" in guides:  # It holds twice the angle.
            twice = np.array([[cos**2 - sin**2, 2 * sin * cos], [-2 * sin * cos * flip, (cos**2 - sin**2) * flip]])
            guides["orientation"] = cv2.transform(
                guides["orientation"], np.column_stack([twice, 128 - 128 * twice.sum(1)])
            )
        piece = Piece(self.pieces[0].matrix @ np.vstack([matrix, [0, 0, 1]]), size)
        paint = warped(self.paint, cv2.INTER_CUBIC)
        return dataclasses.replace(
            self, paint=paint, usable=warped(self.usable), labels=warped(self.labels), guides=guides, pieces=(piece,)
        )


@dataclass(frozen=True, eq=False)
class Inset:
    """Part of a painting that was synthesized again, from another source."""

    window: tuple[slice, slice]
    amounts: np.ndarray  # float32 in 0–1: how far it shows.
    synthesis: Synthesis
    source: Source


@dataclass(frozen=True, eq=False)
class Composition:
    """A painting at its working size, and how it was made."""

    picture: np.ndarray
    synthesis: Synthesis
    source: Source
    gains: np.ndarray | None  # Where the synthesis is of strokes alone: how strongly they were laid on.
    insets: tuple[Inset, ...] = ()  # All from one source.


def side_by_side(parts: list[Source]) -> Source:
    sizes = [part.pieces[0].size for part in parts]
    usable = [cv2.copyMakeBorder(part.usable[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0) for part in parts]
    return dataclasses.replace(
        parts[0],
        paint=_pack([part.paint for part in parts], sizes, 128),
        usable=_pack(usable, sizes),
        labels=_pack([part.labels for part in parts], sizes),
        guides={name: _pack([part.guides[name] for part in parts], sizes) for name in parts[0].guides},
        pieces=tuple(part.pieces[0] for part in parts),
    )


def corners(sizes: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Where pieces go when they fill columns as tall as the tallest, and the width and height of it all."""
    tallest, placed, x, y, right = max(height for _, height in sizes), [], 0, 0, 0
    for width, height in sizes:
        if y + height > tallest:
            x, y = right, 0
        placed.append((x, y))
        y, right = y + height, max(right, x + width)
    return placed, (right, tallest)


def _pack(pictures: list[np.ndarray], sizes: list[tuple[int, int]], blank: int = 0) -> np.ndarray:
    places, (width, height) = corners(sizes)
    sheet = np.full((height, width, *pictures[0].shape[2:]), blank, np.uint8)
    for picture, (x, y) in zip(pictures, places, strict=True):
        sheet[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return sheet
