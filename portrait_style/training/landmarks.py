"""Trains the landmark network, and its confidence that a crop shows a face."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import Views, view_points
from portrait_style.datasets.face_bank import FaceBank
from portrait_style.datasets.sampler import Sampler, constant, on_some, smooth_noise
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import Landmarker, cell_centres, expected_positions
from portrait_style.parsing.geometry import ANCHOR_WEIGHTS, MIRRORED_LANDMARKS
from portrait_style.parsing.sizes import LANDMARK_CROP, LANDMARK_MARGIN
from portrait_style.training.options import LandmarkOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

# How much more often a list made by people is drawn from than a model-labelled one of its size.
TRUSTED_WEIGHT = 6.0


class LandmarkTask(SupervisedTask):
    model = "landmarks"

    def __init__(self, options: LandmarkOptions, device: torch.device) -> None:
        super().__init__(options, device, Landmarker(), options.frozen)
        weights = [TRUSTED_WEIGHT] * len(options.faces) + [1.0] * len(options.model_labelled)
        self.faces = FaceBank(options.faces + options.model_labelled, device, weights)
        self.false_faces = FaceBank(options.false_faces, device) if options.false_faces else None
        self.augment = Augmentations(options.artworks, options.vgg, device)
        self.anchor_weights = torch.tensor(ANCHOR_WEIGHTS, device=device)
        self.mirror_order = torch.tensor([*MIRRORED_LANDMARKS, 69, 68, 70], device=device)

    def losses(self) -> Statistics:
        faces, points = self._faces(self.options.batch)
        crops = self.augment(
            torch.cat(
                [
                    faces,
                    self._other_things(self.options.batch // 6 + 1),
                    self._turned_faces(self.options.batch // 6 + 1),
                    *([_any_listed(self.false_faces, self.options.batch // 2 + 1)] if self.false_faces else []),
                ]
            )
        )
        crops = on_some(crops, (0.15, _tiny))
        with self.mixed_precision():
            heat, confidence = self.network.heat_maps(crops)
        heat = heat[: len(faces)]
        predicted = expected_positions(heat)
        is_face = (torch.arange(len(crops), device=self.device) < len(faces)).float()
        counted = (points[:, :68].abs() < 0.97).all(2)
        points = points.nan_to_num()
        return {
            "landmarks": 20 * ((predicted - points[:, :68]).norm(dim=2) * counted).mean(),
            "gaps": 40 * ((_gaps(predicted) - _gaps(points)).norm(dim=2) * counted[:, 36:37]).mean(),
            "anchors": 6 * (self.anchor_weights @ predicted - points[:, 68:]).norm(dim=2).mean(),
            "heat": 0.3 * (_heat_loss(heat, points[:, :68]) * counted).mean(),
            "confidence": F.binary_cross_entropy_with_logits(confidence, is_face),
        }

    def _faces(self, count: int) -> tuple[Tensor, Tensor]:
        """Crops, and their 68 landmarks (NaN where not known) followed by their 3 anchors."""
        faces, sampler = self.faces, Sampler(count, self.device)
        index = faces.mixture.draw(count)
        frames = faces.frames[index, 0]
        sides = frames[:, 2] * LANDMARK_MARGIN * sampler.normal(0.11).exp()
        centres = frames[:, :2] + sides[:, None] * Sampler(count, self.device, (2,)).normal(0.04)
        views = Views.of(centres, sides, frames[:, 3] + sampler.normal(0.2), stretch=0.07)
        # Pushing the middle of a face aside looks much like turning the head.
        push = Sampler(count, self.device, (1, 2)).normal(0.09).clamp(-0.2, 0.2)
        pixels = view_points(LANDMARK_CROP, self.device)
        crops = faces.pictures.sample(index, faces.pictures.grid(index, views, pixels - push[:, None] * _bulge(pixels)))
        flat = points = views.locate(torch.cat([faces.landmarks[index], faces.anchors[index, 0]], 1))
        for _ in range(8):
            points = flat + push * _bulge(points)
        points = torch.where(views.mirrored[:, None, None], points[:, self.mirror_order], points)
        hidden = (smooth_noise(crops, 1, 5) > 1.0) & Sampler.per_picture(crops).happens(0.3)
        crops = torch.where(hidden, faces.backdrops.random_crops(count, LANDMARK_CROP, (1, 3)), crops)
        return crops, points

    def _other_things(self, count: int) -> Tensor:
        """What the detector may mistake for a face: backdrops, and what lies beside a face, such as ears and hands."""
        faces, sampler = self.faces, Sampler(count, self.device)
        index = faces.mixture.draw(count)
        frames = faces.frames[index, 0]
        bearing, sides = sampler.uniform(0, 2 * math.pi), frames[:, 2] * sampler.log_uniform(0.35, 1.6)
        distance = sampler.uniform(0.1, 0.9) * frames[:, 2] + 0.55 * sides
        centres = frames[:, :2] + distance[:, None] * torch.stack([bearing.cos(), bearing.sin()], 1)
        views = Views.of(centres, sides, sampler.normal(0.3))
        parts = faces.pictures.sample(index, faces.pictures.grid(index, views, view_points(LANDMARK_CROP, self.device)))
        backdrops = faces.backdrops.random_crops(count, LANDMARK_CROP, (0.7, 3), turn=1.0)
        alone = (faces.scores[index, 1] == 0).view(-1, 1, 1, 1)
        return torch.where(Sampler.per_picture(parts).happens(0.45) & alone, parts, backdrops)

    def _turned_faces(self, count: int) -> Tensor:
        """Faces on their side or upside down count as none, so that the search goes on to another quarter turn."""
        faces, sampler = self.faces, Sampler(count, self.device)
        index = faces.mixture.draw(count)
        frames = faces.frames[index, 0]
        sides = frames[:, 2] * LANDMARK_MARGIN * sampler.normal(0.2).exp()
        centres = frames[:, :2] + sides[:, None] * Sampler(count, self.device, (2,)).normal(0.08)
        angles = math.pi + sampler.uniform(-1.75, 1.75) * sampler.happens(0.6) + sampler.normal(0.1)
        views = Views.of(centres, sides, frames[:, 3] + angles)
        return faces.pictures.sample(index, faces.pictures.grid(index, views, view_points(LANDMARK_CROP, self.device)))

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, LANDMARK_CROP, LANDMARK_CROP), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        crops = self.augment(self._faces(40)[0])
        x, y = ((self.average(crops)[0] + 1) / 2 * LANDMARK_CROP).long().clamp(0, LANDMARK_CROP - 1).unbind(2)
        crops[torch.arange(len(crops), device=self.device)[:, None], :, y, x] = crops.new_tensor([0, 1, 0])
        write_sheet(sheet, crops, 8)
        return {}


def _any_listed(bank: FaceBank, count: int) -> Tensor:
    """Crops around any of the things that a bank lists, not only each picture's first."""
    device = bank.scores.device
    sampler, index = Sampler(count, device), bank.mixture.draw(count)
    frames = bank.frames[index, (sampler.uniform() * (bank.scores[index] > 0).sum(1)).long()]
    sides = frames[:, 2] * LANDMARK_MARGIN * sampler.normal(0.11).exp()
    centres = frames[:, :2] + sides[:, None] * Sampler(count, device, (2,)).normal(0.04)
    views = Views.of(centres, sides, frames[:, 3] + sampler.normal(0.2))
    return bank.pictures.sample(index, bank.pictures.grid(index, views, view_points(LANDMARK_CROP, device)))


