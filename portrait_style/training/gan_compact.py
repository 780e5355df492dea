"""The default GAN recipe, which gets to clean drawings on a small budget."""

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.chance import Chance, on_some, smooth_noise
from portrait_style.datasets.filters import blur, grey, resample
from portrait_style.datasets.looks import grain, out_of_focus
from portrait_style.gan import losses
from portrait_style.gan.architecture import OWN_REFERENCE_GAMMA, SIZE
from portrait_style.gan.draft import Layout, draft_losses, freedom
from portrait_style.gan.projected import ProjectedDiscriminator, Projection
from portrait_style.training.gan import GanTask
from portrait_style.training.options import GanOptions
from portrait_style.training.perceptual import PerceptualLoss
from portrait_style.training.task import Statistics

LOSS_WEIGHTS = {
    "layout": 8.0,
    "cel": 6.0,
    "clean": 12.0,
    "sketch": 3.0,
    "hair": 2.5,
    "skin": 2.0,
    "iris": 2.0,
    "eye_shape": 1.0,
    "eye_pair": 1.5,
    "restoration": 2.0,
    "perceptual": 0.5,
}
# Rows and columns that hold the eyes and the mouth.
FACE = (slice(40, 104), slice(32, 96))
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
        photos, masks, flat = self.draw(translated, self.photos).split([3, 4, 3], 1)
        references, originals = self.draw(translated, self.anime), self.draw(restored, self.anime)
        # Some photos are their own reference, which teaches the style code to keep a sitter's colours.
        drawn = ~Chance.per_picture(photos).happens(0.08)
        references = torch.where(drawn, references, photos**OWN_REFERENCE_GAMMA)
        faces = torch.cat([on_some(photos, (0.15, grain), (0.15, out_of_focus)), _degrade(originals)])
        faces = torch.cat([faces, F.pad(masks, (0, 0, 0, 0, 0, 0, 0, restored))], 1)  # Anime has no layout.
        styles = torch.cat([references, originals.flip(3)])
        with self.mixed_precision():
            pictures = self.generator(_channels_last(faces), _channels_last(styles))
            avatars, restorations = pictures.split([translated, restored])
            perceptual = self.perceptual(restorations[:, :, *FACE], originals[:, :, *FACE])
        layout = Layout(*masks.split(1, 1))
        # Without a sketch of the face there is no whole draft to hold the generator to.
        free = freedom(layout) if self.layout_version > 1 else torch.ones_like(layout.hair)
        statistics = draft_losses(avatars, flat, layout, free, references, drawn)
        statistics |= {"restoration": F.l1_loss(restorations, originals), "perceptual": perceptual}
        total = torch.stack([weight * statistics[name] for name, weight in LOSS_WEIGHTS.items()]).sum()
        if self.options.adversarial_weight:
            statistics |= self._contest(avatars.detach().lerp(avatars, free))
            ramp = (self.progress / FIXED_LOSSES_FIRST - 1).clamp(0, 1) if self.options.init is None else 1
            total = total + ramp * self.options.adversarial_weight * statistics["adversarial"]
        self.descend("generator", total)
        self.update_average(self.generator, AVERAGE_WEIGHT)
        return statistics

    def _contest(self, avatars: Tensor) -> Statistics:
        """One step of the discriminator, and then the generator's loss against it."""
        fake, real = (_channels_last(_jitter(part)) for part in (avatars, self.draw(len(avatars), self.anime)))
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


def _channels_last(pictures: Tensor) -> Tensor:
    return pictures.contiguous(memory_format=torch.channels_last)


def _degrade(anime: Tensor) -> Tensor:
    """Keeps the layout alone, so that colours and the manner of the eyes must come from the style code."""
    chance, channels = Chance.per_picture(anime), Chance.per_picture(anime, 3)
    mixed = (anime * channels.normal(1).softmax(1)).sum(1, keepdim=True)
    mixed = mixed.lerp(blur(mixed, 4.0), chance.uniform(0.7, 1)).clamp(1e-3) ** chance.log_uniform(0.8, 2.2)
    return (blur(mixed, 1.0) * channels.uniform(0.7, 1.1) + smooth_noise(anime, 1, 24) * chance.uniform(0, 0.05)).clamp(
        0, 1
    )


def _jitter(pictures: Tensor) -> Tensor:
    """Small moves and colour changes in front of the discriminator, so that it cannot learn the anime set by heart."""
    count, device, chance = len(pictures), pictures.device, Chance.per_picture(pictures)
    zoom, shift = (
        Chance(count, device, (1, 1, 2)).uniform(0.92, 1.04),
        Chance(count, device, (1, 1, 2)).uniform(-0.035, 0.035),
    )
    moved = resample(pictures, view_points(SIZE, device) * zoom + shift, "reflection")
    moved = grey(moved).lerp(moved, chance.uniform(0.6, 1.4))
    return moved * chance.uniform(0.75, 1.15) + Chance.per_picture(pictures, 3).normal(0.03) + chance.normal(0.05)
