"""Dry media, which catch on the paper's tooth."""

import numpy as np
from exemplars.brushes import Brush, Hand
from exemplars.fields import SHAPE, mixed, rgb, through
from exemplars.sitter import BACKGROUND, CLOTH, HAIR, SKIN, Colours, Sitter

from portrait_style.filters import smooth

SLANT = -1.0  # A right hand's hatching, in radians.
UPRIGHT = -1.45  # The engine mirrors a background, which would turn a slant into herringbone.


def pastel() -> np.ndarray:
    """Slanting strokes of soft chalk over a rubbed-in ground."""
    sitter = Sitter(smiling=True)
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="4c5478 787c9c a498b0 d0b8b8 f0dcc8",
            skin="1c1420 643c40 b07860 d8a484 ecc4a4 fce8d4",
            hair="241c28 543830 906040 c89860 f4dca8",
            cloth="203c48 3c6c70 6c9c94 a8c8b4 f0f0dc",
            lips="d86468",
        )
    )
    canvas, tooth = target.copy(), hand.noise(0.85)
    for region, brush, lightness, hue, direction in (
        (BACKGROUND, Brush(44, 190, 2.5, wobble=0.14), 19, 10, UPRIGHT),
        (BACKGROUND, Brush(13, 150, 0.9, 2, wobble=0.1), 18, 11, UPRIGHT),
        (CLOTH, Brush(28, 120, 2.5), 24, 8, SLANT),
        (CLOTH, Brush(9, 100, 1.5, 2, wobble=0.3), 38, 13, SLANT),
        (SKIN, Brush(24, 80, 3), 14, 11, SLANT),
        (SKIN, Brush(8.5, 80, 2.2, 2, wobble=0.05), 24, 13, SLANT),
        (HAIR, Brush(17, 140, 2.5, 2, wobble=0.06), 24, 10, None),
        (HAIR, Brush(6, 140, 0.6, 2, wobble=0.09), 40, 16, None),
    ):
        for mark, colour in hand.loaded_marks(target, region, brush, lightness, hue, direction):
            pressure = 0.75 - 0.3 * mark.along - 0.3 * mark.across**2 + 0.12 * mark.streaks
            mark.lay(canvas, colour, (pressure + 0.42 * tooth[mark.window]).clip(0, 1))
    canvas = mixed(canvas, rgb("48303c"), (sitter.outlines * (0.4 + 0.25 * hand.noise(20) + 0.2 * tooth)).clip(0, 1))
    return canvas + 5 * tooth[..., None]


def _shaded(
    hand: Hand, region: int, brush: Brush, pressure: float, chance: np.ndarray | float, direction: float | None
) -> np.ndarray:
    """The pigment that one layer of strokes leaves."""
    pigment = np.zeros(SHAPE, np.float32)
    for mark in hand.marks(region, brush, chance, direction):
        weight = pressure * hand.random.uniform(0.5, 1.4)
        pigment[mark.window] += mark.shape * weight * (1 - 0.4 * mark.along + 0.22 * mark.streaks).clip(0)
    return pigment


def sketch() -> np.ndarray:
    """Sepia hatching on warm paper, crossed only in the shadows."""
    sitter = Sitter()
    hand = Hand(sitter)
    dark = 1 - sitter.light
    pigment = sum(
        _shaded(hand, *layer)
        for layer in (
            (CLOTH, Brush(2.4, 110, 0.5, 2, 0, 0.04), 0.42, 1, SLANT),
            (CLOTH, Brush(2, 80, 0.15, 2, 0, 0.08), 0.28, dark, SLANT + 0.7),
            (SKIN, Brush(1.7, 60, 1.5, 2, 0, 0.03), 0.17, (dark - 0.1) * 2.6, SLANT),
            (SKIN, Brush(1.8, 34, 0.5, 2, 0, 0.08), 0.22, (dark - 0.42) * 4, SLANT + 0.7),
            (HAIR, Brush(2, 130, 1.5, 2, 0, 0.07), 0.4, (dark - 0.3) * 2, None),
            (HAIR, Brush(3.5, 140, 0.15, 1.5, 0, 0.06), 1.3, dark, None),
        )
    )
    pigment += 4 * sitter.features * (dark - 0.33).clip(0) ** 1.2 + 0.35 * sitter.masks[SKIN] * dark**2
    pigment += sitter.outlines * (1.5 + 0.3 * hand.noise(25)) + 1.1 * sitter.masks[HAIR] * dark
    ink = 1 - np.exp(-pigment * (1 + 0.2 * hand.noise(0.7)))
    return (
        through(["f5ebd6", "b89878", "6c4c3a", "1c100c"], ink) + (2 * hand.noise(0.9) + 0.6 * hand.noise(9))[..., None]
    )


