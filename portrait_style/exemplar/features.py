"""States a face's features as a painter does: with firm edges, and with clear eyes however dim the photo's are."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from portrait_style.exemplar.materials import LIPS, SKIN, Materials, among
from portrait_style.exemplar.palette import Palette
from portrait_style.filters import blend, disc, smooth, square
from portrait_style.motion import ramp
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import hull_mask
from portrait_style.parsing.refine import EYE_CURVES, SUBPIXEL_BITS, cubic, fixed_point
from portrait_style.parsing.regions import Region

MOST_EYE_GAIN = 2.2
OPENINGS = (0.025, 0.05)  # In face sides: from lid to lid, for a slit and for an open eye.
PALEST_IRIS = 0.2  # Of the way from the darkest paint to the skin.
LASHES = 0.65  # And how far an upper lid is taken the other way.
MOST_GLOSS = 20  # In grey levels.
WHITENING = 0.45  # The share of their chroma that the whites of eyes, and teeth, lose.
CHIN_SHADOW = 0.2  # The least share by which a neck differs from its chin.
LIP_SHADE = 0.14  # In a medium of one hue, lips are darker by this share, in place of redder.


def crisp(colours: np.ndarray, radius: float) -> np.ndarray:
    """Each lightness moves towards the nearer of the darkest and the lightest around it."""
    lightness, *chroma = cv2.split(colours)
    lightness = smooth(lightness, 0.3 * radius)
    low, high = (extreme(lightness, disc(radius)) for extreme in (cv2.erode, cv2.dilate))
    pushed = cv2.addWeighted(lightness, 2, cv2.addWeighted(low, 0.5, high, 0.5, 0), -1, 0)
    return cv2.merge([cv2.addWeighted(cv2.min(cv2.max(pushed, low), high), 0.7, lightness, 0.3, 0), *chroma])


def clear_eyes(
    colours: np.ndarray, seen: np.ndarray, labels: np.ndarray, faces: Sequence[Face], palette: Palette
) -> None:
    """In place, each eye gets the medium's range of lightness, a dark iris and a firm lid. `seen` is the photo."""
    for face, (upper, lower) in itertools.product(faces, EYE_CURVES):
        points, side = face.landmarks[upper + lower], face.frame.side
        x0, y0 = np.maximum(points.min(0) - 0.12 * side, 0).astype(int)
        x1, y1 = np.maximum(points.max(0) + 0.12 * side + 1, 0).astype(int)
        window = np.s_[y0:y1, x0:x1]
        if (labels[window] == Region.IRIS).any() and (labels[window] == Region.EYE).any():
            now, light = colours[window].astype(np.float32), seen[window][..., 0].astype(np.float32)
            lids = (points - (x0, y0)).reshape(2, -1, 2)
            colours[window] = _clear_eye(now, light, labels[window], lids, side, palette).clip(0, 255)


def _clear_eye(
    now: np.ndarray, light: np.ndarray, labels: np.ndarray, lids: np.ndarray, side: float, palette: Palette
) -> np.ndarray:
    opening = among(labels, (Region.EYE, Region.IRIS))
    dark, white = np.percentile(light[opening > 0], (6, 92))
    around = float(np.percentile(now[..., 0], 75))
    darkest = min(palette.darkest + 0.1 * dark, 0.25 * around)
    # The lightest thing in a slit is a lid or a glint, which must not be taken for the white.
    openness = np.interp(np.linalg.norm((lids[0] - lids[1])[1:3].mean(0)) / side, OPENINGS, (0, 1))
    whitest = min(around + 25 + 0.1 * (255 - around), max(palette.paper, around + 10)) * (0.7 + 0.3 * openness)
    gain = min((whitest - darkest) / (white - dark + 1), MOST_EYE_GAIN)
    cleared = now.copy()
    lightness = (darkest + (light - dark) * gain).clip(0.6 * darkest, whitest + 25)
    iris = labels == Region.IRIS
    fading = max(np.median(lightness[iris]) - darkest - PALEST_IRIS * (around - darkest), 0)
    cleared[..., 0] = (lightness - fading * _soft(iris, side)).clip(0.6 * darkest)
    _whiten(cleared, ramp(light, dark, white + 1) * (labels == Region.EYE) * openness, palette)
    # The lids only darken, or a pale ring would form around them.
    rim = _soft(cv2.dilate(opening, disc(0.01 * side)), side)
    cleared = blend(now, cleared, np.where(cleared[..., 0] < now[..., 0], rim, _soft(opening, side)))
    lashes = np.zeros_like(opening)
    cv2.polylines(
        lashes, [fixed_point(cubic(lids[0]))], False, 255, max(round(0.011 * side), 1), cv2.LINE_AA, SUBPIXEL_BITS
    )
    lashes = (
        smooth(lashes * np.float32(LASHES / 255 * min(side / 120, 1) * (1 - 0.7 * palette.drawn)), 0.005 * side) * rim
    )
    cleared[..., 0] -= (cleared[..., 0] - darkest).clip(0) * lashes
    return cleared


