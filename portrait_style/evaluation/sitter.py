"""Whether a painting keeps its sitter's skin tone, hair, beard and lips.

Everything is found from the photo's landmarks and pixels. The parser has no say, or its mistakes would go unmeasured.
"""

from typing import NamedTuple

import cv2
import numpy as np

from portrait_style.errors import InputError
from portrait_style.metrics.inputs import as_landmarks, check_rgb
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS, EYE_DISTANCE, avatar_frame, crop, hull_mask, transform

# Zones are laid out in an upright crop, in eye distances to the right of and below the point between the eyes.
_UNIT, _SIDE = 40, 224
_DOWN, _ACROSS = (np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2) / _UNIT
_CROWN = (np.abs(_ACROSS) < 0.6) & (_DOWN > -1.6) & (_DOWN < -1.2)
_BACKDROPS = [(side * _ACROSS > 1.9) & (side * _ACROSS < 2.4) & (_DOWN > -1.8) & (_DOWN < -0.6) for side in (-1, 1)]
_CHEEKS = ([41, 31, 2, 48], [46, 35, 14, 54])  # Each lies amid these landmarks.
_CHIN = [7, 8, 9, 56, 57, 58]
_JAWS = ([4, 5, 6, 48], [12, 11, 10, 54])
_LOWER_LIP = [55, 56, 57, 58, 59, 65, 66, 67]

# A beard is dark and full under the first share of the cheek's L*, and is kept under the second.
DARK_BEARD, KEPT_BEARD = 0.55, 0.65
_DARK_HAIR = 30  # L*
_OTHER_COLOUR = 15  # ΔE
_CLOSED_MOUTH = 0.05  # The gap between the lips, in eye distances.


class Zones(NamedTuple):
    """Masks of the upright crop. None where the photo shows no such thing."""

    cheek: np.ndarray
    hair: np.ndarray | None
    beard: np.ndarray | None
    lip: np.ndarray | None
    long_hair: np.ndarray | None


def sitter_readings(painting: np.ndarray, photo: np.ndarray, landmarks: np.ndarray) -> dict[str, float]:
    """One painting's part in "still the sitter". A reading is absent where the photo lacks what it is about.

    `photo_cheek`, `painted_cheek`, `photo_hair` and `painted_hair` are L*; `beard_kept` and `lips_kept` are 0 or 1;
    `leak` is a share.
    """
    check_rgb(painting, "painting")
    check_rgb(photo, "photo")
    if painting.shape != photo.shape:
        raise InputError(f"painting: expected its photo's shape, {photo.shape}, not {painting.shape}")
    points = as_landmarks(landmarks)
    frame = avatar_frame(ANCHOR_WEIGHTS @ points).scaled(EYE_DISTANCE * _SIDE / _UNIT)
    before, after = (_lab(crop(rgb, frame, _SIDE, cv2.BORDER_REPLICATE)) for rgb in (photo, painting))
    inside = crop(np.full_like(photo, 255), frame, _SIDE)[..., 0] == 255
    zones = find_zones(before, transform(points, frame.to_crop(_SIDE)), inside)
    cheek = _colour(after, zones.cheek)
    readings = {"photo_cheek": _colour(before, zones.cheek)[0], "painted_cheek": cheek[0]}
    if zones.hair is not None:
        hair = _colour(after, zones.hair)
        readings |= {"photo_hair": _colour(before, zones.hair)[0], "painted_hair": hair[0]}
        if zones.long_hair is not None:
            readings["leak"] = np.mean((_difference(after, cheek) < _difference(after, hair))[zones.long_hair])
    if zones.beard is not None:
        readings["beard_kept"] = _colour(after, zones.beard)[0] < KEPT_BEARD * cheek[0]
    if zones.lip is not None:
        readings["lips_kept"] = _colour(after, zones.lip)[0] < cheek[0]
    return {name: float(value) for name, value in readings.items()}


def find_zones(lab: np.ndarray, points: np.ndarray, inside: np.ndarray) -> Zones:
    """`inside` is where the crop lies within the photo."""
    cheeks = [_disc(points[around].mean(0), 0.12) for around in _CHEEKS]
    cheek = max(cheeks, key=lambda zone: _colour(lab, zone)[0])
    skin = _colour(lab, cheek)

    # A shadow darkens the chin or one side; a full beard darkens all three.
    chin = _disc(points[_CHIN].mean(0), 0.14)
    jaws = [_disc(points[around].mean(0), 0.1) for around in _JAWS]
    bearded = all(_colour(lab, zone)[0] < DARK_BEARD * skin[0] for zone in (chin, *jaws))

    lip = hull_mask(points[_LOWER_LIP], inside.shape)
    closed = np.linalg.norm(points[62] - points[66]) < _CLOSED_MOUTH * _UNIT
    dark_lip = closed and _colour(lab, lip)[0] < skin[0]

    forehead = _colour(lab, _disc(points[[21, 22]].mean(0) - (0, 0.2 * _UNIT), 0.12))
    not_hair = (skin, forehead, *(_colour(lab, zone) for zone in _BACKDROPS))
    may_be_hair = inside & np.all([_difference(lab, colour) > _OTHER_COLOUR for colour in not_hair], 0)
    hair = _CROWN & may_be_hair
    has_hair = hair.sum() > 0.4 * _CROWN.sum()
    long_hair = _long_dark_hair(lab, points, may_be_hair, hair) if has_hair else None
    return Zones(cheek, hair if has_hair else None, chin if bearded else None, lip if dark_lip else None, long_hair)


def _long_dark_hair(lab: np.ndarray, points: np.ndarray, allowed: np.ndarray, crown: np.ndarray) -> np.ndarray | None:
    """What hangs beside the jaw, joined to the crown and in its colour."""
    colour = _colour(lab, crown)
    if colour[0] > _DARK_HAIR:
        return None
    alike = allowed & (_difference(lab, colour) < 1.5 * _OTHER_COLOUR)
    parts = cv2.connectedComponents(alike.astype(np.uint8))[1]
    joined = alike & np.isin(parts, parts[crown & alike])
    from_face = cv2.distanceTransform((~hull_mask(points, crown.shape)).astype(np.uint8), cv2.DIST_L2, 3) / _UNIT
    beside = (from_face > 0.15) & (from_face < 0.6) & (_DOWN > 0.6) & (_DOWN < 1.4)
    hanging = joined & beside
    return hanging if hanging.sum() > 0.4 * beside.sum() else None


def _lab(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _disc(centre: np.ndarray, radius: float) -> np.ndarray:
    x, y = (centre - (_SIDE - 1) / 2) / _UNIT
    return np.asarray(np.hypot(_ACROSS - x, _DOWN - y) < radius)


def _colour(lab: np.ndarray, zone: np.ndarray) -> np.ndarray:
    return np.asarray(np.median(lab[zone], 0))


def _difference(lab: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(lab - colour, axis=2))
