"""What a generator of release 0.1 or 0.2 is told of a photo besides its pixels: hair, skin and a sketch."""

import cv2
import numpy as np

from portrait_style.filters import disc, filled_from_nearest, smooth
from portrait_style.gan.translation.locks import in_locks, strands
from portrait_style.gan.translation.sketch import face_sketch, mouth_sketch
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import by_triples
from portrait_style.parsing.portrait import Portrait
from portrait_style.parsing.regions import COARSE, Region, likeliest

# Stored with generators. In version 1 the sketch shows the mouth alone, and hair has no locks.
LAYOUT_VERSION = 2
OUTLINE_SOFTNESS, LEAST_AREA, CROWN_ROWS = 1.6, 130, 26  # In pixels.
UNDECIDED = 255


def head_layout(head: Portrait, version: int = LAYOUT_VERSION) -> np.ndarray:
    """uint8 (SIZE, SIZE, 3) of an aligned head: its coarse regions, the sketch's ink and the mouth's opening."""
    probabilities = by_triples(lambda part: cv2.resize(part, (SIZE, SIZE)), head.probabilities)
    regions = _simple_regions(probabilities) if version > 1 else COARSE[likeliest(probabilities)]
    points = (head.faces[0].landmarks + 0.5) / len(head.rgb)
    ink, opening = mouth_sketch(points)
    if version > 1:
        ink = np.maximum(ink, face_sketch(points, regions == Region.SKIN))
    return np.dstack([regions, ink, opening])


def _simple_regions(probabilities: np.ndarray) -> np.ndarray:
    """With smooth outlines, and without specks or slivers: the generator would outline each of the parser's slips."""
    probabilities = by_triples(lambda part: smooth(part, OUTLINE_SOFTNESS), probabilities)
    regions = COARSE[likeliest(probabilities)]
    crown = regions[:CROWN_ROWS]  # A parting there would be drawn as a bald stripe.
    bridged = cv2.morphologyEx((crown == Region.HAIR).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 17), np.uint8))
    crown[(bridged > 0) & (crown == Region.SKIN)] = Region.HAIR
    for region, least_width in ((Region.SKIN, 7), (Region.HAIR, 3)):
        present = regions == region
        broad = cv2.morphologyEx(present.view(np.uint8), cv2.MORPH_OPEN, disc(least_width // 2))
        _, parts, statistics, _ = cv2.connectedComponentsWithStats(broad)
        kept = (statistics[:, cv2.CC_STAT_AREA] >= LEAST_AREA)[parts.astype(np.intp)] & (broad > 0)
        regions[present & (cv2.dilate(kept.view(np.uint8), disc(1)) == 0)] = UNDECIDED
    return filled_from_nearest(regions, regions != UNDECIDED, Region.BACKGROUND)


def layout_masks(layout: np.ndarray, version: int = LAYOUT_VERSION) -> np.ndarray:
    """uint8 (SIZE, SIZE, 4): hair, skin, ink and the mouth's opening."""
    hair, skin = (layout[..., 0] == region for region in (Region.HAIR, Region.SKIN))
    ink = layout[..., 1]
    if version > 1:
        hair = in_locks(hair, skin)
        skin, ink = skin & ~hair, np.where(hair, strands(), ink)
    return np.dstack([hair * np.uint8(255), skin * np.uint8(255), ink, layout[..., 2]])
