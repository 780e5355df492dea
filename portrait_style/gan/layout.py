"""What the default generator is told of a photo besides its pixels: its hair, its skin and a sketch of its face."""

import cv2
import numpy as np

from portrait_style.filters import smooth
from portrait_style.gan.architecture import SIZE
from portrait_style.gan.locks import in_locks, strands
from portrait_style.gan.sketch import face_sketch, mouth_sketch
from portrait_style.parsing.geometry import by_triples
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region

# Stored with aligned folders and with generators. In version 1 the sketch shows the mouth alone, and hair has no locks.
LAYOUT_VERSION = 2
OUTLINE_SOFTNESS = 1.6  # In pixels. The generator would draw every wobble of the parser's.


def head_layout(head: Portrait, version: int = LAYOUT_VERSION) -> np.ndarray:
    """uint8 (SIZE, SIZE, 3) of an aligned head: its coarse regions, the sketch's ink and the mouth's opening."""
    softness = OUTLINE_SOFTNESS * (version > 1)
    shares = by_triples(lambda part: smooth(cv2.resize(part, (SIZE, SIZE)), softness), head.shares)
    regions = COARSE[shares.argmax(2)]
    points = (head.faces[0].landmarks + 0.5) / len(head.rgb)
    ink, opening = mouth_sketch(points)
    if version > 1:
        ink = np.maximum(ink, face_sketch(points, regions == Region.SKIN))
    return np.dstack([regions, ink, opening])


def layout_masks(layout: np.ndarray, version: int = LAYOUT_VERSION) -> np.ndarray:
    """uint8 (SIZE, SIZE, 4): hair, skin, ink and the mouth's opening."""
    hair, skin = (layout[..., 0] == region for region in (Region.HAIR, Region.SKIN))
    ink = layout[..., 1]
    if version > 1:
        hair = in_locks(hair, skin)
        skin, ink = skin & ~hair, np.where(hair, strands(), ink)
    return np.dstack([hair * np.uint8(255), skin * np.uint8(255), ink, layout[..., 2]])
