"""Opaque paint.

Marks are bolder than a finished picture would want, since the engine prefers the quietest that it can find.
"""

import numpy as np
from exemplars.brushes import Brush, Hand, raked
from exemplars.fields import SHAPE, X, Y, mixed, rgb
from exemplars.sitter import BACKGROUND, CLOTH, HAIR, SKIN, Colours, Sitter


def oil() -> np.ndarray:
    """Loaded bristle strokes that follow the forms, and swirl behind them."""
    sitter = Sitter()
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="14284c 20487c 44789c 9cb0a0 f0d488",
            skin="140c14 4c2828 9c5c44 d09068 f0c09c fff0dc",
            hair="1c1218 50291c 96582a d29a48 f6dc96",
            cloth="141c38 2c4468 507094 94a4b0 e0dcc8",
        )
    )
    canvas, height = target.copy(), np.zeros(SHAPE, np.float32)
    swirl = np.angle(X - 400 + 1j * (Y - 420)) + np.pi / 2 + 0.35 * hand.noise(70)
    for region, brush, lightness, hue, direction in (
        (BACKGROUND, Brush(30, 120, 3, 3, 0.15, 0.12), 16, 8, swirl),
        (BACKGROUND, Brush(14, 95, 0.35, 2, wobble=0.1), 18, 10, swirl),
        (CLOTH, Brush(24, 120, 3.5, fraying=0.12, wobble=0.3), 22, 6, None),
        (SKIN, Brush(24, 76, 4, fraying=0.1, wobble=0.1), 17, 9, None),
        (SKIN, Brush(15, 56, 0.5, 3, 0.1), 16, 10, None),
        (SKIN, Brush(3.5, 11, 1.2), 8, 3, None),
        (HAIR, Brush(16, 130, 3, 2, wobble=0.06), 16, 6, None),
        (HAIR, Brush(6, 120, 0.35, 1.5, wobble=0.08), 26, 8, None),
    ):
        for mark, colour in hand.loaded_marks(target, region, brush, lightness, hue, direction):
            mark.lay(canvas, colour + (5 * mark.streaks)[..., None])
            mark.lay(height, 1 + 0.33 * mark.streaks - 0.5 * mark.along)
    return raked(canvas, height, 34)


def impasto() -> np.ndarray:
    """Flat slabs from a palette knife, each scraped thin at one side and ridged at the other."""
    sitter = Sitter()
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="204c60 48849c 98b0b0 e0ccac f4dcb0",
            skin="0c080c 38201c 784c3c a87858 d4a880 f8e0bc",
            hair="181418 3c2c28 6c4c38 a07c58 d8bc94",
            cloth="202438 3c4868 687c9c a4b4c4 e4e8e0",
            lips="b85048",
        )
    )
    canvas, height, breaks = target.copy(), np.zeros(SHAPE, np.float32), hand.noise(1.6) + hand.noise(4)
    crosswise = np.where(hand.noise(14) > 0.3, -0.25, -1.35)
    for region, brush, lightness, hue, direction in (
        (BACKGROUND, Brush(46, 105, 4.5, 12, 0.03, 0.2, 0), 16, 10, crosswise),
        (CLOTH, Brush(38, 80, 3.5, 12, 0.02, 0.5, 0), 27, 7, None),
        (SKIN, Brush(30, 62, 4.5, 12, 0.02, 0.2, 0), 20, 10, None),
        (SKIN, Brush(21, 46, 0.6, 12, 0.02, 0.3, 0), 19, 11, None),
        (SKIN, Brush(4, 11, 1.2, 8, 0), 8, 3, None),
        (HAIR, Brush(25, 100, 3.5, 6, 0.05, 0.14, 0.6), 19, 7, None),
        (HAIR, Brush(6, 80, 0.25, 2, 0.08, 0.12, 0.6), 28, 12, None),
    ):
        for mark, colour in hand.loaded_marks(target, region, brush, lightness, hue, direction):
            scrape = lightness * (0.5 * mark.across + 0.15 * mark.streaks)
            skipping = 0.25 if region == BACKGROUND else 0
            load = (2.9 - 2.3 * mark.along + skipping * (2 * breaks[mark.window] + mark.streaks)).clip(0, 1)
            mark.lay(canvas, colour + scrape[..., None], load)
            ridged = 0.8 + 1.2 * mark.across.clip(0, 1) ** 4 + 0.06 * mark.streaks
            mark.lay(height, (1 if region == SKIN else 1.4) * ridged, load)
    return raked(canvas, height, 48)


def pointillist() -> np.ndarray:
    """Dabs of unmixed colour on a pale ground."""
    sitter = Sitter(smiling=True)
    hand = Hand(sitter)
    target = sitter.coloured(
        Colours(
            background="4458a0 6488c0 94b4c4 ccd0b0 f4dca4",
            skin="181230 583850 b07464 dca484 f0c8a0 fcecd0",
            hair="1c1c28 4c3838 946040 dc9844 fadc88",
            cloth="1c2850 385c94 6c94bc b0ccc8 f8e8dc",
            lips="dc5868",
        )
    )
    canvas = mixed(target, rgb("f6eedc"), 0.22 * (1 - sitter.features))
    for region, brush, lightness, hue in (
        (BACKGROUND, Brush(12, 17, 2.4, 2.3, 0.04, 0.5), 14, 20),
        (CLOTH, Brush(13, 18, 2.6, 2.3, 0.04, 0.5), 20, 20),
        (SKIN, Brush(9.5, 13, 3.5, 2.3, 0.04, 0.2), 20, 18),
        (SKIN, Brush(5, 6, 2, 2, 0), 13, 10),
        (HAIR, Brush(11, 19, 2.8, 2.3, 0.04), 23, 13),
    ):
        for mark, colour in hand.loaded_marks(target, region, brush, lightness, hue):
            mark.lay(canvas, colour)
    return canvas
