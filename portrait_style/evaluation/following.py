"""Whether avatars follow their inputs. These catch a generator that ignores one, and say nothing of quality.

All pictures are square heads framed as avatars are; avatar i was made from photo i and reference i.
"""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from portrait_style.errors import InputError
from portrait_style.metrics.inputs import Pictures, check_pictures

_SIDE = 128
# Rows and columns of a 128 px avatar, whose eyes are near (47, 64) and (81, 64).
_HAIR = np.s_[6:26, 36:92]
_CHEEKS = np.s_[78:88, np.r_[42:54, 74:86]]


def reference_following(avatars: Pictures, references: Pictures) -> float:
    """How often an avatar's hair colour is nearer its own reference's than another's. Chance is 0.5."""
    return float(reference_shares(avatars, references).mean())


def reference_shares(avatars: Pictures, references: Pictures) -> np.ndarray:
    """Reference following for each avatar."""
    return _nearer_own(*_describe(_hair_colour, avatars, references, "references"), "references")


def content_following(avatars: Pictures, photos: Pictures) -> float:
    """How often an avatar's 8×8 pattern of light is nearer its own photo's than another's. Chance is 0.5."""
    return float(content_shares(avatars, photos).mean())


def content_shares(avatars: Pictures, photos: Pictures) -> np.ndarray:
    """Content following for each avatar."""
    return _nearer_own(*_describe(_light_pattern, avatars, photos, "photos"), "photos")


def cheek_lightness(avatar: np.ndarray) -> float:
    """CIE L*."""
    return float(_cheek_lightness(_standard(avatar)))


def skin_following(avatars: Pictures, photos: Pictures) -> float:
    """The correlation of cheek lightness between photos and avatars; 0 if all avatars have the same."""
    made, given = _describe(_cheek_lightness, avatars, photos, "photos")
    if not np.ptp(given):
        raise InputError("photos: all have the same cheek lightness, so there is nothing to follow")
    return float(np.corrcoef(made, given)[0, 1]) if np.ptp(made) else 0.0


def _describe(
    feature: Callable[[np.ndarray], np.ndarray], avatars: Pictures, inputs: Pictures, name: str
) -> tuple[np.ndarray, np.ndarray]:
    check_pictures(avatars, "avatars", at_least=2)
    check_pictures(inputs, name)
    if len(avatars) != len(inputs):
        raise InputError(f"{len(avatars)} avatars for {len(inputs)} {name}: give one for each avatar")
    made, given = (np.array([feature(_standard(picture)) for picture in group]) for group in (avatars, inputs))
    return made, given


def _nearer_own(made: np.ndarray, given: np.ndarray, name: str) -> np.ndarray:
    """For each avatar, over every other input. A tie counts half; a repeat of its own input is no other."""
    others = cdist(given, given) > 0
    if not others.any():
        raise InputError(f"{name}: all are alike, so there is nothing to follow")
    distances = cdist(made, given)
    margins = distances - distances.diagonal()[:, None]
    return (np.sign(margins).mean(1, where=others) + 1) / 2


def _standard(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _median_lab(zone: np.ndarray) -> np.ndarray:
    return np.median(cv2.cvtColor(zone, cv2.COLOR_RGB2Lab), axis=(0, 1))


def _hair_colour(picture: np.ndarray) -> np.ndarray:
    return _median_lab(picture[_HAIR]) * [0.5, 1, 1]


def _cheek_lightness(picture: np.ndarray) -> np.ndarray:
    return _median_lab(picture[_CHEEKS])[0]


def _light_pattern(picture: np.ndarray) -> np.ndarray:
    light = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (8, 8), interpolation=cv2.INTER_AREA).ravel()
    return (light - light.mean()) / (light.std() + 1e-4)
