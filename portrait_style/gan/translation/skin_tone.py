"""Gives a translated face its sitter's skin tone, which the anime set would take from it."""

import cv2
import numpy as np

from portrait_style.filters import disc, smooth
from portrait_style.gan.alignment import CHEEK_ZONE
from portrait_style.gan.draft.skin import drawn_skin_colour
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import hull_mask
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import Region

# Cel shadows darken skin along this direction in log RGB, by up to this much.
SHADOW = np.array([0.42, 0.62, 0.66], np.float32)
DEEPEST_SHADOW = 1.0
EYE_OPENINGS = ((slice(55, 75), slice(37, 58)), (slice(55, 75), slice(70, 91)))  # Rows and columns.


def keep_skin_tone(avatar: np.ndarray, head: Portrait, skin: np.ndarray | None) -> np.ndarray:
    """Multiply the avatar's skin to the sitter's tone, which keeps its lines and shadows.

    `skin` is its uint8 mask, where the generator is known to follow one.
    """
    logs = np.log(avatar + np.float32(8))
    drawn = np.median(logs[CHEEK_ZONE], (0, 1))
    shift = (np.log(255 * drawn_skin_colour(head.faces[0]) + 8) - drawn).astype(np.float32)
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
