"""Gives an avatar back what the anime set would take from its sitter: skin tone and glasses."""

import cv2
import numpy as np

from portrait_style.filters import blend, disc, smooth
from portrait_style.gan.alignment import CHEEK_ZONE
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.faces import Face
from portrait_style.parsing.geometry import EYE_DISTANCE, hull_mask
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.refine import SUBPIXEL_BITS, fixed_point
from portrait_style.parsing.regions import Region
from portrait_style.parsing.skin import cheek_colour

# Cel shadows darken skin along this direction in log RGB, by up to this much.
SHADOW = np.array([0.42, 0.62, 0.66], np.float32)
DEEPEST_SHADOW = 1.0
# Skin in a drawing: hue in degrees and chroma, in Lab. Holding to them takes out coloured light.
SKIN_HUES, SKIN_CHROMAS = (48, 61), (17, 29)
EYE_OPENINGS = ((slice(55, 75), slice(37, 58)), (slice(55, 75), slice(70, 91)))  # Rows and columns.
LEAST_GLASSES = 0.008  # Of the avatar's area.


def drawn_skin_colour(face: Face) -> np.ndarray:
    """The sitter's skin tone as an artist would mix it, which is lighter than life."""
    lightness, a, b = cv2.cvtColor(face.skin_colour[None, None] / 255, cv2.COLOR_RGB2Lab)[0, 0]
    hue = np.radians(np.clip(np.degrees(np.arctan2(b, a)), *SKIN_HUES))
    lightness = np.interp(lightness, (0, 35, 48, 58, 70, 100), (26, 35, 47, 63, 84, 94))
    chroma = min(np.clip(np.hypot(a, b), *SKIN_CHROMAS), (104 - lightness) * 0.95)
    lab = np.array([[[lightness, chroma * np.cos(hue), chroma * np.sin(hue)]]], np.float32)
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)[0, 0] * 255


def keep_skin_tone(avatar: np.ndarray, head: Portrait, skin: np.ndarray | None) -> np.ndarray:
    """Multiply the avatar's skin to the sitter's tone, which keeps its lines and shadows.

    `skin` is its uint8 mask, where the generator is known to follow one.
    """
    logs = np.log(avatar + np.float32(8))
    drawn = np.median(logs[CHEEK_ZONE], (0, 1))
    shift = (np.log(drawn_skin_colour(head.faces[0]) + 8) - drawn).astype(np.float32)
    mask = _drawn_skin(logs, drawn, head) if skin is None else smooth(skin / np.float32(255), 0.7) * 1.3
    mask = mask.clip(max=1) * (1 - _open_eyes(logs, drawn))
    return (np.exp(logs + mask[..., None] * shift) - 7.5).clip(0, 255).astype(np.uint8)


def _open_eyes(logs: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """In 0–1: what lashes and irises enclose. By colour, the white of an eye is much like pale skin."""
    eyes = np.zeros((SIZE, SIZE), np.float32)
    for rows, columns in EYE_OPENINGS:
        darker = (skin - logs[rows, columns]).max(2)
        ys, xs = np.nonzero(darker > max(0.35 * darker.max(), 0.2))
        if len(ys):
            eyes[rows, columns] = hull_mask(np.column_stack([xs, ys]).astype(np.float32), darker.shape)
    return smooth(cv2.erode(eyes, disc(1)), 0.5)


def _drawn_skin(logs: np.ndarray, skin: np.ndarray, head: Portrait) -> np.ndarray:
    """In 0–1: where the avatar has its cheeks' colour, lit or shaded, on or near the photo's skin."""
    probabilities = cv2.resize(head.probability(Region.SKIN, Region.BEARD, Region.GLASSES), (SIZE, SIZE))
    depth = ((skin - logs) @ SHADOW).clip(-0.12, DEEPEST_SHADOW)
    unlike = np.linalg.norm(logs - skin + depth[..., None] * SHADOW, axis=2)
    # The further from the photo's skin, the more exactly the colour must match, since fair hair is much like skin.
    near = smooth(probabilities, 3.0)
    allowed = (0.05 + 0.1 * near) * (1 + 1.2 * depth.clip(0)) * (smooth(probabilities, 6.0) * 12).clip(max=1)
    mask = ((allowed - unlike) / 0.04).clip(0, 1) * ((0.25 + 1.3 * near - depth) / 0.15).clip(0, 1)
    # Lines and blended edges inside the skin go with it, or they would show as pale rims.
    closed = cv2.morphologyEx(mask.astype(np.float32), cv2.MORPH_CLOSE, disc(1))
    return smooth(cv2.dilate(closed, disc(1)) * 0.5 + closed * 0.5, 0.5)


def add_glasses(avatar: np.ndarray, head: Portrait) -> np.ndarray:
    """Draw a clean pair around the avatar's eyes, as tall as the sitter's and in their frame's colour."""
    side = len(head.rgb)
    worn = cv2.resize(head.probabilities[..., Region.GLASSES], (side, side)) > 0.5
    if worn.mean() < LEAST_GLASSES:
        return avatar
    grey = cv2.cvtColor(head.rgb, cv2.COLOR_RGB2GRAY)
    frame_colour = np.median(head.rgb[worn & (grey <= np.percentile(grey[worn], 12))], 0) * 0.7
    half_size = 0.43 * EYE_DISTANCE, np.clip(0.55 * worn.sum(0).max() / side, 0.062, 0.082)
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    lens = np.sign(circle) * np.abs(circle) ** 0.62 * half_size  # Between an ellipse and a rectangle.
    left, right = (np.add(lens, (0.5 + way * EYE_DISTANCE / 2, 0.507)) for way in (-1, 1))
    polygons = [fixed_point(line * len(avatar) - 0.5) for line in (left, right, np.array([left[-2], right[34]]))]
    cover = np.zeros(avatar.shape[:2], np.uint8)
    if np.median(grey[worn]) < 0.4 * cheek_colour(head.rgb, head.faces[0].landmarks).mean():
        cv2.fillPoly(cover, polygons[:2], 215, cv2.LINE_AA, SUBPIXEL_BITS)
    cv2.polylines(cover, polygons, True, 255, max(round(len(avatar) / 115), 1), cv2.LINE_AA, SUBPIXEL_BITS)
    return blend(avatar, np.full_like(avatar, frame_colour.astype(np.uint8)), cover / np.float32(255))
