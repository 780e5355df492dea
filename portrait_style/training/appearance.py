"""Distils the relu3_1 encoder and decoder of the appearance guide into a small student."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import PictureBank
from portrait_style.datasets.filters import grey, standardize
from portrait_style.datasets.listing import training_pictures
from portrait_style.networks.export import Example
from portrait_style.networks.whitening import WhiteningPair
from portrait_style.training.options import AppearanceOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

CROP = 224


class AppearanceTask(SupervisedTask):
    model = "appearance"

    def __init__(self, options: AppearanceOptions, device: torch.device) -> None:
        student = WhiteningPair()
        for layer in student.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        nn.init.dirac_(student.get_parameter("encoder.0.weight"))
        super().__init__(options, device, student)
        self.teacher = self.place(WhiteningPair.published(options.vgg)).requires_grad_(False)
        self.bank = PictureBank(training_pictures(*options.pictures), 320, device)
        self.augment = Augmentations((), None, device)

    def losses(self) -> Statistics:
        pictures = self._pictures(self.options.batch)
        with torch.no_grad(), self.mixed_precision():
            wanted = self.teacher(pictures).float().clamp(0, 1)
        whitened = self.network(pictures)
        return {"lightness": F.l1_loss(grey(whitened), grey(wanted)), "colour": 0.2 * F.l1_loss(whitened, wanted)}

    def _pictures(self, count: int) -> Tensor:
        return self.augment(self.bank.random_crops(count, CROP, (0.9, 1.6)))

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(1, 3, CROP, CROP + 32), (2, 3))]

    def report(self, sheet: Path) -> dict[str, float]:
        pictures = self._pictures(8)
        ours, theirs = (grey(pair(pictures).clamp(0, 1)) for pair in (self.average, self.teacher))
        write_sheet(sheet, torch.cat([pictures, theirs.expand_as(pictures), ours.expand_as(pictures)]), 8)
        return {"correlation": (standardize(ours, 1e-6) * standardize(theirs, 1e-6)).mean().item()}
