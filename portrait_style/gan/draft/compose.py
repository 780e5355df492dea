"""Puts a draft together, from the back to the front."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from portrait_style.filters import disc, smooth, to_bytes
from portrait_style.gan.draft.beard import BEARD_REACH, draw_beard
from portrait_style.gan.draft.eyes import draw_eyes, eye_top, suited
from portrait_style.gan.draft.features import Features
from portrait_style.gan.draft.glasses import draw_glasses
from portrait_style.gan.draft.hair import Hair
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.masks import Masks, clean_masks, outline, well_within
from portrait_style.gan.draft.palette import Palette
from portrait_style.gan.draft.scene import flat_scene
from portrait_style.gan.draft.sheet import Sheet, Window, oval, step, window_around
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.gan.draft.skin import draw_ears, draw_jaw, shade_skin, tint_skin
from portrait_style.gan.look import Look
from portrait_style.parsing.lines import FACE_SIDE, draw_lines
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings
from portrait_style.threads import Workers

# In eye distances: around the windows for skin, and around a face's landmarks for its ears, furrows and glasses.
SKIN_MARGIN, FACE_MARGIN = 0.3, 0.7


def draft_of(posed: Portrait, sitting: Sitting, reference: Look, settings: Settings) -> tuple[np.ndarray, Portrait]:
    """uint8 (H, W, 4): flat colours and lines. And the posed photo, with the draft's outline for its matte."""
    sheet = Sheet(np.empty_like(sitting.rgb), np.zeros_like(sitting.light))
    found = clean_masks(sitting, sheet)
    with Workers(settings.threads) as workers:
        parts: list[Callable[[], Any]] = [
            lambda: _photo_lines(posed, sitting, found),
            lambda: Hair(sitting, found, sheet, settings.seed),
            lambda: flat_scene(posed.rgb, sitting, found),
            lambda: Palette(posed, sitting, found.pictured_hair, reference, settings),
        ]
        lines, hair, (sheet.colours[:], seams), palette = workers.map(operator.call, parts)
    masks = found.under(hair.mask)
    hair_tones = palette.hair()
    _draw_skin(sheet, sitting, masks, palette, hair_tones[0])
    _trace_photo(sheet, lines, seams, sitting, masks)
    windows = [_face_window(sheet, head) for head in sitting.heads]
    for head, window, look, brows in zip(sitting.heads, windows, palette.looks, palette.brows, strict=True):
        near = replace(sitting, heads=[head]).within(window)
        _draw_face(sheet.within(window), near, masks.within(window), look, brows, palette.shade, settings.seed)
    hair.draw(sheet, *hair_tones)
    for head, window in zip(sitting.heads, windows, strict=True):
        rgb, light, worn, hat = (part[window] for part in (sitting.rgb, sitting.light, masks.glasses, masks.hat))
        draw_glasses(sheet.within(window), head.within(window), rgb, light, worn, 1 - hat)
    draft = cv2.merge(
        [to_bytes(smooth(layer, sigma), 255, 0) for layer, sigma in ((sheet.colours, 0.8), (sheet.lines, 0.5))]
    )
    matte = to_bytes(step(smooth(masks.person, 0.9), 0.3, 0.4), 255, 0)  # With its outline.
    return draft, replace(posed, known_matte=matte)


def _draw_skin(sheet: Sheet, sitting: Sitting, masks: Masks, palette: Palette, hair: np.ndarray) -> None:
    window = window_around(masks.skin, SKIN_MARGIN * sitting.unit)
    sheet, sitting, masks = sheet.within(window), sitting.within(window), masks.within(window)
    sheet.paint(masks.skin, palette.skin()[window])
    tint_skin(sheet, sitting, masks, hair[window])
    shade_skin(sheet, sitting, masks, palette.shade)


def _face_window(sheet: Sheet, head: Head) -> Window:
    return sheet.window(head.to_pixels(np.vstack([head.points - FACE_MARGIN, head.points + FACE_MARGIN, BEARD_REACH])))


def _draw_face(
    sheet: Sheet, sitting: Sitting, masks: Masks, look: Look, brows: np.ndarray, shade: float, seed: int
) -> None:
    (head,), rgb, light = sitting.heads, sitting.rgb, sitting.light
    manner, features = suited(look.eyes, head.traits.age), Features(sheet, head, rgb, light, masks.skin)
    draw_ears(sheet, head, masks, shade)
    draw_jaw(sheet, head, masks)
    features.draw_creases(shade)
    draw_beard(sheet, sitting, masks, look.skin, seed)
    features.draw_nose(shade)
    features.draw_mouth(look.skin)
    features.draw_brows(brows, eye_top(manner))
    draw_eyes(sheet, head, light, masks, manner, look.iris)


def _trace_photo(sheet: Sheet, lines: np.ndarray, seams: np.ndarray, sitting: Sitting, masks: Masks) -> None:
    """The regions' outlines, and the photo's own lines on all but faces and hair."""
    darkness = 0.6 * well_within(masks.pictured_worn) * (1 - step(smooth(seams, 2.5), 0.06, 0.06))
    if not sitting.alone:
        heads = sheet.union([head.to_pixels(oval((head.middle, -0.1), 1.15, 1.55)) for head in sitting.heads])
        darkness += 0.5 * well_within(1 - masks.person) + 0.8 * well_within(masks.skin) * (1 - heads)
    sheet.ink(seams * masks.worn, 0.7)
    sheet.ink(lines * darkness)
    for mask in (masks.person, masks.skin, masks.hat):
        sheet.ink(outline(mask))


def _photo_lines(posed: Portrait, sitting: Sitting, masks: Masks) -> np.ndarray:
    """Without short scratches. An avatar takes them on its clothes alone."""
    window = window_around(masks.pictured_worn if sitting.alone else sitting.pictured, 8)
    rgb, found = posed.rgb[window], np.zeros_like(sitting.light)
    lines = draw_lines(rgb, FACE_SIDE, posed.models.load("lines"))
    lines = cv2.resize(lines, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1) * sitting.pictured[window]
    _, parts, statistics, _ = cv2.connectedComponentsWithStats((lines > 0.22).view(np.uint8))
    long = statistics[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) > 0.18 * sitting.unit
    long[0] = False
    found[window] = lines * cv2.dilate(np.take(long, parts).view(np.uint8), disc(1))
    return found
