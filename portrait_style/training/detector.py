"""Trains the face detector on mosaics of labelled pictures."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import Views, inside, view_points
from portrait_style.datasets.face_bank import FaceBank
from portrait_style.datasets.faces import SURE_SCORE
from portrait_style.datasets.sampler import Sampler
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import Detector
from portrait_style.parsing.sizes import DETECTOR_STRIDE, DETECTOR_TILE
from portrait_style.training.options import DetectorOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

# Pictures across a tile: the share of the batch, and the range of a face's side over its picture's.
MOSAICS = {1: (0.6, (0.12, 1.5)), 2: (0.28, (0.13, 0.7)), 4: (0.12, (0.16, 0.6))}
# In pixels. Larger faces are background, so that their parts raise no alarm; a coarser pass finds them.
FACE_SIDES = (10, 240)


class DetectorTask(SupervisedTask):
    model = "detector"

    def __init__(self, options: DetectorOptions, device: torch.device) -> None:
        super().__init__(options, device, Detector(), options.frozen)
        self.faces = FaceBank(options.faces, device)
        self.augment = Augmentations(options.artworks, options.vgg, device)

    def losses(self) -> Statistics:
        tiles, targets = self._batch()
        with self.mixed_precision():
            predicted = self.network(tiles)
        heat, counted, shape = targets[:, :1], targets[:, 1:2], targets[:, 2:]
        logits = predicted[:, :1]
        # The quality focal loss of Li et al. 2020.
        focal = F.binary_cross_entropy_with_logits(logits, heat, reduction="none") * (logits.sigmoid() - heat) ** 2
        # A large face covers many more cells than a small one, and must not count for that many more.
        weight = heat * counted * (-shape[:, :1]).exp().clamp(max=2)
        return {
            "centre": 4 * (focal * counted).sum() / (heat.sum() + 1),
            "shape": 2 * ((predicted[:, 1:] - shape).abs().mean(1, keepdim=True) * weight).sum() / (weight.sum() + 1),
        }

    def _batch(self) -> tuple[Tensor, Tensor]:
        tiles, targets = [], []
        for across, (share, face_shares) in MOSAICS.items():
            count = max(1, round(share * self.options.batch))
            pictures, target = self._cells(count * across**2, DETECTOR_TILE // across, face_shares)
            tiles.append(_mosaic(pictures, across))
            targets.append(_mosaic(target, across))
        return self.augment(torch.cat(tiles)), torch.cat(targets)

    def _cells(self, count: int, size: int, face_shares: tuple[float, float]) -> tuple[Tensor, Tensor]:
        faces, sampler = self.faces, Sampler(count, self.device)
        index = faces.mixture.draw(count)
        frames = faces.frames[index]
        sides = frames[:, 0, 2] / sampler.log_uniform(*face_shares)
        centres = frames[:, 0, :2] + sides[:, None] * Sampler(count, self.device, (2,)).uniform(-0.33, 0.33)
        views = Views.of(centres, sides, sampler.normal(0.2) * (1 + 2 * sampler.happens(0.15)), stretch=0.07)
        grid = faces.pictures.grid(index, views, view_points(2 * size, self.device))
        pictures = F.avg_pool2d(faces.pictures.sample(index, grid), 2)
        backdrops = faces.backdrops.random_crops(count, size, (0.5, 2.5), turn=1.0)
        empty = sampler.happens(0.12)
        on_backdrop = ~inside(grid)[..., ::2, ::2] & Sampler.per_picture(pictures).happens(0.75)
        pictures = torch.where(on_backdrop | empty.view(-1, 1, 1, 1), backdrops, pictures)
        anchors = views.locate(faces.anchors[index].flatten(1, 2)).view(count, -1, 3, 2)
        anchors = torch.where(views.mirrored.view(-1, 1, 1, 1), anchors.roll(1, 2).flip(2), anchors)
        return pictures, detector_targets(
            centres=views.locate(frames[..., :2]) * size / 2,
            sides=frames[..., 2] / sides[:, None] * size,
            anchors=anchors * size / 2,
            scores=faces.scores[index] * ~empty[:, None],
            size=size,
        )

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(1, 3, DETECTOR_TILE, DETECTOR_TILE + 64), (2, 3))]

    def report(self, sheet: Path) -> dict[str, float]:
        tiles = self._batch()[0][-32:]
        heat = F.interpolate(self.average(tiles)[:, :1].sigmoid(), scale_factor=DETECTOR_STRIDE)
        write_sheet(sheet, torch.cat([torch.maximum(tiles[:, :1], heat), tiles[:, 1:] * (1 - heat)], 1), 8)
        return {}


def detector_targets(centres: Tensor, sides: Tensor, anchors: Tensor, scores: Tensor, size: int) -> Tensor:
    """(N, 9, cells, cells): the heat, whether the cell counts, and the seven numbers of the nearest face's shape.

    The inputs have a row per face, in pixels from the picture's middle.
    """
    cells = size // DETECTOR_STRIDE
    points = view_points(cells, centres.device).view(1, -1, 1, 2) * size / 2
    spread = (0.12 * sides).clamp(min=0.7 * DETECTOR_STRIDE)[:, None]
    distance = (points - centres[:, None]).norm(dim=3) / spread
    present = ((scores > 0) & (sides < 1.25 * FACE_SIDES[1]))[:, None]
    sure = ((scores >= SURE_SCORE) & (sides >= FACE_SIDES[0]) & (sides <= FACE_SIDES[1]))[:, None]
    heat, nearest = ((-(distance**2) / 2).exp() * sure).max(2)
    counted = ~(present & ~sure & (distance < 3)).any(2)
    rows = torch.arange(len(sides), device=sides.device)[:, None]
    side = sides[rows, nearest][..., None]
    offsets = (anchors[rows, nearest] - points).flatten(2) / side
    return torch.cat([heat[..., None], counted[..., None], (side / 64).log(), offsets], 2).mT.unflatten(
        2, (cells, cells)
    )


def _mosaic(cells: Tensor, across: int) -> Tensor:
    _, channels, size, _ = cells.shape
    grouped = cells.reshape(-1, across, across, channels, size, size).permute(0, 3, 1, 4, 2, 5)
    return grouped.reshape(-1, channels, across * size, across * size)
