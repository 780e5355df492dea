"""Paints the built-in exemplars from the demo photo, stroke by stroke.

python scripts/paint_exemplars.py
"""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import portrait_style as ps
from portrait_style import Region
from portrait_style.filters import smooth
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point
from portrait_style.styles import builtin_styles

# Painted at twice this size, then halved, which softens the strokes' edges.
WIDTH, HEIGHT = 800, 1000
SHAPE = (2 * HEIGHT, 2 * WIDTH)

Ramp = list[str]


class Sitter:
    """What a painter takes from the photo: regions, light, and the direction of forms."""

    def __init__(self) -> None:
        parsed = ps.parse(Path(__file__).with_name("astronaut.webp"))
        view = parsed.faces[0].frame.scaled(2.75, 0.22)
        step = view.side / SHAPE[1]
        matrix = np.array([[step, 0, view.x - view.side / 2], [0, step, max(view.y - step * SHAPE[0] / 2, 0)]])
        self.portrait = portrait = parsed.viewed(matrix, SHAPE[::-1])
        self.random = np.random.default_rng(0)
        self.masks = [smooth((portrait.coarse == region).astype(np.float32), 7) for region in range(4)]
        self.regions = np.argmax(self.masks, 0)
        self.features = smooth(portrait.mask(*tuple(Region)[Region.BROW :]), 22).clip(0, 0.35) / 0.35
        grey = cv2.cvtColor(portrait.rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
        grey = cv2.bilateralFilter(grey + 0.8 * (grey - smooth(grey, 14)), 9, 0.08, 5)
        # Lightness in 0–1 within each region. The photo's own backdrop gives way to a glow behind the head.
        self.light = np.zeros(SHAPE, np.float32)
        for region in (Region.SKIN, Region.HAIR, Region.CLOTH):
            low, high = np.percentile(grey[self.regions == region], (1.5, 99))
            self.light += self.masks[region] * ((grey - low) / (high - low)).clip(0, 1)
        glow = smooth(1 - self.masks[0], 260)
        self.light += self.masks[0] * (0.22 + 0.9 * glow + 0.13 * self.noise(90)).clip(0, 1)
        dx, dy = np.gradient(smooth(self.light + 0.5 * self.masks[0], 4))[::-1]
        tensor = (dx + 1j * dy) ** 2
        near, far = (smooth(tensor.real, sigma) + 1j * smooth(tensor.imag, sigma) for sigma in (12, 70))
        self.direction = np.angle(near + far) / 2 + math.pi / 2

    def noise(self, sigma: float) -> np.ndarray:
        field = smooth(self.random.standard_normal(SHAPE, np.float32), sigma)
        return field / field.std()

    def coloured(self, background: Ramp, skin: Ramp, hair: Ramp, cloth: Ramp, lips: str, iris: str) -> np.ndarray:
        """Each region's light, through its own ramp of colours from dark to pale."""
        picture = np.zeros((*SHAPE, 3), np.float32)
        for mask, ramp in zip(self.masks, (background, skin, hair, cloth), strict=True):
            stops = np.array([rgb(code) for code in ramp])
            table = np.column_stack([np.interp(range(256), np.linspace(0, 255, len(ramp)), part) for part in stops.T])
            picture += table[(self.light * 255).clip(0, 255).astype(int)] * mask[..., None]
        for regions, code, share in (
            ((Region.UPPER_LIP, Region.LOWER_LIP), lips, 0.6),
            ((Region.EYE, Region.MOUTH), "ffffff", 0.6),
            ((Region.IRIS,), iris, 0.6),
        ):
            tint = rgb(code) * (0.25 + 0.9 * self.light[..., None]).clip(0, 1)
            picture += (tint - picture) * self.portrait.mask(*regions, softness=3)[..., None] * share
        return picture

    def places(self, spacing: float, chance: np.ndarray | float = 1.0) -> np.ndarray:
        """(N, 2) x and y on a shaken grid, in random order, each kept with its pixel's `chance`."""
        grid = np.mgrid[0 : SHAPE[1] : spacing, 0 : SHAPE[0] : spacing].reshape(2, -1).T
        points = (grid + self.random.uniform(0, spacing, grid.shape)).clip(0, np.array(SHAPE[::-1]) - 1).astype(int)
        kept = self.random.random(len(points)) < np.broadcast_to(chance, SHAPE)[points[:, 1], points[:, 0]]
        return self.random.permutation(points[kept])

    def path(
        self, start: np.ndarray, length: float, direction: np.ndarray, values: np.ndarray, most: float
    ) -> np.ndarray:
        """A line through `start` that follows `direction` both ways, until `values` have changed by `most`."""
        halves, wobble = [], self.random.normal(0, 0.13)
        for heading in np.exp(1j * direction[start[1], start[0]]) * np.array([1, -1]):
            points = [complex(*start)]
            for _ in range(4):
                x, y = min(max(int(points[-1].real), 0), SHAPE[1] - 1), min(max(int(points[-1].imag), 0), SHAPE[0] - 1)
                if np.abs(values[y, x] - values[start[1], start[0]]).sum() > most:
                    break
                wanted = np.exp(1j * (direction[y, x] + wobble))
                heading = wanted if (wanted / heading).real > 0 else -wanted
                points.append(points[-1] + heading * length / 8)
            halves.append(points)
        line = np.array(halves[0][::-1] + halves[1][1:])
        return np.column_stack([line.real, line.imag])

    def contours(self) -> np.ndarray:
        """Ink in 0–1 along dark ridges and around regions."""
        ridges = (smooth(self.light, 9) - smooth(self.light, 3) - 0.025).clip(0) * (5 + 9 * self.features)
        outlines = np.max([4 * mask * (1 - mask) for mask in self.masks], 0) ** 10
        return np.maximum(ridges, outlines * (0.65 + 0.3 * self.noise(30))).clip(0, 1)


def rgb(code: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(code)), np.float32)


