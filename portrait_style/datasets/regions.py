"""Folders of pictures with region labels: `NAME.png` beside a picture `NAME.*` of another type.

Sets label different things, so a label value stands for the set of regions that it allows.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from portrait_style.datasets.bank import Mixture, PictureBank, load_all, to_device
from portrait_style.errors import InputError
from portrait_style.images import list_pictures
from portrait_style.parsing.regions import NETWORK_REGIONS, Region

STORED_SIDE = 320
BACKGROUND, SKIN, HAIR, CLOTH, HAT, GLASSES = (1 << region for region in NETWORK_REGIONS)
ANYTHING = (1 << len(NETWORK_REGIONS)) - 1

# For each label value of a scheme, the regions that it allows, as bits.
SCHEMES = {
    "regions": [1 << (region if region in NETWORK_REGIONS else Region.SKIN) for region in Region],
    "person": [BACKGROUND, ANYTHING & ~BACKGROUND],
    # 15 is an earring and 16 a necklace.
    "celebamask": [BACKGROUND, SKIN, SKIN, GLASSES, *[SKIN] * 9, HAIR, HAT, ANYTHING, SKIN | CLOTH, SKIN, CLOTH],
}


def labelled_pictures(folder: Path) -> list[Path]:
    pictures = [file for file in list_pictures(folder) if file.suffix.lower() != ".png"]
    if not pictures:
        raise InputError(f"{folder}: holds no pictures besides PNG files, which are read as labels")
    return pictures


def read_allowed_regions(picture: Path, scheme: str) -> np.ndarray:
    """The bits of the regions that each pixel of `picture` may be."""
    path = picture.with_suffix(".png")
    try:
        with Image.open(path) as image:
            values = np.array(image).astype(np.intp)
    except OSError as error:
        raise InputError(f"{path}: the labels of {picture.name} cannot be read ({error})") from None
    if values.ndim != 2 or values.max() >= len(SCHEMES[scheme]):
        raise InputError(f"{path}: not {scheme} labels, which are one channel of 0 to {len(SCHEMES[scheme]) - 1}")
    return np.array(SCHEMES[scheme], np.uint8)[values]


class RegionBank:
    def __init__(self, sets: Sequence[tuple[str, Path]], device: torch.device) -> None:
        listed = [[(file, scheme) for file in labelled_pictures(folder)] for scheme, folder in sets]
        items = [item for pictures in listed for item in pictures]
        self.pictures = PictureBank([file for file, _ in items], STORED_SIDE, device)
        self.allowed = to_device(load_all(_stored_labels, items), device)
        self.mixture = Mixture([len(pictures) for pictures in listed], device)


def _stored_labels(item: tuple[Path, str]) -> np.ndarray:
    allowed = read_allowed_regions(*item)
    return cv2.resize(allowed, (STORED_SIDE, STORED_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)[..., None]
