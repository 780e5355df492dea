"""The photo at a draft's scale and in anime's proportions, with the heads that its edge cuts made whole."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.gan.draft.completion import completed
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import Window, step
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import scaling, transform, view
from portrait_style.parsing.portrait import Portrait
from portrait_style.threads import cached

CELL = 4  # The warp is worked out for cells of this many pixels.
# Heights in a drawn head, in eye distances, and how much further down the photo has the same part.
HEIGHTS = (-2.0, -0.9, -0.42, 0.0, 0.25, 0.84, 1.4, 2.2)
DROPS = (-0.26, -0.06, 0.07, 0.0, -0.02, 0.18, 0.35, 0.3)
JAW_NARROWING = 0.2
EDGE_INSET = 0.05  # In eye distances: the parser is unsure this near the photo's edge.


@dataclass(frozen=True, eq=False)
class Pose:
    """What a draft shows of a photo, and in what proportions."""

    faces: Sequence[Face]
    matrix: np.ndarray  # From the draft's pixels to the photo's, before any reshaping.
    size: tuple[int, int]
    reshaping: float
    alone: bool  # Whether the body may move with the head. In a whole photo, the surroundings stay.

    @cached
    def _heads(self) -> list[Head]:
        return [Head.of(face.moved(cv2.invertAffineTransform(self.matrix))) for face in self.faces]

    def _moves(self, points: np.ndarray) -> np.ndarray:
        return np.sum([_moves(head, points, self.alone) for head in self._heads], 0) * np.float32(self.reshaping)

    def warp(self) -> np.ndarray:
        """For each pixel, where it was before the reshaping."""
        cells = [-(-side // CELL) for side in self.size]
        return _grid(*self.size) + cv2.resize(
            self._moves(transform(_grid(*cells), scaling(cells, self.size))), self.size
        )

    def drawn_heads(self) -> list[Head]:
        before = np.array([head.face.landmarks for head in self._heads])
        after = before
        for _ in range(5):
            after = before - self._moves(after)
        return [Head.of(dataclasses.replace(face, landmarks=one)) for face, one in zip(self.faces, after, strict=True)]


@dataclass(frozen=True, eq=False)
class Sitting:
    """Its pictures are float32."""

    heads: list[Head]
    rgb: np.ndarray  # In 0–1.
    light: np.ndarray  # Log lightness.
    shares: list[np.ndarray]  # The probability of each of NETWORK_REGIONS.
    pictured: np.ndarray  # 0 beyond the photo's edge.
    alone: bool  # Whether it is an avatar's, and not a whole photo's.
    labelled: bool  # Whether its regions are the user's own, which overrule the beards that were read.

    @cached
    def unit(self) -> float:
        """The eye distance of its middling face, within what the generator can draw."""
        return float(np.clip(np.median([head.unit for head in self.heads]), 16, 110))

    def within(self, window: Window) -> "Sitting":
        rgb, light, pictured, *shares = (part[window] for part in (self.rgb, self.light, self.pictured, *self.shares))
        return Sitting(
            [head.within(window) for head in self.heads], rgb, light, shares, pictured, self.alone, self.labelled
        )


def seated(photo: Portrait, pose: Pose) -> tuple[Portrait, Sitting]:
    """The portrait is the photo in that pose, with coarser regions than the sitting's."""
    matrix, size, warp, heads = pose.matrix, pose.size, pose.warp(), pose.drawn_heads()
    places = cv2.transform(warp, matrix)
    last = np.array(photo.rgb.shape[1::-1], np.float32) - 1
    pixel = float(np.hypot(*matrix[:, 0]))
    inset = np.minimum(EDGE_INSET * heads[0].unit * pixel, last / 4).astype(np.float32)
    within = cv2.merge(
        [part.clip(edge, end - edge) for part, edge, end in zip(cv2.split(places), inset, last, strict=True)]
    )
    beyond = cv2.magnitude(*cv2.split(places - within)) / np.float32(pixel)
    at_cells = cv2.transform(within, scaling(photo.rgb.shape[1::-1], photo.probabilities.shape[1::-1]))
    shares = [sample(part, at_cells) for part in cv2.split(photo.probabilities)]
    pictured = 1 - step(beyond, EDGE_INSET * heads[0].unit + 1, 1)
    if pose.alone and pictured.min() < 1:
        shares = completed(shares, heads[0], beyond)

    def warped(pixels: np.ndarray) -> np.ndarray:
        margin = round(0.4 * heads[0].unit)
        wider = matrix @ [[1, 0, -margin], [0, 1, -margin], [0, 0, 1]]
        seen = view(pixels, wider, (size[0] + 2 * margin, size[1] + 2 * margin), cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
        return sample(seen, warp + margin, cv2.INTER_CUBIC)

    alpha = None if photo.picture.alpha is None else warped(photo.picture.alpha)
    picture = dataclasses.replace(photo.picture, rgb=warped(photo.rgb), alpha=alpha)
    probabilities = cv2.merge([cv2.resize(part, None, fx=1 / CELL, fy=1 / CELL) for part in shares])
    portrait = Portrait(
        picture, tuple(head.face for head in heads), photo.threads, photo.device, probabilities, networks=photo.networks
    )
    rgb = picture.rgb / np.float32(255)
    light = np.log(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) + 0.06)
    return portrait, Sitting(heads, rgb, light, shares, pictured, pose.alone, photo.known_labels is not None)


def _grid(width: int, height: int) -> np.ndarray:
    return cv2.merge(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def _moves(head: Head, points: np.ndarray, alone: bool) -> np.ndarray:
    """From drawn points to the photo's: more room for the eyes, and a shorter, narrower jaw."""
    x, y = head.from_pixels(points[..., 0], points[..., 1])
    aside = x - head.points[[8, 51], 0].mean()
    narrowing = np.interp(y, (-0.7, 0.2, 1.15, 1.8, 3.4), (0, 0.25, 1, 1.1, 0))
    narrowing *= np.interp(np.abs(aside), (0.8, 3.2), (1, 0))
    moves = np.stack([JAW_NARROWING * aside * narrowing, np.interp(y, HEIGHTS, DROPS)], -1)
    if not alone:
        reach = np.interp(np.abs(x), (1.2, 2.6), (1, 0)) * np.interp(y, (-3.5, -2, 1.8, 4.5), (0, 1, 1, 0))
        moves *= reach[..., None]
    return (moves @ head.axes).astype(np.float32)
