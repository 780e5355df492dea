"""How far an output has moved from its photo towards the exemplar's style, by Gram matrices."""

import cv2
import numpy as np

from portrait_style.errors import InputError
from portrait_style.metrics.inputs import as_landmarks, check_rgb

CROP_SIZE = 224
_LAYERS = ("relu1_1", "relu2_1", "relu3_1", "relu4_1")
# The centres of both eyes and the mouth as x + iy, in sides of the crop: the face from forehead to chin.
_TEMPLATE = np.array([0.33 + 0.34j, 0.67 + 0.34j, 0.5 + 0.70j])
_TEMPLATE_PARTS = (slice(36, 42), slice(42, 48), slice(48, 68))

Grams = list[np.ndarray]


def face_crop(picture: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The upright 224 px face. Crop an output at its photo's landmarks."""
    check_rgb(picture, "picture")
    points = as_landmarks(landmarks) @ [1, 1j]
    anchors = np.array([points[part].mean() for part in _TEMPLATE_PARTS])
    # As complex numbers, a similarity from crop to picture is a line: turn · z + shift.
    turn, shift = np.polyfit(_TEMPLATE, anchors, 1)
    # Warping does not filter, so a large face is cut out at its own size and then averaged down.
    side = int(np.clip(round(abs(turn)), CROP_SIZE, 16 * CROP_SIZE))
    step = turn / side
    origin = shift + step * (0.5 + 0.5j)
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(picture, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)
    return cv2.resize(crop, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)


class GramMatrices:
    """A picture and its 68 landmarks to the Gram matrices of its face crop, VGG-16 relu1_1 to relu4_1."""

    def __init__(self, device: str = "cpu") -> None:
        from portrait_style.networks import pretrained

        self.label = pretrained.VGG16
        self._network = pretrained.Vgg16(_LAYERS, device)

    def __call__(self, picture: np.ndarray, landmarks: np.ndarray) -> Grams:
        layers = (layer.flatten(1) for layer in self._network(face_crop(picture, landmarks)))
        return [(layer @ layer.T / layer.shape[1]).cpu().numpy() for layer in layers]


def style_gain(output: Grams, photo: Grams, exemplar: Grams) -> float:
    """0 for the photo itself, 1 for the exemplar. It trades against likeness, so report the two together."""
    remaining, whole = _distances(output, exemplar), _distances(photo, exemplar)
    if not whole.all():
        raise InputError("style gain is undefined when the photo and the exemplar are the same picture")
    return float(1 - np.mean(remaining / whole))


def _distances(a: Grams, b: Grams) -> np.ndarray:
    return np.array([np.linalg.norm(one - other) for one, other in zip(a, b, strict=True)])
