"""The sitter's own beard. Stubble is a flat tint, and a beard whose colour differs well from the skin's is hair."""

import cv2
import numpy as np

from portrait_style.filters import blend, disc, sample, smooth
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.locks import Grain, in_locks
from portrait_style.gan.draft.masks import Masks, large_parts, outline
from portrait_style.gan.draft.sheet import Shape, Sheet, Window, oval, step, stroke
from portrait_style.parsing.refine import LIP_TOP, cubic

# In eye distances.
TUFT_WIDTH = 0.11
REACH = np.array([(-1.6, -0.1), (1.6, -0.1), (1.6, 3.2), (-1.6, 3.2)])


def draw_beard(sheet: Sheet, head: Head, rgb: np.ndarray, masks: Masks, skin: np.ndarray, seed: int) -> None:
    window, unit = sheet.window(head.to_pixels(REACH)), head.unit
    beard, on_skin = masks.beard[window], masks.skin[window]
    if (beard > 0.4).sum() < 0.02 * unit**2:
        return
    mirrored = head.mirror(window)
    logs = _against_cheeks(head, rgb, window)
    unlike = np.hypot(logs.mean(2), 2.5 * (logs[..., 2] - logs[..., 0]))
    # It must show on both sides, or a shadow would pass for one.
    unlike = 0.7 * np.minimum(unlike, sample(unlike, mirrored)) + 0.3 * unlike
    beard = seen = np.maximum(beard, (beard + sample(beard, mirrored)) / 2)
    typical = float(np.average(unlike, weights=step(beard, 0.4, 0.2) * on_skin + 1e-4))
    moustache, sideburns, under_lip = (sheet.union(map(head.to_pixels, zone))[window] for zone in _zones(head))
    for zone in (moustache, sideburns):  # The parser often misses these.
        beard = np.maximum(beard, zone * step(np.average(unlike, weights=zone + 1e-6), 0.5 * typical + 0.06, 0.2))
    # The parser knows that there is a beard, and the photo's colours know its edge.
    thickest = max(float(np.percentile(unlike[beard > 0.4], 70)), 0.25)
    evidence = step(beard, 0.25, 0.4) * (0.25 + 0.75 * (unlike / thickest).clip(max=1.3))
    full = step(smooth(evidence, 0.045 * unit), 0.52, 0.06) * on_skin * (1 - under_lip)
    full *= cv2.dilate(large_parts(full > 0.5, 0.03 * unit**2).view(np.uint8), disc(1))
    colour = np.exp(Shape(np.s_[:, :], full * unlike).mean_of(logs)) * skin
    # Beside ruddy cheeks a grey beard seems blue, and none is.
    warmth = np.clip((colour[0] - colour[2]) / (colour.mean() + 0.05), 0.06, 0.7)
    colour = (np.clip(colour.mean(), 0.18, 0.88) * (1 + warmth * np.array([0.42, -0.06, -0.36]))).clip(max=0.95)
    density = float(np.interp(typical, (0.3, 0.95), (0, 1)))
    sheet.paint(Shape(window, step(smooth(seen, 0.04 * unit), 0.3, 0.4) * on_skin), colour, 0.22)
    x, y = head.grid(window)
    spreading = (x - head.points[57, 0]) * (0.35 * np.tanh(5 * (y - head.points[57, 1])) - 2.2 * moustache)
    angle = (2 * (np.arctan2(head.axes[0, 1], head.axes[0, 0]) + spreading)).astype(np.float32)
    grain = Grain(cv2.merge([np.cos(angle), np.sin(angle)]), np.zeros_like(angle), np.zeros_like(angle))
    tufts = in_locks(full, full, step(smooth(full, 0.025 * unit), 0.3, 0.2), grain, TUFT_WIDTH * unit, seed)
    # Stubble is too short for tufts, and even a beard shows them mostly where it ends.
    mask = blend(smooth(full, 0.02 * unit), tufts.mask, np.full_like(full, min(2 * density, 1)))
    sheet.paint(Shape(window, mask), colour * (1 + 0.3 * density * tufts.lean[..., None]), 0.36 + 0.6 * density)
    strands = tufts.lines * mask * (1.1 - smooth(full, 0.1 * unit)) * density
    sheet.ink(Shape(window, np.maximum(strands.clip(max=0.5), outline(tufts.mask) * 0.5 * density**2)))


def _against_cheeks(head: Head, rgb: np.ndarray, window: Window) -> np.ndarray:
    """The log of each colour over that of the cheek on its side."""
    places = np.linspace(head.points[[1, 15]], head.points[[29, 29]], 9)[2:7] + (0, 0.12)
    left, right = np.median(sample(rgb, head.to_pixels(places)), 0)
    cheeks = left + (right - left) * step(head.grid(window)[0], head.points[51, 0], 0.8)[..., None]
    return np.log((smooth(rgb[window], 0.025 * head.unit) + 0.02) / (cheeks + 0.02))


def _zones(head: Head) -> list[list[np.ndarray]]:
    """Polygons of the moustache, the sideburns and the bare skin under the lip."""
    points, jaw = head.points, head.jaw * (0.95, 0.97)
    lip = cubic(points[LIP_TOP], 9) + (0, 0.04)
    moustache = np.vstack([lip, points[54] + (0.08, 0.04), points[35:30:-1] + (0, 0.04), points[48] + (-0.08, 0.04)])
    sideburns = [stroke(part, (0.06, 0.12, 0.2)) for part in (jaw[1:15], jaw[-2:-16:-1])]
    under_lip = oval(points[[57, 66]].mean(0) + (0, 0.02), 0.42 * (points[54, 0] - points[48, 0]), 0.1)
    return [[moustache], sideburns, [under_lip]]