def clear_mouths(
    colours: np.ndarray, seen: np.ndarray, materials: Materials, palette: Palette, own_share: float
) -> None:
    """In place, teeth and lips lose the cast that they were given as part of the skin.

    With no share of the sitter's own colours, lips take the artwork's.
    """
    mouths, unit = among(materials.labels, (*LIPS, Region.MOUTH)), materials.unit
    x, y, width, height = cv2.boundingRect(cv2.dilate(mouths, square(0.03 * unit)))
    if not width or SKIN not in materials.masks:
        return
    window = np.s_[y : y + height, x : x + width]
    (skin, _), (painted, _) = (materials.statistics(one)[SKIN] for one in (seen, colours))
    labels, own, now = materials.labels[window], seen[window].astype(np.float32), colours[window].astype(np.float32)
    gap = cv2.morphologyEx(among(labels, (Region.MOUTH,)), cv2.MORPH_OPEN, disc(0.012 * unit))
    # A gloss on closed lips must not pass for teeth.
    gloss = (now[..., 0] - cv2.mean(now[..., 0], among(labels, LIPS))[0] - MOST_GLOSS).clip(0)
    now[..., 0] -= 0.7 * gloss * _soft(mouths[window] & (cv2.dilate(gap, disc(0.02 * unit)) == 0), unit)
    # Teeth are about as light as the skin, and less red.
    teeth = _soft(gap, unit) * ramp(own[..., 0] / (skin[0] + 1), 0.75, 1.1) * ramp(skin[1] - own[..., 1], -4, 6)
    now[..., 0] += 0.45 * teeth * (max(palette.paper, painted[0] + 40) - now[..., 0]).clip(0)
    _whiten(now, teeth, palette)
    lips = _soft(among(labels, LIPS), unit)
    now[..., 0] *= 1 - LIP_SHADE * (1 - palette.colourfulness) * lips
    if own_share:
        redness = (own[..., 1] - skin[1]).clip(0, 8) * _soft(mouths[window], unit) * palette.colourfulness
        now[..., 1:] += redness[..., None] * (0.6, 0.4)
    else:
        now[..., 1:] += (lips * 0.8 * palette.colourfulness)[..., None] * palette.lips
    colours[window] = now.clip(0, 255)


def shade_under_chins(colours: np.ndarray, labels: np.ndarray, faces: Sequence[Face]) -> None:
    """In place. Where flat light leaves chin and neck one tone, a cast shadow parts them."""
    for face in faces:
        frame, side = face.frame, face.frame.side
        x0, y0 = np.maximum(face.landmarks.min(0) - 0.3 * side, 0).astype(int)
        x1, y1 = np.maximum(face.landmarks.max(0) + 0.3 * side, 0).astype(int)
        part, skin = colours[y0:y1, x0:x1], labels[y0:y1, x0:x1] == SKIN
        if not skin.any():
            continue
        down = np.array([-np.sin(frame.angle) * side, np.cos(frame.angle) * side], np.float32)
        outline = (np.vstack([cubic(face.landmarks[2:9]), cubic(face.landmarks[8:15])]) - (x0, y0)).astype(np.float32)
        above, head, below = (hull_mask(outline + step * down, skin.shape) for step in (-0.07, 0, 0.07))
        chin, neck = head & ~above & skin, below & ~head & skin
        if not (chin.any() and neck.any()):
            continue
        light = np.median(part[..., 0][chin])
        lacking = np.clip(CHIN_SHADOW - abs(np.median(part[..., 0][neck]) / (light + 1) - 1), 0, None)
        shadow = smooth(below.astype(np.float32), 0.04 * side) * _soft(
            skin & ~hull_mask(np.vstack([outline, outline - down]), skin.shape), side
        )
        part[..., 0] = part[..., 0] * (1 - 1.3 * lacking * shadow)


def _whiten(colours: np.ndarray, amounts: np.ndarray, palette: Palette) -> None:
    colours[..., 1:] += (128 - colours[..., 1:]) * (WHITENING * palette.colourfulness * amounts)[..., None]


def _soft(mask: np.ndarray, unit: float) -> np.ndarray:
    return smooth(mask.astype(np.float32), 0.007 * unit)
