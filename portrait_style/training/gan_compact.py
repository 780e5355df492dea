"""The default recipe's first, adversarial stage, which gets to drawings on a small budget."""

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.filters import blur, channels_last, grey, resample
from portrait_style.datasets.sampler import Sampler, smooth_noise
from portrait_style.networks.architecture import SIZE
from portrait_style.networks.projected import FACE, ProjectedDiscriminator, Projection
from portrait_style.training import gan_losses as losses
from portrait_style.training.gan import GanTask, varied
from portrait_style.training.gan_draft import LayoutMasks, draft_losses, without_mouth
from portrait_style.training.options import GanOptions
from portrait_style.training.perceptual import PerceptualLoss
from portrait_style.training.task import Statistics

LOSS_WEIGHTS = {
    "layout": 13.0,
    "sketch": 3.0,
    "clean": 5.0,
    "hair": 2.5,
    "skin": 2.0,
    "iris": 2.0,
    "eye_shape": 1.0,
    "restoration": 2.0,
    "perceptual": 0.5,
}
AVERAGE_WEIGHT = 0.003
# The share of a run in which the discriminator catches up with a generator that `init` gave a head start.
CATCH_UP = 0.03
# The share of a fresh run without the adversarial loss, which would drown out the style code at the start.
FIXED_LOSSES_FIRST = 0.06


class CompactGanTask(GanTask):
    """A quarter of each batch restores degraded anime, which needs no labels; the rest translates photos."""

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        self.projection = self.place(Projection(options.backbones))
        self.projection.calibrate(self.anime[:128] / 255)
        self.perceptual = self.place(PerceptualLoss(options.backbones))
        self.discriminator = self.place(ProjectedDiscriminator(self.projection.widths, options.width))
        for name, momentum in (("generator", 0.3), ("discriminator", 0.0)):
            settings = {"betas": (momentum, 0.99), "weight_decay": 0.0}
            self.add_optimizer(name, torch.optim.AdamW, getattr(self, name), options.rate, **settings)

    def compile_networks(self) -> None:
        super().compile_networks()
        self.projection.compile()

    def rate_factor(self, progress: float, optimizer: str) -> float:
        if self.options.init is not None and self.options.adversarial_weight and optimizer == "generator":
            return super().rate_factor(max(progress - CATCH_UP, 0), optimizer) * (progress > CATCH_UP)
        return super().rate_factor(progress, optimizer)

    def step(self) -> Statistics:
        restored = max(self.options.batch // 4, 1)
        translated = max(self.options.batch - restored, 1)
        photos, masks = self.draw(translated, self.photos).tensor_split([3], 1)
        (references, drawn), originals = self.references_for(photos), self.draw(restored, self.anime)
        faces = torch.cat([varied(photos), _degrade(originals)])
        faces = torch.cat([faces, F.pad(masks, (0, 0, 0, 0, 0, 0, 0, restored))], 1)  # Anime has no layout.
        styles = torch.cat([references, originals.flip(3)])
        with self.mixed_precision():
            pictures = self.generator(channels_last(faces), channels_last(styles))
            avatars, restorations = pictures.split([translated, restored])
            perceptual = self.perceptual(restorations[:, :, *FACE], originals[:, :, *FACE])
        statistics = draft_losses(avatars, photos, LayoutMasks(*masks.split(1, 1)), references, drawn)
        statistics |= {"restoration": F.l1_loss(restorations, originals), "perceptual": perceptual}
        total = torch.stack([weight * statistics[name] for name, weight in LOSS_WEIGHTS.items()]).sum()
        if self.options.adversarial_weight:
            statistics |= self._contest(avatars)
            ramp = (self.progress / FIXED_LOSSES_FIRST - 1).clamp(0, 1) if self.options.init is None else 1
            total = total + ramp * self.options.adversarial_weight * statistics["adversarial"]
        self.descend("generator", total)
        self.update_average(self.generator, AVERAGE_WEIGHT)
        return statistics

    def _contest(self, avatars: Tensor) -> Statistics:
        """One step of the discriminator, and then the generator's loss against it."""
        fake, real = (
            channels_last(_jitter(without_mouth(part))) for part in (avatars, self.draw(len(avatars), self.anime))
        )
        with self.mixed_precision():
            fakes, reals = [fake, *self.projection(fake)], [real, *self.projection(real)]
            both = [torch.cat([a, b.detach()]) for a, b in zip(reals, fakes, strict=True)]
            scores = self.discriminator(both[0], both[1:])
        judging = torch.stack([losses.discriminator_hinge(*part.chunk(2)) for part in scores])
        self.descend("discriminator", judging.sum())
        with self.mixed_precision():
            scores = self.discriminator(fakes[0], fakes[1:])
        adversarial = torch.stack([losses.generator_hinge(part) for part in scores]).sum()
        return {"adversarial": adversarial} | {f"discriminator_{index}": loss for index, loss in enumerate(judging)}


def _degrade(anime: Tensor) -> Tensor:
    """Keeps the layout alone, so that colours and the manner of the eyes must come from the style code."""
    sampler, channels = Sampler.per_picture(anime), Sampler.per_picture(anime, 3)
    mixed = (anime * channels.normal(1).softmax(1)).sum(1, keepdim=True)
    mixed = mixed.lerp(blur(mixed, 4.0), sampler.uniform(0.7, 1)).clamp(1e-3) ** sampler.log_uniform(0.8, 2.2)
    return (
        blur(mixed, 1.0) * channels.uniform(0.7, 1.1) + smooth_noise(anime, 1, 24) * sampler.uniform(0, 0.05)
    ).clamp(0, 1)


def _jitter(pictures: Tensor) -> Tensor:
    """Small moves and colour changes in front of the discriminator, so that it cannot learn the anime set by heart."""
    count, device, sampler = len(pictures), pictures.device, Sampler.per_picture(pictures)
    zoom, shift = (
        Sampler(count, device, (1, 1, 2)).uniform(0.86, 1.04),
        Sampler(count, device, (1, 1, 2)).uniform(-0.07, 0.07),
    )
    moved = resample(pictures, view_points(SIZE, device) * zoom + shift, "reflection")
    moved = grey(moved).lerp(moved, sampler.uniform(0.6, 1.4))
    return moved * sampler.uniform(0.75, 1.15) + Sampler.per_picture(pictures, 3).normal(0.03) + sampler.normal(0.05)