def _gaps(points: Tensor) -> Tensor:
    """Across the eyes and between the lips. They are a pixel or two, yet tell open from shut."""
    upper, lower = (
        constant(side, points.device) for side in ((37, 38, 43, 44, 61, 62, 63), (41, 40, 47, 46, 67, 66, 65))
    )
    return points[:, lower] - points[:, upper]


def _tiny(crops: Tensor) -> Tensor:
    """As if from a face of 14 or 21 pixels."""
    small, smaller = (F.interpolate(F.avg_pool2d(crops, step), LANDMARK_CROP, mode="bilinear") for step in (4, 6))
    return torch.where(Sampler.per_picture(crops).happens(0.5), small, smaller)


def _bulge(points: Tensor) -> Tensor:
    return (-(points**2).sum(-1, keepdim=True) / 0.25).exp()


def _heat_loss(heat: Tensor, points: Tensor) -> Tensor:
    """Cross-entropy against a narrow Gaussian at each point, which keeps every map to one peak."""
    cells = heat.shape[-1]
    offsets = (cell_centres(cells, heat.device) - points[..., None]) * cells / 2
    columns, rows = (-(offsets**2) / (2 * 0.8**2)).softmax(3).unbind(2)
    return -(heat.flatten(2).log_softmax(2).view_as(heat) * rows[..., None] * columns[:, :, None]).sum((2, 3))
