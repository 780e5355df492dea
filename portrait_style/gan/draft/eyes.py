"""Eyes in the reference's manner, which are as open as the sitter's and look where they look."""

import cv2
import numpy as np

from portrait_style.filters import sample
from portrait_style.gan.draft.glasses import is_behind_glasses
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.masks import Masks
from portrait_style.gan.draft.sheet import Shape, Sheet, oval, stroke
from portrait_style.networks.eye_shape import PATCH_SIDE, Layers, Manner, Pose, eye_layers, painted_eye
from portrait_style.parsing.geometry import EYES

HALF_PATCH = PATCH_SIDE / 2
# An eye's height over its width in the photo, and how far open it is drawn.
GAPS, OPENNESS = (0.135, 0.165, 0.23, 0.32, 0.45), (0.0, 0.6, 0.8, 1.0, 1.1)
PROFILE_SQUEEZE = 0.74  # An eye's width from the side.
LASHES = np.array([0.13, 0.09, 0.1], np.float32)


def suited(eyes: np.ndarray, age: float) -> Manner:
    """A drawing's hair hides how far its eyes reach, and a sitter's does not. Large eyes would make anyone young."""
    manner = Manner(*eyes.tolist())
    width = float(np.interp(manner.width, (0.42, 0.75), (0.52, 0.65))) * (1 - 0.14 * age)
    height = float(np.interp(manner.upper + manner.lower, (0.26, 0.5, 1.0), (0.34, 0.56, 0.9)))
    height -= (height - 0.26) * 0.55 * age
    upper = height * max(manner.upper / (manner.upper + manner.lower), 0.5)
    # An iris that does not reach both lids stares.
    iris = float(np.clip(manner.iris * (1.05 - 0.3 * age), 0.46 * height, 0.66 * width))
    return manner._replace(
        width=width,
        upper=upper,
        lower=height - upper,
        iris=iris,
        iris_height=max(0.62 * height / iris, 1.0),
        iris_drop=0.41 * height - upper,
        wing=(0.8 - 0.4 * age) * manner.wing,
        glint=max(manner.glint, 0.09 / iris),
    )


def eye_top(manner: Manner) -> float:
    return -HALF_PATCH * (manner.upper + manner.lash)


def iris_colours(head: Head, rgb: np.ndarray) -> np.ndarray:
    """The sitter's own, as a top and a bottom."""
    places = np.array([oval(head.points[eye].mean(0), 0.06, 0.03) for eye in EYES])
    colour = np.percentile(sample(rgb, head.to_pixels(places)), 35, (0, 1))
    colour = (colour + 0.02) / (colour.max() + 0.02)
    return np.array([0.25 * colour, 0.6 * colour**1.5], np.float32)


def draw_eyes(sheet: Sheet, head: Head, light: np.ndarray, masks: Masks, manner: Manner, iris: np.ndarray) -> None:
    eyes = [head.points[part] for part in EYES]
    widths, gaps = head.eye_widths, head.eye_gaps
    openness = np.interp(gaps, GAPS, OPENNESS)
    if np.ptp(gaps) < 0.16 and not head.facing:  # Only a wink sets them apart.
        openness[:] = np.interp(gaps.mean(), GAPS, OPENNESS)
    visible = masks.skin
    if is_behind_glasses(head, masks.glasses):  # Frames and glints mislead the landmarks.
        openness = openness.clip(0.75)
    slant = np.mean([(eyes[0][3] - eyes[0][0])[1], (eyes[1][0] - eyes[1][3])[1]] / widths)
    smile = head.smile
    gaze = np.average([_gaze(head, eye, light) for eye in eyes], weights=widths**2)
    for eye, side, width, share in zip(eyes, (-1, 1), widths, openness, strict=True):
        if side == head.facing:
            continue
        middle = eye.mean(0) + (0.0, 0.02)
        squeeze = np.clip(width / widths.max() * 1.12, 0.5, 1) * min(abs(eyes[1][:, 0].mean()) * 2 + 0.16, 1)
        if head.facing:
            squeeze, gaze = PROFILE_SQUEEZE, 0.7 * head.facing
        if share < 0.3:
            along = np.linspace(-1, 1, 13)
            arch = (1 - along**2) * (-0.07 if smile > 0.7 else 0.055) - 0.015 * along
            lid = middle + np.column_stack([side * along * squeeze * manner.width * HALF_PATCH, arch])
            lashes = sheet.shape(head.to_pixels(stroke(lid, (0.008, 0.035, 0.05, 0.045, 0.015)))).on(visible)
            sheet.paint(lashes, LASHES, 0.7)
            sheet.ink(lashes)
            continue
        window = sheet.window(head.to_pixels(oval(middle, 1.1 * HALF_PATCH, HALF_PATCH)))
        x, y = head.grid(window)
        x, y = side * (x - middle[0]) / (HALF_PATCH * squeeze), (y - middle[1]) / HALF_PATCH
        drawn = manner._replace(
            # A smile narrows an eye from below. From above, it would look sleepy.
            upper=manner.upper * (share + smile * max(0.95 - share, 0)),
            lower=manner.lower * (0.35 + 0.65 * share) * (1 - smile * np.interp(share, (0.6, 1), (0.9, 0.35))),
            tilt=0.7 * manner.tilt + 0.4 * slant,
        )
        pose = Pose(side * gaze * (manner.width - manner.iris) - 0.04, 0.0, -0.4 * side, 0.05 * smile)
        # NumPy's own scalars would make every layer float64.
        drawn, pose = Manner(*map(float, drawn)), Pose(*map(float, pose))
        layers = eye_layers(drawn, pose, x.astype(np.float32), y.astype(np.float32), 1.2 / (HALF_PATCH * head.unit))
        layers = Layers(*(cv2.merge([layer * visible[window]] * 3) for layer in layers))
        # Lashes are both a line and, as they are thick, a colour.
        under = layers._replace(lashes=0.7 * layers.lashes**2)
        sheet.colours[window] = painted_eye(under, sheet.colours[window], iris[0], iris[1], LASHES)
        sheet.lines[window] *= 1 - layers.opening[..., 0]
        sheet.ink(Shape(window, np.maximum(layers.lashes, 0.45 * layers.dark * (1 - layers.glint))[..., 0]))


def _gaze(head: Head, eye: np.ndarray, light: np.ndarray) -> float:
    """From −1, to the picture's left, to 1: where the eye is darkest."""
    along = np.linspace(-1, 1, 15)
    places = eye[[1, 2, 4, 5]].mean(0) + np.outer(along, eye[3] - eye[0]) * 0.36
    lightness = sample(light, head.to_pixels(places[None] + np.array([[(0, 0)], [(0, 0.02)]]))).mean(0)
    weights = np.square((lightness.max() - lightness) / (np.ptp(lightness) + 0.1)) ** 2 + 1e-3
    offset = float(np.average(along, weights=weights))
    return float(np.sign(offset) * np.interp(abs(offset), (0.1, 0.6), (0, 1)))
