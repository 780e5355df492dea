"""Folders of pictures with region labels: `NAME.png` beside a picture `NAME.*` of another type.

Sets label different things, so a label value stands for the set of regions that it allows.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import Mixture, PictureBank, load_all, to_device, view_points
from portrait_style.datasets.filters import blur
from portrait_style.datasets.sampler import Sampler, constant
from portrait_style.errors import InputError
from portrait_style.images import list_pictures, read_labels
from portrait_style.images.decoding import decode_file
from portrait_style.images.metadata import upright
from portrait_style.parsing.regions import CHANNELS, NETWORK_REGIONS, PALETTE

STORED_SIDE = 320
SCENE_SHARE = 0.2  # Of the pictures: those with the most background lend it to others.
BACKGROUND, SKIN, HAIR, CLOTH, HAT, GLASSES, BEARD = (1 << channel for channel in range(len(NETWORK_REGIONS)))
ANYTHING = (1 << len(NETWORK_REGIONS)) - 1

# For each label value of a scheme, the regions that it allows, as bits.
SCHEMES = {
    "regions": [1 << channel for channel in CHANNELS.tolist()],
    "allowed": list(range(ANYTHING + 1)),
    "person": [BACKGROUND, ANYTHING & ~BACKGROUND],
    # Beards count as face (1) or neck (17). 15 is an earring and 16 a necklace.
    "celebamask": [
        *(BACKGROUND, SKIN | BEARD, SKIN, GLASSES),
        *[SKIN] * 9,
        *(HAIR, HAT, ANYTHING, SKIN | CLOTH, SKIN | BEARD, CLOTH),
    ],
    # 14 is a beard, 17 headwear and 18 a face covering.
    "synthetics": [BACKGROUND, *[SKIN] * 12, HAIR, BEARD, CLOTH, GLASSES, HAT, CLOTH, *[ANYTHING] * 237],
}


def labelled_pictures(folder: Path) -> list[Path]:
    pictures = [file for file in list_pictures(folder) if file.suffix.lower() != ".png"]
    if not pictures:
        raise InputError(f"{folder}: holds no pictures besides PNG files, which are read as labels")
    return pictures


def read_allowed_regions(picture: Path, scheme: str) -> np.ndarray:
    """The bits of the regions that each pixel of `picture` may be."""
    path = picture.with_suffix(".png")
    if not path.exists():
        raise InputError(f"{picture}: has no labels beside it as {path.name}")
    values = read_labels(path, PALETTE) if scheme == "regions" else np.array(upright(decode_file(path)), np.intp)
    if values.ndim != 2 or values.max() >= len(SCHEMES[scheme]):
        raise InputError(f"{path}: not {scheme} labels, which are one channel of 0 to {len(SCHEMES[scheme]) - 1}")
    return np.array(SCHEMES[scheme], np.uint8)[values]


class RegionBank:
    def __init__(self, sets: Sequence[tuple[str, Path]], device: torch.device) -> None:
        listed = [[(file, scheme) for file in labelled_pictures(folder)] for scheme, folder in sets]
        items = [item for pictures in listed for item in pictures]
        self.pictures = PictureBank([file for file, _ in items], STORED_SIDE, device)
        sized = list(zip(items, self.pictures.sizes.tolist(), strict=True))
        self.allowed = to_device(load_all(lambda one: _stored_labels(*one[0], *one[1]), sized), device)
        self.mixture = Mixture([len(pictures) for pictures in listed], device)
        openness = (self.allowed[:, 0, ::8, ::8] == BACKGROUND).sum((1, 2))
        self._scenes = openness.argsort(descending=True)[: int(SCENE_SHARE * len(items)) + 1]

    def bits(self, index: Tensor, grid: Tensor, padding: str) -> Tensor:
        """uint8 (N, 1, H, W): the regions that are allowed at each place of `grid`."""
        return F.grid_sample(self.allowed[index].float(), grid, "nearest", padding, align_corners=False).byte()

    def backgrounds(self, count: int, size: int) -> Tensor:
        """Pictures of nobody: the upper corner of one, mirrored about itself, with its sitter's place filled in."""
        device = self.allowed.device
        index = self._scenes[Sampler(count, device).index(len(self._scenes))]
        each, axes = Sampler(count, device, (1, 1, 1)), Sampler(count, device, (1, 1, 2))
        unfolded = view_points(size, device) * each.log_uniform(0.4, 1.2) + axes.uniform(-0.5, 0.5)
        extent = constant((0.55, 1.0), device)
        sides = torch.where(axes.uniform() < constant((0.5, 0.0), device), -1, 1)
        grid = (extent - (unfolded.remainder(2 * extent) - extent).abs() - 1) * sides
        pictures, empty = self.pictures.sample(index, grid, "border"), self.bits(index, grid, "border") == BACKGROUND
        empty = (blur(empty.float(), 2) * 2 - 1).relu()
        mean = (pictures * empty).sum((2, 3), keepdim=True) / (empty.sum((2, 3), keepdim=True) + 1)
        return mean.lerp(pictures, empty)


def _stored_labels(picture: Path, scheme: str, width: float, height: float) -> np.ndarray:
    allowed = read_allowed_regions(picture, scheme)
    if allowed.shape != (height, width):
        raise InputError(
            f"{picture}: is {width:.0f}×{height:.0f}, but its labels are {allowed.shape[1]}×{len(allowed)}"
        )
    return cv2.resize(allowed, (STORED_SIDE, STORED_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)[..., None]
