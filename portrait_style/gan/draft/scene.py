"""Clothes, hats and the background: the photo's own colours, in flat tones and a little brighter."""

import cv2
import numpy as np

from portrait_style.filters import blend, blurred_within, filled_from_nearest, flattened, smooth
from portrait_style.gan.draft.clothes import in_pieces
from portrait_style.gan.draft.masks import Masks
from portrait_style.gan.draft.sheet import step, window_around
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.geometry import shrink

LIFT, VIVIDNESS = 0.8, 1.2
TONE_STEP, FLATNESS = 0.26, 0.35  # In log lightness, and how far each part of the background moves to its tone.


def flat_scene(photo: np.ndarray, sitting: Sitting, masks: Masks) -> tuple[np.ndarray, np.ndarray]:
    """Its colours, and the clothes' seams. `photo` is the sitting's RGB as uint8.

    Each part reaches under its neighbours, so that no trace of the photo's hair or skin shows beside the drawn.
    """
    size = masks.person.shape[::-1]
    half = size[0] // 2, size[1] // 2
    flat = cv2.medianBlur(flattened(shrink(photo, *half)), 3)
    pictured, worn = shrink(sitting.pictured, *half), masks.worn
    is_behind, is_worn = (
        smooth(shrink(mask, *half), sigma) * pictured > 0.9
        for mask, sigma in ((masks.pictured_behind, 1.5), (masks.pictured_worn, 0.9))
    )
    if not sitting.alone:
        behind = _in_tones(cv2.medianBlur(_spread_from(flat, is_behind), 5), is_behind, size)
    else:
        behind = cv2.resize(_wash(_brightened(flat), is_behind, sitting.unit), size)
    # Clothes show between the tips of locks that hang over them.
    under_tips = masks.hair * step(smooth(worn - 0.5 * (1 - masks.person), 0.14 * sitting.unit), 0.02, 0.02)
    cover = (1.5 * worn + step(smooth(worn, 2), 0.15, 0.2) * masks.person + under_tips).clip(max=1)
    small = window_around(shrink(cover, *half), 4)
    window = tuple(slice(2 * part.start, 2 * part.stop) for part in small)
    cloth, seams = _brightened(_spread_from(flat[small], is_worn[small])), np.zeros_like(cover)
    clothes, seams[window] = in_pieces(cloth, is_worn[small], cover[window].shape[::-1], 2 + 3 * len(sitting.heads))
    behind[window] = blend(behind[window], clothes, cover[window])
    return behind, seams


def _spread_from(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Nearest colours go on, simplified, so that no thread or speck is drawn out into a streak."""
    simple = cv2.cvtColor(cv2.medianBlur(_filled(rgb, known), 5), cv2.COLOR_RGBA2RGB)
    inner = cv2.erode(known.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    far = cv2.cvtColor(_filled(simple, inner | (known & ~inner.any())), cv2.COLOR_RGBA2RGB)
    return cv2.copyTo(rgb, known.view(np.uint8), cv2.medianBlur(far, 5))


def _filled(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    pixels = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]
    return filled_from_nearest(pixels, known, 0x808080)[..., None].view(np.uint8)


def _wash(rgb: np.ndarray, known: np.ndarray, unit: float) -> np.ndarray:
    """An avatar stands against a light, clear wash, however dark the room was."""
    if not known.any():
        return np.full_like(rgb, 0.92)
    mean = np.array(cv2.mean(rgb, known.view(np.uint8))[:3], np.float32)
    soft = smooth(blurred_within(rgb, known.astype(np.float32), 0.16 * unit), 0.12 * unit)
    hues = (0.45 * soft + 0.55 * mean + 0.03) / (mean.max() + 0.03)
    return (hues**0.7 * np.float32(np.interp(mean.max(), (0, 1), (0.76, 0.97)))).clip(max=0.98)


def _in_tones(rgb: np.ndarray, known: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Its commonest lightness lies in the middle of a tone, so that plain cloth stays plain."""
    colours = _brightened(rgb)
    light = np.log(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY) + 0.12)
    usual = np.median(light[known]) if known.any() else np.float32(0)
    colours, light = (cv2.resize(part, size, interpolation=cv2.INTER_CUBIC) for part in (colours, light))
    tones = (smooth(light, 1.3) - usual) / np.float32(TONE_STEP)
    below = np.floor(tones)
    wanted = usual + np.float32(TONE_STEP) * (below + step(tones - below, 0.5, 0.08))
    return ((colours + 0.12) * cv2.merge([np.exp(FLATNESS * (wanted - light))] * 3) - 0.12).clip(0, 1)


def _brightened(rgb: np.ndarray) -> np.ndarray:
    lifted = cv2.LUT(rgb, (0.07 + 0.93 * np.linspace(0, 1, 256) ** LIFT).astype(np.float32))
    return cv2.transform(lifted, VIVIDNESS * np.eye(3) + (1 - VIVIDNESS) / 3).clip(0, 1)
