"""The sitter's own brows, nose and mouth, each in a few strokes."""

import numpy as np

from portrait_style.filters import sample
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.sheet import Shape, Sheet, oval, stroke
from portrait_style.gan.draft.skin import SHADOW
from portrait_style.parsing.refine import GAP_BOTTOM, GAP_TOP, LIP_BOTTOM, LIP_TOP, cubic

CLOSED_GAP = 0.04  # In eye distances. Lips that part by less are drawn as one line.
MOUTH_SCALE, NOSE_SCALE = (0.86, 1.0), 0.64
INSIDE, TONGUE, TEETH = np.array([0.42, 0.15, 0.17]), np.array([0.84, 0.45, 0.45]), np.array([0.98, 0.96, 0.94])
# The age at which each begins, whether it lies by an eye or by a corner of the mouth, and its way outwards from there.
AGE_LINES = (
    (0.45, True, ((-0.14, 0.17), (-0.05, 0.225), (0.05, 0.245), (0.15, 0.235))),
    (0.55, True, ((0.28, 0.06), (0.32, 0.08), (0.35, 0.105), (0.38, 0.14))),
    (0.7, True, ((0.3, 0.0), (0.34, -0.005), (0.37, -0.005), (0.41, 0.0))),
    (0.75, False, ((0.0, 0.07), (0.03, 0.13), (0.04, 0.2), (0.025, 0.28))),
)


