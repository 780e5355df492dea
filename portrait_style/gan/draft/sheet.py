"""The two layers of a draft, and shapes to fill them through."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from portrait_style.filters import blend
from portrait_style.parsing.geometry import shrink
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point

SUPERSAMPLING = 4
WINDOW_STEP = 16  # Wide blurs and the line network halve a window as they would its sheet.
CIRCLE = np.column_stack([turn(np.linspace(0, 2 * np.pi, 24, endpoint=False)) for turn in (np.cos, np.sin)])
Window = tuple[slice, slice]


class Shape(NamedTuple):
    """A float32 mask, which is 0 outside its window."""

    window: Window
    mask: np.ndarray

    def on(self, region: np.ndarray) -> "Shape":
        return Shape(self.window, self.mask * region[self.window])

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        return np.tensordot(self.mask, values[self.window], 2) / (self.mask.sum() + 1e-4)


class Sheet(NamedTuple):
    """float32 in 0–1: RGB, and the darkness of lines."""

    colours: np.ndarray
    lines: np.ndarray

    def within(self, window: Window) -> "Sheet":
        """What is drawn on it is drawn on this one."""
        return Sheet(self.colours[window], self.lines[window])

    def window(self, points: np.ndarray, margin: float = 2) -> Window:
        """At least one pixel, wherever the points are."""
        columns, rows = (
            slice(int(min(max(min(along) - margin, 0), side - 1)), int(min(max(max(along) + margin, 0), side - 1)) + 1)
            for along, side in zip(points.T.tolist(), self.lines.shape[::-1], strict=True)
        )
        return rows, columns

    def shape(self, polygon: np.ndarray, softness: float = 0) -> Shape:
        rows, columns = window = self.window(polygon, 2 + 2.5 * softness)
        size = columns.stop - columns.start, rows.stop - rows.start
        factor = 1 if softness > 1 else SUPERSAMPLING
        fine = np.zeros((factor * size[1], factor * size[0]), np.uint8)
        corners = (polygon - (columns.start, rows.start) + 0.5) * factor - 0.5
        cv2.fillPoly(fine, [fixed_point(corners)], 255, shift=SUBPIXEL_BITS)
        mask = shrink(fine, *size) / np.float32(255)
        return Shape(window, cv2.GaussianBlur(mask, (0, 0), softness) if softness else mask)

    def whole(self, shape: Shape) -> np.ndarray:
        mask = np.zeros_like(self.lines)
        mask[shape.window] = shape.mask
        return mask

    def union(self, polygons: Iterable[np.ndarray], softness: float = 0) -> np.ndarray:
        mask = np.zeros_like(self.lines)
        for polygon in polygons:
            window, part = self.shape(polygon, softness)
            np.maximum(mask[window], part, out=mask[window])
        return mask

    def paint(self, shape: Shape | np.ndarray, colour: np.ndarray, cover: float = 1.0) -> None:
        """With one colour or a picture. It hides the lines beneath."""
        window, mask = shape if isinstance(shape, Shape) else (np.s_[:, :], shape)
        under, mask = self.colours[window], mask * np.float32(cover)
        self.colours[window] = blend(under, _filling(colour, under), mask)
        self.lines[window] *= 1 - mask

    def tint(self, shape: Shape | np.ndarray, factor: np.ndarray, cover: float = 1.0) -> None:
        window, mask = shape if isinstance(shape, Shape) else (np.s_[:, :], shape)
        under = self.colours[window]
        self.colours[window] = blend(under, under * _filling(factor, under), mask * np.float32(cover))

    def ink(self, shape: Shape | np.ndarray, darkness: float = 1.0) -> None:
        window, mask = shape if isinstance(shape, Shape) else (np.s_[:, :], shape)
        np.maximum(self.lines[window], mask * darkness, out=self.lines[window])


def window_around(mask: np.ndarray, margin: float) -> Window:
    """Of what is above 0. Where nothing is, it is a corner."""
    x, y, width, height = cv2.boundingRect((mask > 0).view(np.uint8))
    rows, columns = (
        slice(
            WINDOW_STEP * max(math.floor((start - margin) / WINDOW_STEP), 0),
            min(WINDOW_STEP * max(math.ceil((start + length + margin) / WINDOW_STEP), 1), side),
        )
        for start, length, side in zip((y, x), (height, width), mask.shape, strict=True)
    )
    return rows, columns


def _filling(colour: np.ndarray, like: np.ndarray) -> np.ndarray:
    colour = np.asarray(colour, np.float32)
    return colour if colour.ndim == 3 else cv2.repeat(colour.reshape(1, 1, 3), *like.shape[:2])


def stroke(line: np.ndarray, widths: ArrayLike) -> np.ndarray:
    """The polygon of a brush stroke whose width passes through `widths`. Many lines take a width for each point."""
    width = np.atleast_1d(widths)
    if width.ndim == 1:
        width = np.interp(np.linspace(0, 1, len(line)), np.linspace(0, 1, len(width)), width)
    padded = np.concatenate([line[..., :1, :], line, line[..., -1:, :]], -2)
    along = padded[..., 2:, :] - padded[..., :-2, :]
    aside = along[..., ::-1] * (1, -1) * (width / 2 / (np.linalg.norm(along, axis=-1) + 1e-6))[..., None]
    return np.concatenate([line + aside, (line - aside)[..., ::-1, :]], -2)


def oval(middle: ArrayLike, *radii: float) -> np.ndarray:
    return np.asarray(middle) + CIRCLE * radii


def step(values: np.ndarray, level: float, softness: float) -> np.ndarray:
    """0 below the level and 1 above it."""
    shares = values * np.float32(1 / softness)
    shares += np.float32(0.5 - level / softness)
    return shares.clip(0, 1, out=shares)


def spread(values: np.ndarray, seen: np.ndarray, floor: float = 0.03) -> np.ndarray:
    """Log lightness scaled to a spread of about 1 under the mask, unless it is nearly flat."""
    return values / np.float32((cv2.mean(values * values * seen)[0] / (cv2.mean(seen)[0] + 1e-6)) ** 0.5 + floor)