def charcoal() -> np.ndarray:
    """The stick's side for the masses, its point for the lines, and an eraser for the lights."""
    sitter = Sitter()
    hand = Hand(sitter)
    dark, masks = 1 - sitter.light, sitter.masks
    pigment = masks[SKIN] * (0.08 + (0.7 + 5 * sitter.features) * (dark - 0.2).clip(0) ** 1.4)
    pigment += masks[HAIR] * 1.7 * dark**2 + 0.2 * masks[CLOTH] + 0.03 * masks[BACKGROUND] * dark
    for layer in (
        (BACKGROUND, Brush(70, 240, 4, 5, 0.12, 0.2), 0.045, (dark - 0.1) * 2, UPRIGHT),
        (CLOTH, Brush(30, 110, 1.6, 6, 0.1, 0.4), 0.3, 1, SLANT),
        (CLOTH, Brush(3.5, 110, 0.2, 2, 0, 0.08), 1.3, 1, SLANT),
        (SKIN, Brush(26, 90, 4, 4, 0.1, 0.12), 0.06, (dark + 0.1) * 1.4, SLANT),
        (SKIN, Brush(3.4, 70, 0.55, 2, 0, 0.04), 0.28, (dark - 0.05) * 3, SLANT),
        (HAIR, Brush(20, 160, 1.2, 2, 0.1, 0.07), 0.45, dark, None),
        (HAIR, Brush(5, 170, 0.4, 1.5, 0, 0.08), 3.4, dark, None),
    ):
        pigment += _shaded(hand, *layer)
    pigment *= np.exp(-_shaded(hand, HAIR, Brush(13, 140, 0.5, 1.5, 0.1, 0.08), 0.7, 1 - dark, None))
    pigment += smooth(sitter.outlines, 1.2) * (2 + 0.6 * hand.noise(25)).clip(0)
    ink = 1 - np.exp(-(pigment + 0.02) * np.exp(0.22 * hand.noise(0.8)))
    return through(["faf7f2", "868381", "0e0e10"], ink)


def crayon() -> np.ndarray:
    """Coloured pencils, hatched one over another on white paper."""
    sitter = Sitter()
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="e8d8c0 f0e4d4 f4ece0 f8f0e8",
            skin="402828 946050 d8a080 f0c8a8 fce4cc fffaf0",
            hair="382424 784830 b88050 e0b878 f8e8c0",
            cloth="305078 5888b0 90b8d0 c8e0e8 fdf8e8",
            lips="e06c70",
        )
    )
    dark = 1 - sitter.light
    pigment = (
        -np.log(target.clip(8) / 255)
        * (0.45 + 0.7 * sitter.features + 0.25 * sitter.masks[HAIR] + 0.2 * sitter.masks[CLOTH])[..., None]
    )
    for pencil, *layer in (
        ("e88858", SKIN, Brush(2.4, 70, 1.2, 2, 0, 0.04), 0.22, 0.2 + dark * 1.5, SLANT),
        ("d05068", SKIN, Brush(2.2, 60, 0.7, 2, 0, 0.04), 0.17, dark * 1.6, SLANT),
        ("585098", SKIN, Brush(2, 50, 0.8, 2, 0, 0.05), 0.17, (dark - 0.25) * 3, SLANT),
        ("d89840", HAIR, Brush(7, 150, 1, 2, 0, 0.05), 0.22, 1, None),
        ("803828", HAIR, Brush(2.2, 150, 0.5, 2, 0, 0.06), 0.35, dark * 1.4, None),
        ("282040", HAIR, Brush(2.4, 170, 0.2, 2, 0, 0.07), 0.7, dark, None),
        ("a0c0d8", BACKGROUND, Brush(2.2, 110, 1.2, 2, 0, 0.04), 0.11, 1, UPRIGHT),
        ("e0b070", BACKGROUND, Brush(2.2, 100, 0.6, 2, 0, 0.05), 0.08, 1, UPRIGHT),
        ("4880b8", CLOTH, Brush(2.8, 120, 0.65, 2, 0, 0.03), 0.55, 1, SLANT),
        ("483878", CLOTH, Brush(2.6, 100, 0.15, 2, 0, 0.06), 0.6, 1, SLANT + 0.6),
    ):
        pigment -= _shaded(hand, *layer)[..., None] * np.log(rgb(pencil) / 255)
    pigment += (sitter.outlines * (1.8 + 0.3 * hand.noise(25)))[..., None] * (0.8, 1, 1)
    return (rgb("fffcf6") + 1.5 * hand.noise(0.9)[..., None]) * np.exp(
        -pigment * (1 + 0.2 * hand.noise(0.75))[..., None]
    )
