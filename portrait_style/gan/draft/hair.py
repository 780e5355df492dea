"""The sitter's own hair, in three flat tones."""

import numpy as np

from portrait_style.filters import blend, blurred_within, smooth
from portrait_style.gan.draft.locks import grain_of, in_locks
from portrait_style.gan.draft.masks import Masks, outline, well_within
from portrait_style.gan.draft.sheet import Sheet, oval, spread, step, stroke
from portrait_style.gan.draft.sitting import Sitting

LOCK_WIDTH = 0.21  # In eye distances.


class Hair:
    """`light` is the photo's log lightness."""

    def __init__(self, sitting: Sitting, masks: Masks, light: np.ndarray, seed: int) -> None:
        self._heads, self._unit = sitting.heads, (unit := sitting.unit)
        seen = well_within(masks.hair) * sitting.pictured
        near, far = (blurred_within(light, seen, sigma * unit) for sigma in (0.09, 0.5))
        self._form = spread(near - far, seen)
        # Tips stand further out against the background than over the face.
        wider = smooth(masks.hair, 0.06 * unit)
        room = step(wider, 0.14 + 0.4 * smooth(masks.skin, 2), 0.2)
        self.locks = in_locks(masks.hair, room, grain_of(light, masks.hair, seen, unit), LOCK_WIDTH * unit, seed)
        # Where strands spring from the skin, their roots would be a row of tiny teeth.
        rounded = step(smooth(self.locks.mask, 0.028 * unit), 0.5, 0.25)
        self.mask = blend(self.locks.mask, rounded, (2 * smooth(masks.skin, 3)).clip(max=1)) * (1 - masks.hat)

    def draw(self, sheet: Sheet, shadow: np.ndarray, own: np.ndarray, sheen: np.ndarray) -> None:
        turn = np.linspace(-1.2, 1.2, 15)
        ring = stroke(np.column_stack([1.4 * np.sin(turn), -0.3 - np.cos(turn)]), 0.16)
        nape = oval((0, 1.5), 1.2, 1.1)
        crowns, napes = (
            sheet.union([head.to_pixels(shape + (head.middle, 0)) for head in self._heads], softness * self._unit)
            for shape, softness in ((ring, 0.06), (nape, 0.15))
        )
        form, lean = self._form.clip(-1.6, 1.2), self.locks.lean
        colours = blend(shadow, own, step(0.45 * form + 1.5 * lean - 1.2 * napes, -0.3, 0.15))
        colours = blend(colours, sheen, step(0.25 * form + 0.6 * lean + 1.1 * crowns, 0.85, 0.2))
        sheet.paint(self.mask, colours * (1 + 0.04 * form + 0.04 * lean)[..., None])
        sheet.ink(self.locks.lines * self.mask, 0.75)
        sheet.ink(outline(self.mask))
