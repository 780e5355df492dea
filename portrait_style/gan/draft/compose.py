"""Puts a draft together, from the back to the front."""

import dataclasses
import operator
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from portrait_style.filters import disc, smooth, to_bytes
from portrait_style.gan.draft.beard import draw_beard
from portrait_style.gan.draft.eyes import draw_eyes, eye_top, suited
from portrait_style.gan.draft.features import Features
from portrait_style.gan.draft.glasses import draw_glasses
from portrait_style.gan.draft.hair import Hair
from portrait_style.gan.draft.masks import Masks, clean_masks, outline, well_within
from portrait_style.gan.draft.palette import Palette
from portrait_style.gan.draft.scene import flat_scene
from portrait_style.gan.draft.sheet import Sheet, oval, step
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.gan.draft.skin import draw_ears, draw_jaw, shade_skin, tint_skin
from portrait_style.gan.look import Look
from portrait_style.parsing.lines import FACE_SIDE, draw_lines
from portrait_style.parsing.portrait import Portrait
from portrait_style.settings import Settings
from portrait_style.threads import Workers


def draft_of(sitting: Sitting, reference: Look, settings: Settings) -> tuple[np.ndarray, Portrait]:
    """uint8 (H, W, 4): flat colours and lines. And the photo, in the same frame and proportions."""
    rgb = sitting.portrait.rgb / np.float32(255)
    light = np.log(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) + 0.06)
    sheet = Sheet(rgb)
    found = clean_masks(sitting, sheet)
    with Workers(settings.threads) as workers:
        parts: list[Callable[[], Any]] = [
            lambda: (_photo_lines(sitting), *flat_scene(sitting, found)),
            lambda: (
                Hair(sitting, found, light, sheet, settings.seed),
                Palette(sitting, rgb, found.hair, reference, settings),
            ),
        ]
        (lines, sheet.colours, seams), (hair, palette) = workers.map(operator.call, parts)
    masks = found.under(hair.mask)
    sheet.paint(masks.skin, palette.skin())
    tint_skin(sheet, sitting, masks)
    shade_skin(sheet, sitting, masks, light, palette.shade)
    _trace_photo(sheet, lines, seams, sitting, masks)
    for head, look, brow_colour in zip(sitting.heads, palette.looks, palette.brows, strict=True):
        manner, features = suited(look.eyes), Features(sheet, head, rgb, light, masks.skin)
        draw_ears(sheet, head, masks, palette.shade)
        draw_jaw(sheet, head, masks)
        features.draw_creases(palette.shade)
        draw_beard(sheet, head, rgb, masks, look.skin, settings.seed)
        features.draw_nose(palette.shade)
        features.draw_mouth(look.skin)
        features.draw_brows(brow_colour, eye_top(manner))
        draw_eyes(sheet, head, light, masks, manner, look.iris)
    hair.draw(sheet, *palette.hair())
    for head in sitting.heads:
        draw_glasses(sheet, head, rgb, light, masks.glasses, 1 - masks.hat)
    draft = cv2.merge(
        [to_bytes(smooth(layer, sigma), 255, 0) for layer, sigma in ((sheet.colours, 0.8), (sheet.lines, 0.5))]
    )
    matte = to_bytes(step(smooth(masks.person, 0.9), 0.3, 0.4), 255, 0)  # With its outline.
    return draft, dataclasses.replace(sitting.portrait, known_matte=matte)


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


def _photo_lines(sitting: Sitting) -> np.ndarray:
    """Without short scratches."""
    rgb, unit = sitting.portrait.rgb, sitting.unit
    lines = draw_lines(rgb, FACE_SIDE, sitting.portrait.models.load("lines"))
    lines = cv2.resize(lines, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1) * sitting.pictured
    _, parts, statistics, _ = cv2.connectedComponentsWithStats((lines > 0.22).view(np.uint8))
    long = statistics[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) > 0.18 * unit
    long[0] = False
    return lines * cv2.dilate(np.take(long, parts).view(np.uint8), disc(1))
