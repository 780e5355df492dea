"""AniGAN's published recipe."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from portrait_style.datasets.filters import channels_last
from portrait_style.datasets.sampler import Sampler
from portrait_style.errors import InputError
from portrait_style.networks.discriminator import DoubleBranchDiscriminator
from portrait_style.networks.generator import Generator
from portrait_style.networks.generator_files import export_generator
from portrait_style.training import gan_losses as losses
from portrait_style.training.gan import GanTask
from portrait_style.training.options import GanOptions
from portrait_style.training.task import Statistics

MATCHING_WEIGHT = 1.0
PENALTY_WEIGHT = 10.0  # Not published; FUNIT's, which AniGAN builds on.
WEIGHT_DECAY = 1e-4
AVERAGE_WEIGHT = 0.001


class PaperGanTask(GanTask):
    average: Generator

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        if self.files.reshaped or not self.files.photos:
            raise InputError(f"{options.aligned}: holds no photos in their own proportions; align into a new folder")
        self.generator = self.adopt(Generator(options.architecture))
        self.photos, self.anime = self.stacked(self.files.photos), self.stacked(self.files.anime)
        self.judged = ("anime",) if options.ablation == "one-branch" else ("photo", "anime")
        self.discriminator = self.place(DoubleBranchDiscriminator(self.judged, options.width, options.published))
        for name in ("generator", "discriminator"):
            self.add_optimizer(name, torch.optim.RMSprop, getattr(self, name), options.rate, weight_decay=WEIGHT_DECAY)

    def rate_factor(self, progress: float, optimizer: str) -> float:
        return 1.0

    def compile_networks(self) -> None:
        self.generator.compile()

    def export(self, path: Path, **facts: Any) -> None:
        export_generator(self.average, path, **facts)

    def translated(self, photos: Sequence[Path], references: Sequence[Path]) -> Tensor:
        return self.average(self.stacked(photos) / 255, self.stacked(references) / 255)

    def draw(self, count: int, stack: Tensor) -> Tensor:
        """Random rows of a uint8 stack, half of them mirrored, in 0–1."""
        rows = stack[Sampler(count, self.device).index(len(stack))] / 255
        mirrored = Sampler.per_picture(rows).happens(0.5)
        return channels_last(torch.where(mirrored, rows.flip(3), rows))

    def step(self) -> Statistics:
        photos, anime = (self.draw(self.options.batch, stack) for stack in (self.photos, self.anime))
        real = {"photo": photos, "anime": anime}
        with self.mixed_precision():
            other = {"photo": anime, "anime": photos}
            fake = {domain: self.generator(other[domain], real[domain]) for domain in self.judged}
        judging = self.discriminator_losses(real, fake)
        self.descend("discriminator", judging["discriminator"] + PENALTY_WEIGHT * judging["penalty"])
        drawing = self.generator_losses(real, fake)
        matching = drawing["feature_matching"] + drawing["domain_matching"]
        total = (
            drawing["adversarial"]
            + self.options.reconstruction_weight * drawing["reconstruction"]
            + MATCHING_WEIGHT * matching
        )
        self.descend("generator", total)
        self.update_average(self.generator, AVERAGE_WEIGHT, hasten=False)
        return judging | drawing

    def discriminator_losses(self, real: dict[str, Tensor], fake: dict[str, Tensor]) -> Statistics:
        hinge = penalty = torch.zeros((), device=self.device)
        for domain in self.judged:
            pictures = real[domain].detach().requires_grad_()
            with self.mixed_precision():
                real_scores = self.discriminator(pictures, domain).scores
                fake_scores = self.discriminator(fake[domain].detach(), domain).scores
            hinge = hinge + losses.discriminator_hinge(real_scores, fake_scores)
            penalty = penalty + losses.gradient_penalty(real_scores, pictures)
        return {"discriminator": hinge, "penalty": penalty}

    def generator_losses(self, real: dict[str, Tensor], fake: dict[str, Tensor]) -> Statistics:
        adversarial = shared = branch = torch.zeros((), device=self.device)
        with self.mixed_precision():
            rebuilt = {domain: self.generator(pictures, pictures) for domain, pictures in real.items()}
            for domain in real:
                # Without a branch of their own, photos still pass through the shared layers.
                head = domain if domain in self.judged else "anime"
                with torch.no_grad():
                    wanted = self.discriminator(real[domain], head)
                seen = self.discriminator(rebuilt[domain], head)
                shared = shared + losses.feature_matching(seen.shared, wanted.shared)
                if domain in self.judged:
                    branch = branch + losses.feature_matching([seen.branch], [wanted.branch])
                    adversarial = adversarial + losses.generator_hinge(self.discriminator(fake[domain], domain).scores)
        return {
            "adversarial": adversarial,
            "reconstruction": losses.reconstruction(rebuilt["photo"], real["photo"]),
            "feature_matching": shared,
            "domain_matching": branch,
        }
