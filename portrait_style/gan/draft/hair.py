"""The sitter's own hair, in three flat tones."""

import cv2
import numpy as np

from portrait_style.filters import blend, blurred_within, sample, smooth, square
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.locks import Scatter, ends_of, grain_of, in_locks, usual_flow
from portrait_style.gan.draft.masks import Masks, outline, well_within
from portrait_style.gan.draft.profile import front_of
from portrait_style.gan.draft.sheet import Sheet, oval, spread, step, stroke, window_around
from portrait_style.gan.draft.sitting import Sitting

# In eye distances.
LOCK_WIDTH, TIP_LENGTH = 0.27, 0.26
MARGIN = 0.3  # Of the window that it is worked out in.
HAIRLINE = -0.85  # Hair that meets the skin above this springs from it, and below it hangs over it.


class Hair:
    def __init__(self, sitting: Sitting, masks: Masks, sheet: Sheet, seed: int) -> None:
        self._unit = unit = sitting.unit
        self._window = window = window_around(masks.hair, MARGIN * unit)
        self.mask, scatter = np.zeros_like(masks.hair), Scatter(seed, masks.hair.shape, window)
        sitting, masks, sheet = sitting.within(window), masks.within(window), sheet.within(window)
        self._heads, light = sitting.heads, sitting.light
        seen = well_within(masks.pictured_hair) * sitting.pictured
        near, far = (blurred_within(light, seen, sigma * unit) for sigma in (0.09, 0.5))
        # It fades out before the photo's edge, which would show as a seam.
        self._form = spread(near - far, seen) * step(smooth(sitting.pictured, 0.2 * unit), 0.7, 0.6)
        # Tips stand further out against the background than over the face.
        wider = smooth(masks.hair, 0.06 * unit)
        room = step(wider, 0.14 + 0.4 * smooth(masks.skin, 2), 0.2)
        usual = usual_flow(masks.hair, [whorl for head in self._heads for whorl in _whorl(head, masks)], unit)
        grain = grain_of(light, usual, seen, _coils(self._heads, light.shape), unit)
        scalps = [head.to_pixels(oval((head.middle, HAIRLINE - 1), 2.2, 1)) for head in self._heads]
        cheeks = [head.to_pixels(oval((head.middle, 0.55), 1.5, 0.65)) for head in self._heads]
        # Roots would be a row of teeth, and so would hair beside a cheek. Only ends are pointed.
        roots = (3 * smooth(masks.skin + masks.hat, 0.13 * unit)).clip(max=1)
        roots *= sheet.union(scalps + cheeks, 0.08 * unit)
        depth = cv2.distanceTransform((masks.hair > 0.5).view(np.uint8), cv2.DIST_L2, 3)
        # Tips are cut out of the hair, and must not cut through where it is thin.
        tips = (1.6 * cv2.dilate(depth, square(TIP_LENGTH * unit / 2)) - 0.15 * unit).clip(0, TIP_LENGTH * unit)
        core = step(depth - tips * ends_of(masks.hair, grain) * (1 - roots), 0.5, 1)
        self.locks = in_locks(masks.hair, core, room, grain, LOCK_WIDTH * unit, scatter)
        spines = smooth(self.locks.spines, 0.025 * unit)
        self._spines = spines + grain.curly * (0.2 - 0.7 * spines)  # Curls are matt.
        mask = blend(self.locks.mask, step(smooth(self.locks.mask, 0.035 * unit), 0.5, 0.22), roots)
        # Long hair hangs behind the jaw.
        jaws = sheet.union([head.to_pixels(np.vstack([head.jaw[5:-5], head.points[[45, 36]]])) for head in self._heads])
        profiles = sheet.union([head.to_pixels(_ahead_of_eye(head)) for head in self._heads if head.facing])
        in_front = np.maximum(jaws * step(smooth(masks.skin, 0.08 * unit), 0.15, 0.1), profiles * masks.skin)
        self.mask[window] = mask * (1 - masks.hat) * (1 - in_front)

    def draw(self, sheet: Sheet, shadow: np.ndarray, own: np.ndarray, sheen: np.ndarray) -> None:
        """Each tone is a picture as large as the sheet."""
        sheet, mask = sheet.within(self._window), self.mask[self._window]
        shadow, own, sheen = (tone[self._window] for tone in (shadow, own, sheen))
        turn = np.linspace(-1.2, 1.2, 15)
        ring = stroke(np.column_stack([1.4 * np.sin(turn), -0.4 - np.cos(turn)]), 0.45)
        nape = oval((0, 1.5), 1.2, 1.1)
        crowns, napes = (
            sheet.union([head.to_pixels(shape + (head.middle, 0)) for head in self._heads], 0.15 * self._unit)
            for shape in (ring, nape)
        )
        form, lean, spines = self._form.clip(-1.6, 1.2), self.locks.lean, self._spines
        colours = blend(shadow, own, step(0.45 * form + 1.5 * lean + 0.9 * spines - 1.2 * napes, -0.02, 0.15))
        # A whole ring of light would be a hairband, so each lock takes a pointed streak of it.
        streaks = spines * (0.15 + 0.7 * crowns + 0.2 * form + 0.35 * lean - napes)
        colours = blend(colours, sheen, step(streaks, 0.36, 0.12))
        rounding = 0.98 + 0.04 * (form + lean) + 0.13 * crowns - 0.1 * napes
        sheet.paint(mask, (colours * cv2.merge([rounding] * 3)).clip(max=1))
        sheet.ink(self.locks.lines * mask, 0.68)
        sheet.ink(outline(mask))


def _ahead_of_eye(head: Head) -> np.ndarray:
    front = front_of(head)
    return np.vstack([front + (0.05 * head.facing, 0), front[[-1, 0]] - (0.4 * head.facing, 0)])


def _coils(heads: list[Head], shape: tuple[int, ...]) -> np.ndarray:
    """The nearest sitter's, for each pixel or for all."""
    coils = np.array([head.traits.coils for head in heads], np.float32)
    if len(heads) == 1:
        return coils
    return coils[np.argmin([np.hypot(*head.grid(np.s_[0 : shape[0], 0 : shape[1]])) for head in heads], 0)]


def _whorl(head: Head, masks: Masks) -> list[np.ndarray]:
    """In pixels, if the crown has hair: near its top, and above where the forehead reaches highest."""
    x, y = head.middle + np.linspace(-0.7, 0.7, 15), np.linspace(-0.4, -2.6, 45)
    places = head.to_pixels(np.dstack(np.meshgrid(x, y)))
    skin, hair, hat = (sample(mask, places) for mask in (masks.skin, masks.hair, masks.hat))
    if hair.sum(0).min() < 2 or hat.sum() > hair.sum() / 4:
        return []
    weights = np.exp(skin.sum(0) - skin.sum(0).max())
    bottom, depth = np.average(skin.sum(0), weights=weights), np.average(hair.sum(0), weights=weights)
    height = np.interp(bottom + 0.8 * depth, np.arange(len(y)), y)
    return [head.to_pixels(np.array([np.average(x, weights=weights), height]))]
