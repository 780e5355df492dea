"""Hair as anime has it: in locks that fan out from the crown and end in points."""

import functools

import cv2
import numpy as np

from portrait_style.filters import disc
from portrait_style.networks.architecture import SIZE

CROWN = (0.47, -0.16)  # In shares of the side.
LOCKS_PER_RADIAN = 5.0
LOCK_LENGTH = 20  # In pixels.
# Half the width and height, in shares of the side, of the oval around the eyes that locks stay out of.
CLEARING = (0.25, 0.17)
# Rows and columns.
FOREHEAD, SHOULDERS = (slice(10, 52), slice(40, 88)), slice(88, 116)


def in_locks(hair: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The bool mask `hair`, a little fuller and with pointed ends. A close crop stays as it is."""
    grown, longest = hair.copy(), _longest_locks(hair, skin)
    for share in (0.2, 0.4, 0.6, 0.8, 1):
        # The deeper the hair, the longer its locks.
        deep = cv2.morphologyEx(hair.view(np.uint8), cv2.MORPH_OPEN, disc(2.5 + 4 * share))
        grown |= (cv2.remap(deep, *_roots(share), cv2.INTER_NEAREST) > 0) & (longest >= share)
        grown |= (cv2.dilate(deep, disc(2)) > 0) & ~skin
    return grown


def _longest_locks(hair: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """For each column, a share of the full length. Long hair keeps its parting, where the forehead reaches highest."""
    forehead = skin[FOREHEAD].sum(0)
    if hair[SHOULDERS].mean() < 0.1 or forehead.max() < 10:
        return np.ones(SIZE)
    parting = FOREHEAD[1].start + np.flatnonzero(forehead >= forehead.max() - 1).mean()
    return (np.abs(np.arange(SIZE) - parting) - 5) / 17


@functools.cache
def strands() -> np.ndarray:
    """uint8 ink for a picture full of hair: a line between each two locks, and a shorter one within each."""
    from_crown, phase = _fan()
    reach, pixel = np.abs(from_crown), np.hypot(*np.gradient(phase))
    ink = np.zeros((SIZE, SIZE))
    for offset, boldness in ((0.5, 0.85), (0.08, 0.2)):
        lock = np.round(phase - offset)
        width = boldness + 0.55 * np.sin(reach / 8 + 2.1 * lock + 9 * offset)
        ink = np.maximum(ink, (width.clip(max=0.9) - np.abs(phase - offset - lock) / pixel).clip(0))
    return (255 * ink * ((reach - 28) / 14).clip(0, 1)).astype(np.uint8)


@functools.cache
def _fan() -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place from the crown as x + iy, and its lock: tips lie at whole numbers."""
    x, y = np.meshgrid(*[np.arange(SIZE)] * 2)
    from_crown = x - SIZE * CROWN[0] + 1j * (y - SIZE * CROWN[1])
    # Further from the crown, hair falls more nearly straight down.
    even = (np.angle(from_crown) - np.pi / 2) * LOCKS_PER_RADIAN * (0.45 + 1.2 * (np.abs(from_crown) / SIZE) ** 1.3)
    return from_crown, even + 0.2 * np.sin(1.7 * even + 1)


@functools.cache
def _roots(share: float) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the x and y that lie `share` of its lock's length nearer the crown."""
    from_crown, phase = _fan()
    place = from_crown + SIZE * complex(*CROWN)
    length = LOCK_LENGTH * (0.1 + 0.9 * np.abs(2 * (phase % 1) - 1)) * (0.75 + 0.3 * np.sin(2.4 * np.round(phase)))
    from_eyes = np.hypot((place.real / SIZE - 0.5) / CLEARING[0], (place.imag / SIZE - 0.54) / CLEARING[1])
    down, across = np.gradient(phase)
    along = (down - 1j * across) / np.hypot(down, across)
    root = place - share * length * ((from_eyes - 0.9) * 3).clip(0, 1) * along
    return root.real.astype(np.float32), root.imag.astype(np.float32)
