"""The regions of a portrait, their colours in a label file, and their coarse groups."""

from enum import IntEnum

import numpy as np


class Region(IntEnum):
    """The values of `Portrait.labels`. Label files store them, so they never change."""

    BACKGROUND = 0
    SKIN = 1
    HAIR = 2
    CLOTH = 3
    HAT = 4
    GLASSES = 5
    BROW = 6
    EYE = 7
    IRIS = 8
    NOSE = 9
    UPPER_LIP = 10
    LOWER_LIP = 11
    MOUTH = 12
    BEARD = 13


# The parser network tells these apart; the rest come from the landmarks.
NETWORK_REGIONS = (*tuple(Region)[: Region.GLASSES + 1], Region.BEARD)
# Indexed by Region: its channel in the parser's probabilities. The facial parts are skin there.
CHANNELS = np.array([NETWORK_REGIONS.index(one if one in NETWORK_REGIONS else Region.SKIN) for one in Region], np.uint8)

_COLOURS = {
    Region.BACKGROUND: (0, 0, 0),
    Region.SKIN: (255, 200, 160),
    Region.HAIR: (140, 70, 0),
    Region.CLOTH: (0, 110, 200),
    Region.HAT: (130, 0, 200),
    Region.GLASSES: (0, 230, 230),
    Region.BROW: (0, 130, 40),
    Region.EYE: (255, 255, 255),
    Region.IRIS: (60, 255, 60),
    Region.NOSE: (255, 230, 0),
    Region.UPPER_LIP: (240, 0, 0),
    Region.LOWER_LIP: (255, 60, 220),
    Region.MOUTH: (130, 130, 130),
    Region.BEARD: (255, 120, 0),
}
PALETTE = np.array([_COLOURS[region] for region in Region], np.uint8)

# Indexed by Region: 0 background, 1 skin, 2 hair, 3 cloth.
COARSE = np.full(len(Region), Region.SKIN, np.uint8)
COARSE[[Region.BACKGROUND, Region.HAIR, Region.CLOTH, Region.HAT]] = [0, 2, 3, 3]


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    """uint8 regions, from a channel for each of NETWORK_REGIONS."""
    return np.array(NETWORK_REGIONS, np.uint8)[probabilities.argmax(2)]
