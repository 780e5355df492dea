"""Trains the network that enlarges 128² avatars, on anime and on made-up cels."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import PictureBank
from portrait_style.datasets.cels import random_cels
from portrait_style.datasets.filters import blur, channels_last
from portrait_style.datasets.listing import training_pictures
from portrait_style.datasets.sampler import Sampler, smooth_noise
from portrait_style.networks.architecture import SIZE
from portrait_style.networks.export import Example
from portrait_style.networks.upscaler import FACTOR, Upscaler
from portrait_style.training.options import UpscalerOptions
from portrait_style.training.perceptual import PerceptualLoss
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

CROP = 160


class UpscalerTask(SupervisedTask):
    model = "upscaler"

    def __init__(self, options: UpscalerOptions, device: torch.device) -> None:
        super().__init__(options, device, Upscaler())
        self.bank = PictureBank(training_pictures(*options.anime), 256, device)
        self.perceptual = self.place(PerceptualLoss(options.backbones))

    def losses(self) -> Statistics:
        small, large = self._pairs(self.options.batch)
        with self.mixed_precision():
            enlarged = self.network(small)
            few = slice(None, None, 4)
            return {
                "pixels": F.l1_loss(enlarged, large),
                "perceptual": 0.03 * self.perceptual(enlarged[few], large[few]),
            }

    def _pairs(self, count: int) -> tuple[Tensor, Tensor]:
        def colours() -> Tensor:
            patches = self.bank.random_crops(count - count // 3, 3, (6, 40))
            return F.interpolate(patches, CROP, mode="bicubic").clamp(0, 1)

        anime = self.bank.random_crops(count // 3 + 1, CROP, (1.2, 1.7))
        large = torch.cat([(2 * anime - blur(anime, 1.0)).clamp(0, 1), random_cels(colours)])
        sampler = Sampler.per_picture(large)
        small = F.avg_pool2d(large.lerp(blur(large, 2.6), sampler.uniform(0.2, 1)), FACTOR)
        noise = torch.randn_like(small[:, :1]) * sampler.uniform(0, 0.012)
        noise = noise + smooth_noise(small, 3, CROP // 10) * sampler.uniform(0, 0.012)
        return channels_last(small + noise), large

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, SIZE, SIZE), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        small, large = self._pairs(7)
        write_sheet(
            sheet, torch.cat([F.interpolate(small, CROP, mode="bicubic"), self.average(small), large]), len(small)
        )
        return {}
