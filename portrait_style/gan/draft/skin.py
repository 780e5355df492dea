"""Skin in one tone, with cel shadows where the sitter's hair, jaw and light put them."""

import cv2
import numpy as np

from portrait_style.filters import blurred_within, sample, smooth
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.masks import Masks, outline, well_within
from portrait_style.gan.draft.sheet import Shape, Sheet, oval, spread, step, stroke
from portrait_style.gan.draft.sitting import Sitting
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import BROWS, EYES
from portrait_style.parsing.regions import Region

# Skin in a drawing: hue in degrees and chroma, in Lab. Holding to them takes out coloured light.
SKIN_HUES, SKIN_CHROMAS = (53, 62), (17, 30)
SHADOW = np.array([0.7, 1.15, 1.1], np.float32)  # Shadows are warm: what each channel loses, in depths of shade.
MODELLING = 0.55  # Its depth, beside that of a cel shadow.
CROPPED_COVER = 0.75
BLUSH = np.array([1.0, 0.88, 0.88])


def drawn_skin_colour(face: Face) -> np.ndarray:
    """In 0–1: the sitter's skin tone as an artist would mix it, which is lighter than life."""
    lightness, a, b = cv2.cvtColor(face.skin_colour[None, None] / 255, cv2.COLOR_RGB2Lab)[0, 0]
    hue = np.radians(np.clip(np.degrees(np.arctan2(b, a)), *SKIN_HUES))
    lightness = np.interp(lightness, (0, 35, 50, 61, 71, 78, 100), (28, 39, 54, 67, 78, 87, 94))
    chroma = min(np.clip(1.12 * np.hypot(a, b), *SKIN_CHROMAS), (106 - lightness) * 0.95)
    lab = np.array([[[lightness, chroma * np.cos(hue), chroma * np.sin(hue)]]], np.float32)
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)[0, 0]


def shade_skin(sheet: Sheet, sitting: Sitting, masks: Masks, shade: float) -> None:
    heads, unit, light = sitting.heads, sitting.unit, sitting.light
    bare = _bare_skin(sheet, sitting, masks)
    middles = sheet.union([head.to_pixels(_middle_of_face(head)) for head in heads], 0.13 * unit)
    relief = spread(
        blurred_within(light, bare, 0.1 * unit) - blurred_within(light, bare, 1.2 * unit), bare * masks.faces, 0.1
    )
    # A shadow in the middle of a face reads as dirt, so shadows creep in from its sides.
    turned_away = 1 - step(smooth(step(relief + 2.2 * middles, -0.3, 0.1), 0.06 * unit), 0.5, 0.14)
    under_jaws = sheet.union([head.to_pixels(_under_jaw(head)) for head in heads]) * (1 - masks.faces)
    under_hair = np.pad(masks.hair + masks.hat, ((round(0.11 * unit), 0), (0, 0)))[: len(light)]
    # An ear that is all in shadow loses its hollow, and reads as a lump.
    ears = sheet.union([head.to_pixels(zone) for head in heads for zone in _ear_zones(head)], 0.07 * unit)
    ears = (1.5 * ears - 0.5).clip(0) * (1 - masks.faces)
    shadow = np.max([0.75 * turned_away, under_jaws, under_hair], 0).clip(0, 1) * (1 - 0.8 * ears)
    modelling = blurred_within(light, bare, 0.16 * unit) - blurred_within(light, bare, 0.045 * unit)
    modelling *= smooth(bare, 0.05 * unit) * middles * (1 - shadow)
    shadow -= 0.2 * relief.clip(-1.5, 1) * (1 - ears)
    for head in heads:
        # The face's own modelling tells its age and build. What shows on one side alone is the light's.
        window = sheet.window(head.to_pixels(_middle_of_face(head)), 0.3 * head.unit)
        both = 0.6 * modelling[window] + 0.4 * sample(modelling[window], head.mirror(window))
        frontal = np.interp(abs(head.turn), (0.35, 0.7), (1, 0))  # A far cheek is too narrow to mirror.
        depth = MODELLING * (1 - 0.5 * head.smile)  # A smile's folds would ring the mouth like dirt.
        shadow[window] += depth * frontal * np.tanh(both / (3 * both.std() + 0.06)).clip(-0.4)
    shadow *= masks.skin
    sheet.colours[:] *= cv2.merge([1 - shadow * loss for loss in shade * SHADOW])


