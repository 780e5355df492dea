"""Small heads on frozen DINOv2 features. They tell what a thing is, where the parser only knows its borders."""

import csv
import functools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from sightings import as_covered, beard_zones, sightings
from torch import Tensor, nn

import portrait_style as ps
from portrait_style.datasets.regions import ANYTHING, BEARD, HAIR, HAT, SKIN, labelled_pictures, read_allowed_regions
from portrait_style.images import read_picture
from portrait_style.networks.dino import PATCH, WIDTH, Dino
from portrait_style.parsing.geometry import view
from portrait_style.parsing.regions import CHANNELS, NETWORK_REGIONS
from portrait_style.runtime import to_batch

CELLS = 4  # Across each patch, in a head's answer.
CHIN_SIDE = 168
BEARDS = Path(__file__).with_name("beards.csv")  # Model-labelled: the kind of beard on a few hundred faces.

# A picture, and the bits of the regions that each of its pixels may be.
Example = tuple[np.ndarray, np.ndarray]


backbone = functools.cache(Dino)


@torch.no_grad()
def features(rgb: np.ndarray, patches: int) -> Tensor:
    """(1, WIDTH, side, side), of the picture stretched to a square of that many patches."""
    size = math.isqrt(patches) * PATCH
    square = cv2.resize(rgb, (size, size), interpolation=cv2.INTER_AREA)
    return backbone(size)(torch.from_numpy(to_batch(square[None]))).permute(0, 3, 1, 2)


class Head(nn.Sequential):
    def __init__(self) -> None:
        outputs = len(NETWORK_REGIONS) * CELLS**2
        super().__init__(nn.Dropout2d(0.2), nn.Conv2d(WIDTH, 128, 1), nn.GELU(), nn.Conv2d(128, outputs, 1))
        self.append(nn.PixelShuffle(CELLS)).eval()

    def fit(self, examples: Iterable[Example], sizes: tuple[int, ...], steps: int = 1500) -> None:
        """On patches one by one, from views with each of `sizes` patches in turn."""
        inputs, targets = [], []
        for index, (rgb, bits) in enumerate(examples):
            seen = features(rgb, sizes[index % len(sizes)])
            cells = cv2.resize(
                bits, [CELLS * side for side in seen.shape[:1:-1]], interpolation=cv2.INTER_NEAREST_EXACT
            )
            inputs.append(seen[0].flatten(1).T)
            targets.append(nn.functional.pixel_unshuffle(torch.from_numpy(cells)[None], CELLS).flatten(1).T)
        patches, labels = torch.cat(inputs)[..., None, None], torch.cat(targets).view(-1, 1, CELLS, CELLS)
        allowed = labels >> torch.arange(len(NETWORK_REGIONS)).view(-1, 1, 1) & 1 > 0
        sure = (allowed & (allowed.sum(1, keepdim=True) == 1)).float().mean((2, 3))
        # Rare regions are drawn more often.
        odds = sure @ (sure.sum(0) + 50) ** -0.5 + 0.2 * len(sure) ** -0.5 * ~allowed.flatten(1).all(1)
        optimizer = torch.optim.AdamW(self.train().parameters(), 2e-3, weight_decay=0.3)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
        for drawn in torch.multinomial(odds, steps * 512, replacement=True).split(512):
            optimizer.zero_grad()
            (-((self(patches[drawn]).softmax(1) * allowed[drawn]).sum(1) + 1e-3).log().mean()).backward()
            optimizer.step()
            schedule.step()
        self.eval()

    @torch.no_grad()
    def probabilities(self, rgb: np.ndarray, patches: int) -> np.ndarray:
        """float32 (H, W, 7)."""
        cells = self(features(rgb, patches)).softmax(1)[0].numpy()
        return np.dstack([cv2.resize(cv2.blur(plane, (3, 3)), rgb.shape[1::-1]) for plane in cells])


def chin_view(face: ps.Face) -> np.ndarray:
    """The (2, 3) map from the beard head's crop to the picture."""
    return face.frame.scaled(1.5, 0.36).to_picture(CHIN_SIDE)


def region_examples(data: Path, parts: Path) -> Iterator[Example]:
    heads = labelled_pictures(data / "celebamask-hq/train")
    with_hats = [file for file in heads if (cv2.imread(str(file.with_suffix(".png")), 0) == 14).mean() > 0.04]
    for scheme, files in (
        ("celebamask", with_hats[:110] + heads[:90]),
        ("synthetics", labelled_pictures(parts / "face-synthetics/train")),
        ("regions", labelled_pictures(parts / "ccp/train")[::7]),
        ("person", labelled_pictures(data / "eg1800/train")[::25]),
    ):
        for file in files:
            bits = read_allowed_regions(file, scheme)
            yield read_picture(file).rgb, np.where(bits & (SKIN | BEARD), bits & ~np.uint8(BEARD) | SKIN, bits)


def veil_examples(data: Path, parts: Path) -> Iterator[Example]:
    """Their head is too ready to see a head covering for any but the pictures that are known to have one."""
    yield from region_examples(data, parts)
    for file, kinds in sightings(data).items():
        if "covered" in kinds and (portrait := ps.parse(file, largest_only=True, threads=1)).faces:
            bits = as_covered(1 << CHANNELS[portrait.labels], portrait.faces[0], hair_shows=False)
            yield portrait.rgb, np.where(bits & HAT, bits, ANYTHING & ~HAIR).astype(np.uint8)


def beard_examples(data: Path) -> Iterator[Example]:
    """The head's answer is BEARD, or any other region for no beard."""
    with BEARDS.open(newline="") as file:
        listed = [(data / row["file"], row["beard"]) for row in csv.DictReader(file)]
    for path, kind in listed:
        portrait = ps.parse(path, largest_only=True, threads=1)
        if not portrait.faces:
            continue
        matrix, size = chin_view(portrait.faces[0]), (CHIN_SIDE, CHIN_SIDE)
        rgb = view(portrait.rgb, matrix, size, border=cv2.BORDER_CONSTANT)
        bits = beard_zones(portrait.faces[0].moved(cv2.invertAffineTransform(matrix)).landmarks, kind, size)
        bits[view(np.zeros(portrait.rgb.shape[:2], np.uint8), matrix, size, border=cv2.BORDER_CONSTANT) > 0] = SKIN
        yield rgb, bits
        if kind != "none":
            yield rgb[:, ::-1].copy(), bits[:, ::-1].copy()


def fitted_heads(data: Path, parts: Path, file: Path) -> nn.ModuleDict:
    heads = nn.ModuleDict({"regions": Head(), "veils": Head(), "beard": Head()})
    if not file.exists():
        torch.manual_seed(0)
        heads["regions"].fit(region_examples(data, parts), (256, 256, 64))
        heads["veils"].fit(veil_examples(data, parts), (256, 256, 64))
        heads["beard"].fit(beard_examples(data), (144, 144, 49))
        torch.save(heads.state_dict(), file)
    heads.load_state_dict(torch.load(file, weights_only=True))
    return heads
