"""The sitter's own beard, in three parts: the moustache, the chin and the cheeks. Each is bare, stubble or hair."""

import cv2
import numpy as np

from portrait_style.filters import disc, large_parts, sample, smooth
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.locks import Grain, Scatter, in_locks
from portrait_style.gan.draft.masks import Masks, outline
from portrait_style.gan.draft.sheet import Shape, Sheet, Window, oval, step, stroke
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.gan.draft.stubble import draw_stubble
from portrait_style.parsing.refine import LIP_TOP, cubic

# In eye distances.
TUFT_WIDTH, LONG_BEARD = 0.11, 0.5
BEARD_REACH = np.array([(-1.6, -0.3), (1.6, -0.3), (1.6, 3.2), (-1.6, 3.2)])
# A part's trait: where stubble begins, shows and is at its thickest, and for each part from where it is hair.
STUBBLE, HAIR = (0.2, 0.35, 0.66), (0.68, 0.72, 0.78)
PARSERS_SAY = 0.33


def draw_beard(sheet: Sheet, sitting: Sitting, masks: Masks, skin: np.ndarray, seed: int) -> None:
    (head,), rgb = sitting.heads, sitting.rgb
    window, unit = sheet.window(head.to_pixels(BEARD_REACH)), head.unit
    beard, on_skin = masks.beard[window], masks.skin[window]
    growth = _growth(sheet, sitting, masks)
    if growth.max() < STUBBLE[1]:  # Wrinkles, a hand or a shadow give a little too.
        return
    mirrored = head.mirror(window)
    logs = _against_cheeks(head, rgb, window)
    # Black hair is less unlike dark skin, and no less a beard.
    unlike = np.hypot(logs.mean(2), 2.5 * (logs[..., 2] - logs[..., 0])) * np.float32(
        np.interp(skin.mean(), (0.4, 0.7), (1.4, 1))
    )
    # It must show on both sides, or a shadow would pass for one.
    unlike = 0.7 * np.minimum(unlike, sample(unlike, mirrored)) + 0.3 * unlike
    beard = np.maximum(beard, (beard + sample(beard, mirrored)) / 2)
    *parts, under_lip = (sheet.union(map(head.to_pixels, zone))[window] for zone in _zones(head))
    stubble = np.interp(growth, STUBBLE, (0, 0.45, 1))
    shadow = np.max([part * np.float32(share) for part, share in zip(parts, stubble, strict=True)], 0)
    draw_stubble(sheet, head, Shape(window, smooth(shadow, 0.03 * unit) * on_skin * (1 - under_lip)), beard, skin, seed)

    moustache, chin, cheeks = growth > HAIR
    grown = parts[0] * moustache
    if chin:
        # The parser knows that there is a beard, and the photo's colours know its edge.
        thickest = max(float(np.percentile(unlike[(beard > 0.4) | (parts[1] == parts[1].max())], 70)), 0.25)
        evidence = step(beard, 0.25, 0.4) * (0.25 + 0.75 * (unlike / thickest).clip(max=1.3)) + 0.25 * parts[1]
        evidence += parts[2] * (0.42 if cheeks else -1)
        # The shadow under a short beard passes for more of it.
        below = head.grid(window)[1] - head.points[8, 1]
        if (beard[below > LONG_BEARD] > 0.5).sum() < 0.08 * unit**2:
            evidence *= 1 - smooth(sheet.union([head.to_pixels(_throat(head))])[window], 0.03 * unit)
        grown = np.maximum(grown, step(smooth(evidence, 0.045 * unit), 0.55, 0.06) * (1 - under_lip))
    grown = grown * on_skin * cv2.dilate(large_parts(grown > 0.5, 0.02 * unit**2).view(np.uint8), disc(1))
    if grown.any():
        colour = _hair_colour(np.exp(Shape(np.s_[:, :], grown * unlike**2).mean_of(logs)) * skin)
        if chin and not cheeks:  # Or a beard that thins towards the ears would end as sharply as a goatee.
            thinning = (
                smooth(np.maximum(parts[1], parts[2]), 0.06 * unit) * on_skin * (1 - under_lip) * masks.faces[window]
            )
            sheet.paint(Shape(window, thinning), colour, np.interp(growth[2], (0.35, HAIR[2]), (0, 0.7)))
        cover = float(np.interp(growth.max(), (HAIR[0], 0.95), (0.7, 0.92)))
        sideburns = sheet.union(map(head.to_pixels, _sideburns(head) if chin and cheeks else []))[window]
        _draw_tufts(sheet, head, Shape(window, grown), parts[0], sideburns * on_skin, colour, cover, seed)


