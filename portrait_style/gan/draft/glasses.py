"""The sitter's own glasses: the clean pair that best fits the photo's frame, as thick as that and in its colour."""

import numpy as np

from portrait_style.filters import sample, smooth
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import Shape, Sheet, stroke
from portrait_style.parsing.geometry import EYES

POINTS = 48
SIDES = np.array([-1, 1])
# A pair, in eye distances: its middle's x and y, the gap's half width, each lens's width, their half height,
# squareness, narrowing towards the bottom, and lift towards the temples. The usual pair, and the spread around it.
USUAL = np.array([0.0, 0.06, 0.12, 0.8, 0.8, 0.27, 0.6, 0.1, 0.03])
SPREAD = np.array([0.06, 0.07, 0.035, 0.08, 0.08, 0.06, 0.16, 0.07, 0.06])
CANDIDATES, ROUNDS = 160, 6


def is_behind_glasses(head: Head, worn: np.ndarray) -> bool:
    eyes = np.array([head.points[eye].mean(0) for eye in EYES])
    return bool(sample(worn, head.to_pixels(eyes[:, None] + [(0, 0.14), (0.2, 0), (-0.2, 0), (0, -0.1)])).mean() > 0.2)


def draw_glasses(
    sheet: Sheet, head: Head, rgb: np.ndarray, light: np.ndarray, worn: np.ndarray, uncovered: np.ndarray
) -> None:
    """`worn` is the parser's probability, which takes in the lenses."""

    def seen(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return sample(values, head.to_pixels(places))

    if not is_behind_glasses(head, worn):
        return
    lenses = _fitted(head, light, worn)
    middles = lenses.mean(1, keepdims=True)
    outwards = (lenses - middles) / np.linalg.norm(lenses - middles, axis=2, keepdims=True)
    across = seen(rgb, lenses.reshape(-1, 1, 2) + outwards.reshape(-1, 1, 2) * np.linspace(-0.07, 0.07, 15)[:, None])
    cheeks = np.median(seen(rgb, np.linspace(head.points[[2, 14]], head.points[[31, 35]], 6)[2:]), (0, 1))
    glass = np.median(seen(rgb, (lenses + middles) / 2), (0, 1))
    unlike = np.abs(across - cheeks).max(2) / (cheeks.max() + 0.05)
    colour = np.median(across[np.arange(len(across)), unlike.argmax(1)], 0)
    thickness = np.interp(np.median(unlike.max(1)), (0.35, 0.6, 0.8), (0.018, 0.035, 0.062))
    darkness = np.interp(glass.mean() / (cheeks.mean() + 0.02), (0.33, 0.5), (0.95, 0))

    def shape(polygon: np.ndarray) -> Shape:
        return sheet.shape(head.to_pixels(polygon)).on(uncovered)

    ends = lenses[:, POINTS // 2 + 2]
    lines = [np.linspace(ends[0], ends[1], 7) - np.outer(np.sin(np.linspace(0, np.pi, 7)), (0, 0.02))]
    for lens, side, ear in zip(lenses, SIDES, head.points[[0, 16]], strict=True):
        if side == head.facing:
            continue
        sheet.paint(shape(lens), glass if darkness else np.ones(3), darkness or 0.07)
        lines += [
            lens[: POINTS // 2 + 2],
            np.roll(lens, -2, 0)[POINTS // 2 - 3 :],
        ]  # A closed stroke would cross itself.
        if (ear[0] - lens[-3, 0]) * side > 0.03:
            lines.append(np.linspace(lens[-3], (ear[0], (lens[-3, 1] + ear[1]) / 2 - 0.03), 4))
    for line in lines:
        sheet.paint(shape(stroke(line, thickness)), colour**1.3)
    for line in lines:
        sheet.ink(shape(stroke(line, min(thickness, 0.04))), 0.75)


def _fitted(head: Head, light: np.ndarray, worn: np.ndarray) -> np.ndarray:
    """(2, POINTS, 2), by the cross-entropy method: along a dark ridge, and around what the parser saw."""
    fine = smooth(light, 0.015 * head.unit)
    ridge = np.sqrt((smooth(light, 0.06 * head.unit) - fine).clip(0))
    usual = USUAL.copy()
    usual[0] = head.points[27, 0]
    usual[3:5] *= ((1 + 0.45 * head.turn * -SIDES) * np.ptp(head.points[[36, 45], 0]) / 1.45).clip(0.4, 1.15)
    random, mean, spread = np.random.default_rng(0), usual, SPREAD
    for _ in range(ROUNDS):
        pairs = mean + spread * random.standard_normal((CANDIDATES, len(USUAL)))
        lenses = head.to_pixels(_lenses(pairs, POINTS // 2))
        middles = lenses.mean(2, keepdims=True).repeat(POINTS // 2, 2)  # NumPy is slow to broadcast over pairs.
        on_frame, inside, outside = (
            sample(values, (middles + factor * (lenses - middles)).reshape(CANDIDATES, -1, 2)).mean(1)
            for values, factor in ((ridge, 1), (worn, 0.88), (worn, 1.35))
        )
        scores = on_frame + 0.2 * (inside - 0.6 * outside) - 0.003 * np.square((pairs - usual) / SPREAD).sum(1)
        best = pairs[np.argsort(scores)[-CANDIDATES // 8 :]]
        mean, spread = best.mean(0), best.std(0) + 0.08 * SPREAD
    return _lenses(mean[None], POINTS)[0]


def _lenses(pairs: np.ndarray, points: int) -> np.ndarray:
    """(N, 2, points, 2). Each outline starts at its temple and goes down."""
    middle, level, gap, left, right, height, squareness, narrowing, lift = pairs.T[:, :, None, None]
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    x, y = (np.sign(turn) * np.abs(turn) ** squareness.clip(0.4, 1) for turn in (np.cos(angles), np.sin(angles)))
    half = np.concatenate([left, right], 1) / 2
    across = middle + SIDES[:, None] * (gap + half * (1 + x * (1 - narrowing * y)))
    return np.stack([across, np.broadcast_to(level + height * y - lift * x * (1 - y) / 2, across.shape)], 3)
