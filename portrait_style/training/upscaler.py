"""Trains the avatar upscaler on anime and on generated cels, whose lines are crisper than any screenshot's."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import PictureBank, view_points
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
CEL_LAYERS = 4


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
        anime = self.bank.random_crops(count // 3 + 1, CROP, (1.2, 1.7))
        large = torch.cat([(2 * anime - blur(anime, 1.0)).clamp(0, 1), self._cels(count - count // 3)])
        sampler = Sampler.per_picture(large)
        small = F.avg_pool2d(large.lerp(blur(large, 2.6), sampler.uniform(0.2, 1)), FACTOR)
        noise = torch.randn_like(small[:, :1]) * sampler.uniform(0, 0.012)
        noise = noise + smooth_noise(small, 3, CROP // 10) * sampler.uniform(0, 0.012)
        return channels_last(small + noise), large

    def _cels(self, count: int) -> Tensor:
        """Layers of outlined shapes in anime's colours. A shape is where a stretched noise field is high."""

        def colours() -> Tensor:
            return F.interpolate(self.bank.random_crops(count, 3, (6, 40)), CROP, mode="bicubic").clamp(0, 1)

        cels = colours()
        sampler = Sampler.per_picture(cels)
        for _ in range(CEL_LAYERS):
            stretch = Sampler(count, self.device, (1, 2, 2)).normal(0.45)
            noise = torch.randn(count, 1, 12, 12, device=self.device)
            field = F.grid_sample(noise, view_points(CROP, self.device) @ stretch, "bicubic", "reflection", False) - 0.4
            slope = torch.hypot(
                *(F.pad(field.diff(dim=axis), pad, "replicate") for axis, pad in ((2, (0, 0, 0, 1)), (3, (0, 1, 0, 0))))
            )
            distance = field / (slope + 1e-4)
            shade = torch.where(sampler.happens(0.3), cels * sampler.uniform(0.7, 0.95), colours())
            cels = cels.lerp(shade, (distance / 1.3 + 0.5).clamp(0, 1))
            half_width = (smooth_noise(cels, 1, 4) * 0.6 + sampler.uniform(0.4, 2.2)) * sampler.happens(0.75)
            ink = ((half_width - distance.abs()) / 1.3 + 0.5).clamp(0, 1) * (half_width * 2).clamp(0, 1)
            cels = cels.lerp(shade * sampler.uniform(0.05, 0.55), ink)
        return cels

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, SIZE, SIZE), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        small, large = self._pairs(7)
        write_sheet(
            sheet, torch.cat([F.interpolate(small, CROP, mode="bicubic"), self.average(small), large]), len(small)
        )
        return {}