def _growth(sheet: Sheet, sitting: Sitting, masks: Masks) -> np.ndarray:
    """Of each part. The traits tell how thick it is, and the parser is the better at finding one on dark skin."""
    (head,) = sitting.heads
    read = np.array([head.traits.moustache, head.traits.chin, head.traits.cheeks])
    if read.max() < STUBBLE[0] / 2 and not sitting.labelled:
        return read
    roots = np.sqrt(masks.beard.clip(0))
    parts = (sheet.union(map(head.to_pixels, zone)) * masks.skin + 1e-9 for zone in _zones(head)[:3])
    odds = np.array([np.average(roots, weights=part) for part in parts])
    if sitting.labelled:
        return np.interp(odds, (0.08, 0.6), (0, 1))
    # Wrinkles get faint odds as sparse hair does, so those only confirm a trait. A thin moustache may get none.
    confirmed = np.maximum(np.interp(odds, (0.04, 0.16), (0, 1)), (0.7, 0, 0)) * read
    return read + PARSERS_SAY * (confirmed + (1 - read) * np.interp(odds, (0.38, 0.65), (0, 1)) - read)


def _sideburns(head: Head) -> list[np.ndarray]:
    """They join a full beard to the hair."""
    return [
        stroke(
            np.vstack([jaw[0] - (0, 0.25), jaw[:14]]) - (0.06 * side, 0),
            np.array([0.05, 0.15, 0.22, 0.3, 0.38]) * (1 - 1.5 * side * head.turn),
        )
        for side, jaw in ((-1, head.jaw), (1, head.jaw[::-1]))
        if side * head.turn < 0.35
    ]


def _throat(head: Head) -> np.ndarray:
    return np.vstack([head.jaw * (1.08, 1) + (0, 0.13), BEARD_REACH[2:]])


def _hair_colour(seen: np.ndarray) -> np.ndarray:
    """Beside ruddy cheeks a grey beard seems blue, and none is."""
    warmth = np.clip((seen[0] - seen[2]) / (seen.mean() + 0.05), 0.06, 0.7)
    return (np.clip(seen.mean(), 0.15, 0.88) * (1 + warmth * np.array([0.42, -0.06, -0.36]))).clip(max=0.95)


def _draw_tufts(
    sheet: Sheet,
    head: Head,
    beard: Shape,
    moustache: np.ndarray,
    sideburns: np.ndarray,
    colour: np.ndarray,
    cover: float,
    seed: int,
) -> None:
    (window, grown), unit = beard, head.unit
    x, y = head.grid(window)
    spreading = (x - head.points[57, 0]) * (0.35 * np.tanh(5 * (y - head.points[57, 1])) - 2.2 * moustache)
    angle = (2 * (np.arctan2(head.axes[0, 1], head.axes[0, 0]) + spreading)).astype(np.float32)
    grain = Grain(cv2.merge([np.cos(angle), np.sin(angle)]), np.zeros_like(angle), np.zeros_like(angle))
    room = step(smooth(grown, 0.025 * unit), 0.3, 0.2)
    tufts = in_locks(grown, grown, room, grain, TUFT_WIDTH * unit, Scatter(seed, grown.shape))
    tufts = tufts._replace(mask=np.maximum(tufts.mask, sideburns))
    sheet.paint(Shape(window, tufts.mask), colour * (1 + 0.25 * tufts.lean[..., None]), cover)
    strands = tufts.lines * tufts.mask * (1.1 - smooth(grown, 0.1 * unit))
    sheet.ink(Shape(window, np.maximum(strands.clip(max=0.45), 0.35 * outline(tufts.mask))))


def _against_cheeks(head: Head, rgb: np.ndarray, window: Window) -> np.ndarray:
    """The log of each colour over that of the cheek on its side."""
    places = np.linspace(head.points[[1, 15]], head.points[[29, 29]], 9)[2:7] + (0, 0.12)
    left, right = np.median(sample(rgb, head.to_pixels(places)), 0)
    cheeks = left + (right - left) * step(head.grid(window)[0], head.points[51, 0], 0.8)[..., None]
    return np.log((smooth(rgb[window], 0.025 * head.unit) + 0.02) / (cheeks + 0.02))


def _zones(head: Head) -> list[list[np.ndarray]]:
    """Polygons of the moustache, the chin, the cheeks and the bare skin under the lip."""
    points, jaw = head.points, head.jaw
    corners = points[[48, 54]] + [(-0.08, 0.06), (0.08, 0.06)]
    lip = cubic(points[LIP_TOP], 9) + (0, 0.02)
    rise = np.clip(0.8 * (points[51, 1] - points[33, 1]), 0.08, 0.16) * np.sin(np.linspace(0.5, np.pi - 0.5, 9)) ** 0.6
    moustache = np.vstack([corners[0], lip, corners[1], (lip - np.outer(rise + 0.02, (0, 1)))[::-1]])
    chin = np.vstack([jaw[16:-16], corners[1], points[57], corners[0]])
    cheeks = [
        np.vstack([side, corner, cubic(np.array([corner, side[9] * (0.78, 0.93), side[4] * (0.86, 1), side[0]]), 9)])
        for side, corner in ((jaw[2:18], corners[0]), (jaw[-3:-19:-1], corners[1]))
    ]
    under_lip = oval(points[[57, 66]].mean(0) + (0, 0.02), 0.42 * (points[54, 0] - points[48, 0]), 0.1)
    return [[moustache], [chin], cheeks, [under_lip]]
