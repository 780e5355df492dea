"""Transparent media, whose pigments add up as densities."""

import numpy as np
from exemplars.brushes import Brush, Hand
from exemplars.fields import SHAPE, X, Y, mixed, rgb
from exemplars.sitter import BACKGROUND, CLOTH, HAIR, SKIN, Colours, Sitter

from portrait_style.filters import sample, smooth


def _wetted(hand: Hand, region: int, brush: Brush) -> np.ndarray:
    """One layer of strokes that run together."""
    wet = np.zeros(SHAPE, np.float32)
    for mark in hand.marks(region, brush):
        mark.lay(wet, 1.0)
    reach = min(brush.width / 16, 4)
    return sample(wet, np.dstack([place + reach * (hand.noise(11) + 0.25 * hand.noise(2.5)) for place in (X, Y)]))


def _dried(hand: Hand, wet: np.ndarray, bleed: float) -> np.ndarray:
    """Pigment pools at a dry edge, and bleeds away at a damp one."""
    pooled = wet * (0.8 + 1.3 * (1 - smooth(wet, 2.2)) + 0.5 * (1 - smooth(wet, 9)))
    return mixed(pooled, smooth(wet, bleed), (0.3 + 0.7 * hand.noise(30)).clip(0, 1))


def watercolour() -> np.ndarray:
    """Glazes on rough paper, under a light pen line."""
    sitter = Sitter()
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="78acd4 a8d0e8 d8ecf0 f8faf4 fffdf8",
            skin="3c2830 8c5850 d09478 f0c0a0 fce2c8 fffaf0",
            hair="30202c 6c4038 b0744c e0b078 f8e8c0",
            cloth="2c4468 4c7c9c 84b4bc c4e0d4 fdf8e8",
            lips="e06c70",
        )
    )
    density = -np.log(target.clip(8) / 255)
    pigment = density * (0.36 + 0.5 * sitter.features + 0.05 * sitter.masks[CLOTH])[..., None]
    # A face is modelled in flat glazes, each within the last. Loose blots would read as blemishes.
    shade = smooth(sitter.light, 2) + 0.02 * hand.noise(14) + 0.003 * hand.noise(2)
    for level, glaze in ((0.75, "f8e0cc"), (0.68, "f8e4d0"), (0.6, "f4dcd8"), (0.51, "e4dce4"), (0.4, "e0d0d0")):
        wet = smooth((shade < level) * sitter.masks[SKIN], 0.6)
        pigment -= _dried(hand, wet, 5)[..., None] * np.log(rgb(glaze) / 255)
    for region, brush, glazes in (
        (BACKGROUND, Brush(140, 250, 0.7, 2.5, 0.04, 0.6), "b0d8f4 d8d8f8 c8f0ec fdecd4"),
        (BACKGROUND, Brush(11, 12, 0.003, 2, 0), "b8d4ec"),
        (CLOTH, Brush(62, 190, 0.7, 2.3, 0.03, 0.3), "a8c8e0 c8c0e4 c0dcd4"),
        (SKIN, Brush(50, 150, 0.7, 2.5, 0.02, 0.2), "fce0dc fcecd0 f0e8f0"),
        (HAIR, Brush(34, 170, 0.7, 1.7, 0.08, 0.06), "e4c098 d0b4c0 e0c8a8"),
        (HAIR, Brush(3.5, 170, 0.13, 1.5, 0.1, 0.08), "907068"),
    ):
        for glaze in glazes.split():
            pigment -= _dried(hand, _wetted(hand, region, brush), brush.width / 4)[..., None] * np.log(rgb(glaze) / 255)
    settling = hand.noise(1.2) * 0.06
    pen = (
        sitter.outlines * (0.75 + 0.3 * hand.noise(25)).clip(0) + sitter.features * (0.42 - sitter.light).clip(0) * 1.2
    )
    pigment = pigment * (1 + settling)[..., None] + pen[..., None] * (0.8, 0.95, 0.9)
    return (rgb("fefbf4") + 2 * hand.noise(1.1)[..., None]) * np.exp(-pigment)