class Features:
    """`light` is the photo's log lightness, and `visible` the skin that nothing covers."""

    def __init__(self, sheet: Sheet, head: Head, rgb: np.ndarray, light: np.ndarray, visible: np.ndarray) -> None:
        self._sheet, self._head, self._rgb, self._light, self._visible = sheet, head, rgb, light, visible

    def _shape(self, polygon: np.ndarray, softness: float = 0) -> Shape:
        return self._sheet.shape(self._head.to_pixels(polygon), softness).on(self._visible)

    def _seen(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return sample(values, self._head.to_pixels(places))

    def draw_brows(self, colour: np.ndarray, eye_top: float) -> None:
        """As thick and as dark as the photo's, and clear of the drawn eyes."""
        brows = [cubic(self._head.points[part], 16) for part in (slice(17, 22), slice(26, 21, -1))]  # From the temples.
        depths = np.linspace(-0.12, 0.24, 19)
        across = np.vstack([brow[4:-1] for brow in brows])[:, None] + np.outer(depths, (0, 1))
        profile = np.median(self._seen(self._light, across), 0)
        darker = (np.linspace(profile[:2].max(), profile[-6:].max(), len(depths)) - profile).clip(0)[:15]
        contrast = darker.max() + 1e-3
        thickness = np.clip(
            0.02 * (darker > 0.55 * contrast).sum() * np.interp(contrast, (0.1, 0.7), (0.35, 0.8)), 0.035, 0.11
        )
        for side, brow in zip((-1, 1), brows, strict=True):
            if side == self._head.facing:
                continue
            line = brow + (0, 0.03)
            line[:, 1] += 0.25 * (line[:, 1].mean() - line[:, 1])
            line[:, 1] -= np.linspace(-0.01, 0.025, len(line))  # Or everyone would frown.
            line[:, 1] -= max(line[5:-2, 1].max() + thickness / 2 + 0.07 - eye_top, 0)
            shape = self._shape(stroke(line, thickness * np.array([0.1, 0.65, 0.95, 1, 1, 0.7])))
            self._sheet.paint(shape, colour, np.interp(contrast, (0.05, 0.4), (0.65, 1)))
            self._sheet.ink(self._shape(stroke(line, (0.004, 0.02, 0.02, 0.01))), 0.45)

    def draw_nose(self, shade: float) -> None:
        points, sheet = self._head.points, self._sheet
        middle = points[[30, 33]].mean(0)
        base = middle + (points[31:36] - middle) * NOSE_SCALE
        if self._head.facing:  # The outline has the rest.
            nostril = np.array([(0.04, -0.03), (-0.02, -0.05), (-0.09, -0.03)]) * (self._head.facing, 1) + points[33]
            sheet.ink(self._shape(stroke(nostril, (0.008, 0.026, 0.01))), 0.7)
            return
        bridge, tip = points[28], points[30]
        beside = self._seen(self._light, points[None, 28:31] + np.array([[(-0.16, 0)], [(0.16, 0)]])).mean(1)
        side = 1 if 3 * self._head.turn + beside[0] - beside[1] > 0 else -1
        aside = np.array([side, 0])
        ridge = cubic(
            np.array([bridge + 0.04 * aside, points[29] + 0.045 * aside, tip + 0.075 * aside, base[2] + 0.02 * aside]),
            12,
        )
        sheet.tint(self._shape(stroke(ridge, (0.0, 0.015, 0.045, 0.07, 0.03))), 1 - shade * SHADOW, 0.85)
        under = np.vstack([cubic(base, 9) + (0, 0.015), tip + (0, 0.04)])
        sheet.tint(self._shape(under), 1 - shade * SHADOW, 0.7)
        sheet.tint(self._shape(oval(tip - (0.02 * side, 0.04), 0.025, 0.04), 1.1), np.full(3, 1.18))
        turned = np.interp(abs(self._head.turn), (0.12, 0.45), (0.0, 0.8))
        sheet.ink(self._shape(stroke(ridge[5:] + 0.015 * aside, (0.0, 0.014, 0.02, 0.012))), turned)
        for outer, inner in ((0, 1), (4, 3)):
            nostril = np.linspace(base[outer] * 0.75 + base[inner] * 0.25, base[inner], 5) - (0, 0.012)
            sheet.ink(self._shape(stroke(nostril, (0.008, 0.024, 0.012))), 0.7)

    def draw_creases(self, shade: float) -> None:
        """Each comes a little after its age. A smile's come sooner, if both sides have them: on one it is the light."""
        head, points, turn = self._head, self._head.points, np.linspace(0, np.pi, 9)

        def at_age(first: float) -> float:
            return float(np.interp(head.traits.age, (first, first + 0.35), (0, 1)))

        smiles, lines = [], []
        for side, wing, corner, eye in ((-1, 31, 48, slice(36, 42)), (1, 35, 54, slice(42, 48))):
            if side == head.facing:
                continue
            start, end = points[wing] + (0.11 * side, -0.07), points[corner] + (0.1 * side, 0)
            line = np.linspace(start, end, 9) + np.outer(np.sin(turn), (0.03 * side, -0.015))
            smiles.append(self._crease(line[1:], (0.02 * side, -0.012)))
            across = side * np.clip(1 - 0.8 * side * head.turn, 0.3, 1)
            for first, by_eye, shape in AGE_LINES:
                place = points[eye].mean(0) if by_eye else points[corner]
                lines.append((cubic(place + np.multiply(shape, (across, 1)), 8), at_age(first)))
        smiling = max(np.prod([depth for _, depth in smiles]) ** (1 / len(smiles)), at_age(0.36))
        lines += [(line, smiling) for line, _ in smiles]
        brow = np.column_stack([np.linspace(-0.42, 0.42, 9), 0.04 * np.cos(np.linspace(-3, 3, 9))])
        for height, first in ((0.24, 0.62), (0.38, 0.75)) * (not head.facing):
            line, depth = self._crease(brow + points[[19, 24]].mean(0) - (0, height), (0, 0.016))
            lines.append((line, max(depth * at_age(0.1), 0.8 * at_age(first))))
        for line, depth in lines:
            if depth >= 0.2:
                self._sheet.tint(self._shape(stroke(line, (0.005, 0.04, 0.03, 0.0))), 1 - shade * SHADOW, 0.7 * depth)
                self._sheet.ink(self._shape(stroke(line, (0.004, 0.016, 0.012, 0.0))), 0.55 * depth**1.5)

    def _crease(self, line: np.ndarray, aside: tuple[float, float]) -> tuple[np.ndarray, float]:
        """The darkest line near `line`, within five steps `aside`, and its depth from 0 to 1."""
        places = line + np.multiply.outer(np.arange(-5, 6), aside)[:, None]
        profile = np.median(self._seen(self._light, places), 1)
        depths = np.minimum(profile[:-4], profile[4:]) * 0.6 + 0.2 * (profile[:-4] + profile[4:]) - profile[2:-2]
        depth = np.interp(depths.max(), np.add((0.055, 0.15), 0.1 * self._head.smile), (0, 1))
        return (line + places[depths.argmax() + 2]) / 2, depth * (self._seen(self._visible, places).min() > 0.5)

    def draw_mouth(self, skin: np.ndarray) -> None:
        sheet, points = self._sheet, self._head.points
        top, bottom = (cubic(points[[48, *lip[1:-1], 54]]) for lip in (GAP_TOP, GAP_BOTTOM))
        above, below = cubic(points[LIP_TOP]), cubic(points[LIP_BOTTOM])
        gap = float((bottom - top)[:, 1].max())
        lips = np.median(self._seen(self._rgb, np.linspace(bottom, below, 5)[1:-1, 6:-6]), (0, 1))
        cheeks = np.median(self._seen(self._rgb, np.linspace(points[[2, 14, 29]], points[[31, 35, 30]], 6)[2:]), (0, 1))
        inside = self._seen(self._rgb, np.linspace(top, bottom, 12)[1:-1, 7:-7])
        if gap < CLOSED_GAP:
            top = bottom = (top + bottom) / 2
        above, below = top + 0.7 * (above - top), bottom + 0.8 * (below - bottom)
        middle = top.mean(0)
        # A small mouth needs more of a curve to look at ease, and a laugh needs one from any angle.
        lift = np.outer(np.linspace(-1, 1, len(top)) ** 2, (0, max(0.018, 0.1 * self._head.smile - self._head.lift)))
        top, bottom, above, below = (line - lift for line in (top, bottom, above, below))
        top, bottom, above, below = (middle + (line - middle) * MOUTH_SCALE for line in (top, bottom, above, below))
        ratio = (lips + 0.02) / (cheeks + 0.02)
        colour = (skin * ratio**0.85 / ratio.max() ** 0.64 * (0.99, 0.93, 0.91)).clip(0, 1)
        # Redder than the skin, whatever the light.
        colour[1] = min(colour[1], 0.9 * colour[0] * skin[1] / skin[0])
        colour[2] = min(colour[2], colour[1])
        sheet.paint(self._shape(np.vstack([above, below[::-1]]), 0.6), colour)
        sheet.tint(self._shape(np.vstack([above, top[::-1]])), np.array([0.93, 0.89, 0.89]))
        sheet.ink(self._shape(stroke(below[8:-8] + (0, 0.015), (0.002, 0.018, 0.002))), 0.45)
        if gap >= CLOSED_GAP:
            self._draw_opening(top, bottom, inside, cheeks)
        sheet.ink(self._shape(stroke(top, (0.024, 0.02, 0.016, 0.022, 0.016, 0.02, 0.024))))

    def _draw_opening(self, top: np.ndarray, bottom: np.ndarray, inside: np.ndarray, cheeks: np.ndarray) -> None:
        """Teeth show as far down as the photo has them."""
        sheet = self._sheet
        opening = self._shape(np.vstack([top, bottom[::-1]]))
        sheet.paint(opening, INSIDE)
        within = sheet.whole(opening)
        sheet.paint(self._shape(np.vstack([bottom + 0.45 * (top - bottom)[::-1], bottom[::-1]])).on(within), TONGUE)
        rows = np.median(inside, 1)
        toothy = (rows[:, 1] > 0.62 * cheeks[1]) & (
            rows[:, 1] / (rows[:, 0] + 0.01) > 0.95 * cheeks[1] / (cheeks[0] + 0.01)
        )
        if toothy.any():
            depth = (
                (bottom - top)[:, 1].max()
                * min(np.flatnonzero(toothy[:8])[-1] + 3 if toothy[:8].any() else 10, 10)
                / 10
            )
            teeth = np.vstack([top, top[::-1] + (0, min(depth, 0.16))])
            sheet.paint(self._shape(teeth).on(within), TEETH)
        sheet.ink(self._shape(stroke(bottom, (0.018, 0.012, 0.018))), 0.8)
