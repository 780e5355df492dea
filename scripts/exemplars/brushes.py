"""Brushes, and the marks that they leave on the sitter's regions."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from exemplars.fields import HEIGHT, SHAPE, WIDTH, noise
from exemplars.sitter import SKIN, Sitter

from portrait_style.filters import smooth

WARMER, PINKER = np.array([0.9, -0.25, -1]), np.array([0.4, -0.35, 0.6])  # Changes of RGB that keep its lightness.


@dataclass(frozen=True)
class Brush:
    width: float
    length: float
    cover: float = 1.5  # How many times over its marks cover a region.
    bluntness: float = 4  # 2 is an oval, less is pointed, and more is square.
    fraying: float = 0.2  # How unevenly its bristles end.
    wobble: float = 0.15  # Of its direction, in radians.
    bending: float = 1  # 0 for straight marks, 1 for marks that follow the forms.

    @property
    def fine(self) -> bool:
        """Whether it paints the features, which a broader brush goes around."""
        return self.width <= 5


@dataclass(frozen=True)
class Mark:
    """Its maps cover `window` of the picture."""

    at: tuple[int, int]
    window: tuple[slice, slice]
    shape: np.ndarray  # In 0–1.
    along: np.ndarray  # From −1 to 1.
    across: np.ndarray
    streaks: np.ndarray  # Of its bristles, with a spread of 1.

    def lay(self, canvas: np.ndarray, paint: np.ndarray | float, opacity: np.ndarray | float = 1.0) -> None:
        share, under = self.shape * opacity, canvas[self.window]
        under += (paint - under) * (share[..., None] if canvas.ndim == 3 else share)


class Hand:
    """Places marks, and makes a painter's small random choices."""

    def __init__(self, sitter: Sitter) -> None:
        self.sitter, self.random = sitter, np.random.default_rng(0)
        self._depths = [_depth(mask) for mask in sitter.masks]
        bristles = cv2.GaussianBlur(self.random.standard_normal(SHAPE, np.float32), (0, 0), 22, sigmaY=1.1)
        self._bristles = bristles / bristles.std()

    def noise(self, sigma: float) -> np.ndarray:
        return noise(self.random, sigma)

    def loaded_marks(
        self,
        target: np.ndarray,
        region: int,
        brush: Brush,
        lightness: float,
        hue: float,
        direction: np.ndarray | float | None = None,
    ) -> Iterator[tuple[Mark, np.ndarray]]:
        """Marks with their colours, which stray from the `target` picture's by about `lightness` and `hue`."""
        chance: np.ndarray | float = 1.0
        if region == SKIN and brush.fine:
            chance = self.sitter.features
        elif region == SKIN:
            target = self.sitter.blank_faced(target)
        for mark in self.marks(region, brush, chance, direction):
            shade, warmth, pinkness = self.random.uniform(-1.7, 1.7, 3)
            colour = target[mark.at] + lightness * shade + hue * (warmth * WARMER + pinkness * PINKER)
            yield mark, colour.astype(np.float32)

    def marks(
        self, region: int, brush: Brush, chance: np.ndarray | float = 1.0, direction: np.ndarray | float | None = None
    ) -> Iterator[Mark]:
        """In random order, each kept with the `chance` at its middle. By default they follow the region's forms."""
        angles = np.broadcast_to(self.sitter.directions[region] if direction is None else direction, SHAPE)
        spacing = (brush.width * brush.length / brush.cover) ** 0.5
        grid = np.mgrid[0:HEIGHT:spacing, 0:WIDTH:spacing].reshape(2, -1).T
        places = (grid + self.random.uniform(0, spacing, grid.shape)).clip(0, np.array(SHAPE) - 1).astype(int)
        chances = ((self._depths[region] > 2) * chance)[places[:, 0], places[:, 1]]
        for y, x in self.random.permutation(places[self.random.random(len(places)) < chances]).tolist():
            yield self._mark(y, x, region, brush, angles)

    def _mark(self, y: int, x: int, region: int, brush: Brush, angles: np.ndarray) -> Mark:
        random, angle = self.random, float(angles[y, x])
        half_length, half_width = (random.uniform(0.32, 0.68, 2) * (brush.length, brush.width)).tolist()
        ends = complex(x, y) + np.exp(1j * angle) * half_length * np.array([0.6, -0.6])
        ahead, behind = angles[ends.imag.clip(0, HEIGHT - 1).astype(int), ends.real.clip(0, WIDTH - 1).astype(int)]
        sag = float(0.4 * np.sin(2 * (ahead - behind)) / 2 + random.normal(0, 0.04)) * half_length * brush.bending
        angle += random.normal(0, brush.wobble) + np.pi * random.integers(2)
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        sag *= np.sign(np.cos(angle - angles[y, x])).item()

        long, broad = half_length * (1 + 2 * brush.fraying) + 2, 1.25 * half_width + abs(sag) + 2
        tall, wide = int(long * abs(sin) + broad * abs(cos)), int(long * abs(cos) + broad * abs(sin))
        window = np.s_[max(y - tall, 0) : min(y + tall + 1, HEIGHT), max(x - wide, 0) : min(x + wide + 1, WIDTH)]
        down, right = (
            np.arange(one.start - at, one.stop - at, dtype="f") for one, at in zip(window, (y, x), strict=True)
        )
        u = right * cos + down[:, None] * sin
        v = down[:, None] * cos - right * sin - sag * (u / half_length) ** 2
        left, top = random.uniform(200, 600, 2).tolist()
        streaks = cv2.remap(self._bristles, u + left, v + top, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

        along, across = u / half_length + random.normal(0, 0.25) * v / max(half_length, half_width), v / half_width
        frayed = np.abs(along) + brush.fraying * streaks * (0.6 + 0.4 * along.clip(-1, 1))
        room = 1 - np.abs(frayed) ** brush.bluntness
        edge = np.sign(room) * np.abs(room) ** (1 / max(brush.bluntness, 2)) * (1 - 0.12 * along) - np.abs(across)
        shape = (edge * half_width + 0.5).clip(0, 1) * (room * half_length).clip(0, 1)
        shape *= (self._depths[region][window] + random.uniform(0, 0.35) * min(brush.width, 16)).clip(0, 1)
        if not brush.fine:
            shape *= 1 - self.sitter.features[window]
        return Mark((y, x), window, shape, along, across, streaks)


def _depth(mask: np.ndarray) -> np.ndarray:
    """The distance into a mask, negative outside it."""
    inside, outside = (cv2.distanceTransform(one.view(np.uint8), cv2.DIST_L2, 5) for one in (mask > 0.5, mask <= 0.5))
    return inside - outside


def raked(canvas: np.ndarray, height: np.ndarray, strength: float) -> np.ndarray:
    """Lit from the upper left, so that thick paint stands up."""
    down, right = np.gradient(smooth(height, 0.8))
    return canvas + (strength * np.tanh(down + right))[..., None] * (0.45 + canvas / 320)