def tint_skin(sheet: Sheet, sitting: Sitting, masks: Masks, hair: np.ndarray) -> None:
    """With a blush, and with hair that is too short or too little for locks. `hair` is a picture of its colour."""
    for head in sitting.heads:
        for eye in (head.points[part] for part in EYES):
            cheek = oval(eye.mean(0) * (1.2, 1) + (0, 0.46), 0.6 * np.ptp(eye[:, 0]), 0.11)
            sheet.tint(sheet.shape(head.to_pixels(cheek), 0.09 * head.unit).on(masks.skin), BLUSH, 0.6)
    cropped = step(smooth(sitting.shares[Region.HAIR], 0.04 * sitting.unit), 0.3, 0.3)
    clear_of_locks = 1 - step(smooth(masks.hair + masks.hat, 0.3 * sitting.unit), 0.06, 0.08)  # Or it is a smudge.
    shadow = 0.55 * np.sqrt(hair * sheet.colours)  # Darker than the skin, however fair the hair.
    sheet.paint(cropped * clear_of_locks * masks.skin * (1 - masks.faces), shadow, CROPPED_COVER)


def _bare_skin(sheet: Sheet, sitting: Sitting, masks: Masks) -> np.ndarray:
    """Where the photo's lightness is the light's doing."""
    parts = [(head, head.points[part]) for head in sitting.heads for part in (*BROWS, *EYES, slice(48, 60))]
    ovals = [head.to_pixels(oval(part.mean(0), np.ptp(part[:, 0]) / 2 + 0.1, 0.24)) for head, part in parts]
    covered = masks.hair + masks.beard + masks.glasses + sheet.union(ovals, 1.5)
    return well_within(masks.skin) * (1 - covered).clip(0, 1) * sitting.pictured


def _middle_of_face(head: Head) -> np.ndarray:
    return np.vstack([head.jaw * (0.85, 1) + (0.1 * head.turn, 0), [(0.8, -1.4), (-0.8, -1.4)]])


def _under_jaw(head: Head) -> np.ndarray:
    return np.vstack([head.jaw[6:-6], head.jaw[-7:5:-1] * (0.95, 1) + (-0.1 * head.turn, 0.33)])


def _ear_zones(head: Head) -> list[np.ndarray]:
    """Left and right: beside the jaw, from its top down."""
    edges = (np.vstack([jaw[0] - (0, 0.32), jaw[:9]]) for jaw in (head.jaw, head.jaw[::-1]))
    return [np.vstack([edge, edge[[-1, 0]] + (0.55 * side, 0)]) for side, edge in zip((-1, 1), edges, strict=True)]


def draw_ears(sheet: Sheet, head: Head, masks: Masks, shade: float) -> None:
    """A rim and a hollow, in whatever skin stands out beside the face."""
    for side, polygon in zip((-1, 1), _ear_zones(head), strict=True):
        window, zone = sheet.shape(head.to_pixels(polygon))
        ear = zone * (masks.skin[window] - masks.hair[window]) > 0.5
        depth = smooth(cv2.distanceTransform(ear.view(np.uint8), cv2.DIST_L2, 3), 0.03 * head.unit) / head.unit
        if depth.max() > 0.05:
            hollow = step(depth, max(0.04, 0.5 * depth.max()), 0.015)
            x, y = head.grid(window)
            x, y = (along - np.average(along, weights=hollow) for along in (x, y))
            sheet.tint(Shape(window, hollow), 1 - shade * SHADOW)
            sheet.ink(Shape(window, outline(hollow) * step(2 * side * x - y, -0.02, 0.12)), 0.75)


def draw_jaw(sheet: Sheet, head: Head, masks: Masks) -> None:
    """It parts the face from the neck and the ears. Where it is the skin's edge, it has an outline already."""
    jaw = np.vstack([head.jaw[0] - (0, 0.12), head.jaw, head.jaw[-1] - (0, 0.12)])
    if abs(head.turn) > 0.75:  # The far cheek lies behind the nose.
        jaw = jaw[:26] if head.turn > 0 else jaw[-26:]
    line = sheet.shape(head.to_pixels(stroke(jaw, (0.008, *[0.019] * 8, 0.008))))
    clear = step(smooth(masks.skin, 0.035 * head.unit), 0.8, 0.15) * (1 - step(smooth(masks.beard, 3), 0.3, 0.3))
    sheet.ink(line.on(clear))