def draw(canvas: np.ndarray, line: np.ndarray, colour: np.ndarray | float, width: float) -> None:
    ink = np.atleast_1d(colour).tolist()
    cv2.polylines(canvas, [fixed_point(line)], False, ink, max(round(width), 1), shift=SUBPIXEL_BITS)


def oil(sitter: Sitter) -> np.ndarray:
    """Loaded bristle strokes that follow the forms, from broad to fine, lit so that the paint stands up."""
    target = sitter.coloured(
        ["10284f", "1c5485", "3f8fa8", "9ccdc0", "f2e6a8"],
        ["2c1a24", "77403a", "c07452", "e8aa78", "f7d6a0", "fff3d2"],
        ["24141c", "6b2f1c", "bd6a22", "e9ad42", "fbe596"],
        ["1c1230", "5c1c38", "b03a30", "e67a38", "f8d08a"],
        lips="e0484a",
        iris="2f6f8f",
    )
    canvas, height, random = target.copy(), np.zeros(SHAPE, np.float32), sitter.random
    swirl = sitter.direction + sitter.masks[0] * sitter.noise(60) * 0.55
    for width, chance in (
        (26, 1.0),
        (17, 0.8),
        (11, 0.15 + 0.6 * sitter.masks[1] + 0.5 * sitter.masks[2]),
        (6, sitter.features),
    ):
        wanted = smooth(target, width / 5)
        for start in sitter.places(width * 1.05, chance):
            here, calm = wanted[start[1], start[0]], 1 - 0.6 * sitter.features[start[1], start[0]]
            line = sitter.path(start, width * random.uniform(3, 6), swirl, wanted, 75)
            colour = here + calm * (random.normal(0, 11) + random.normal(0, 7, 3))
            across = (line[-1] - line[0])[::-1] * (1, -1) / (np.linalg.norm(line[-1] - line[0]) + 1e-6)
            level = random.uniform(0, 3)
            for offset in np.linspace(-0.42, 0.42, max(width // 3, 2)):
                bristle = line + across * offset * width + random.normal(0, 0.7, 2)
                draw(canvas, bristle, colour + random.normal(0, 4.5), 4)
                draw(height, bristle, level + random.uniform(0, 1.2) - 7 * offset**2, 4)
    down, right = np.gradient(smooth(height, 1.6))
    return canvas * (1 + 0.24 * (down + right).clip(-1, 1))[..., None]


def pointillist(sitter: Sitter) -> np.ndarray:
    """Dabs of unmixed colour on a pale ground."""
    target = sitter.coloured(
        ["3d6f8f", "5fa89a", "b4d18c", "f5e9a8"],
        ["231c4d", "6a4578", "cf7f7c", "f4b590", "fddcae", "fff6d8"],
        ["1d1a4a", "5a2f68", "c2563e", "f0a23c", "fde27e"],
        ["151a52", "2f45a0", "7a6cc4", "e6a8c8", "fdeede"],
        lips="ee4060",
        iris="2c5fae",
    )
    canvas, random = target * 0.7 + rgb("f6eedc") * 0.3, sitter.random
    for radius, chance, spread in ((11, 1 - sitter.features, 21), (8, 0.7, 18), (4.5, sitter.features, 10)):
        for x, y in sitter.places(radius * 1.9, chance):
            hue = random.normal(0, spread, 3)
            colour = target[y, x] + hue - hue @ (0.3, 0.59, 0.11) + random.normal(0, spread * 0.6)
            axes = round(radius * random.uniform(1, 1.35)), round(radius * random.uniform(0.7, 0.95))
            cv2.ellipse(
                canvas, (int(x), int(y)), axes, math.degrees(sitter.direction[y, x]), 0, 360, colour.tolist(), -1
            )
    return canvas + 3 * sitter.noise(1)[..., None]


def hatching(sitter: Sitter, darkness: np.ndarray, thresholds: tuple[float, ...], width: float) -> np.ndarray:
    """Layers of short parallel lines, each in a new direction and only where it is darker. Hair follows its strands."""
    ink = np.zeros(SHAPE, np.float32)
    for layer, threshold in enumerate(thresholds):
        slant = -0.9 + 0.95 * layer + 0.12 * sitter.noise(80)
        direction = np.where(sitter.regions == Region.HAIR, sitter.direction, slant)
        marks, shaded = np.zeros(SHAPE, np.float32), (darkness > threshold).astype(np.int8)
        for start in sitter.places(width * 6.2, ((darkness - threshold) * 6).clip(0, 1)):
            line = sitter.path(start, sitter.random.uniform(45, 110), direction, shaded, 0.5)
            draw(marks, line, sitter.random.uniform(0.2, 0.55), width)
        ink += (1 - ink) * marks
    return ink


def sketch(sitter: Sitter) -> np.ndarray:
    """Sepia hatching on warm paper."""
    light, masks = sitter.light, sitter.masks
    darkness = (
        masks[0] * (light - 0.42) * 0.75
        + masks[1] * (0.9 - light) * 1.15
        + (masks[2] + masks[3] * 0.85) * (1.08 - light)
    )
    ink = hatching(sitter, darkness, (0.06, 0.24, 0.4, 0.55, 0.7), 2.6)
    ink = 1 - (1 - ink) * (1 - 0.9 * sitter.contours()) * (
        1 - (0.3 + 0.5 * sitter.features) * darkness.clip(0, 1) ** 1.5
    )
    ink = (ink * (1 + 0.2 * sitter.noise(1))).clip(0, 1)[..., None]
    return (rgb("f3e8d0") + (2 * sitter.noise(1.5) + 1.5 * sitter.noise(60))[..., None]) * (1 - ink) + rgb(
        "33201a"
    ) * ink


def watercolour(sitter: Sitter) -> np.ndarray:
    """Transparent washes whose pigment pools at their edges and settles into the paper, under a pen line."""
    target = sitter.coloured(
        ["fbf8f0", "e4f0ea", "9fd0d4", "5c9fc8", "6f78bd"],
        ["4a2c44", "a85a62", "e8957c", "f8c8a0", "fde9cf", "fffaf0"],
        ["35203c", "7d3a48", "c8683c", "eeb060", "fcecc0"],
        ["1f2f5c", "2f6a92", "58b0ac", "c4e4c4", "fdf8e8"],
        lips="ea5468",
        iris="3878a0",
    )
    density = -np.log(target.clip(8) / 255)
    depth, pigment = density.mean(2), np.zeros_like(density)
    levels = (0.05, 0.13, 0.24, 0.4, 0.65, 1.0, 1.45)
    for level, step in zip(levels, np.diff((0, *levels)), strict=True):
        looseness = (1 - 0.75 * sitter.features) * (0.2 * sitter.noise(26) + 0.07 * sitter.noise(5))
        wash = smooth((smooth(depth, 3) * np.exp(looseness) > level).astype(np.float32), 1.2)
        pooled = wash * (1 + 1.5 * (1 - smooth(wash, 5)) + 0.25 * sitter.noise(35))
        drift = np.dstack([sitter.noise(60) for _ in range(3)]) * 0.16
        pigment += (pooled * step)[..., None] * (smooth(density / (depth[..., None] + 0.01), 5) + drift).clip(0)
    pigment = pigment * (1 + 0.1 * sitter.noise(1.8))[..., None] + sitter.contours()[..., None] * (0.9, 1.1, 0.9)
    return (rgb("fdfaf2") + 2 * sitter.noise(1.5)[..., None]) * np.exp(-pigment)


if __name__ == "__main__":
    for painter in (oil, pointillist, sketch, watercolour):
        picture = cv2.resize(painter(Sitter()).astype(np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(builtin_styles()[painter.__name__].path, quality=92)
