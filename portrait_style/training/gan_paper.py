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
# Not published. FUNIT, which AniGAN builds on, has 10 too, but its code also divides by the batch size squared.
PENALTY_WEIGHT = 10.0
WEIGHT_DECAY = 1e-4
AVERAGE_WEIGHT = 0.001

Batches = dict[str, Tensor]  # By domain.


class PaperGanTask(GanTask):
    average: Generator

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        if self.files.reshaped or not self.files.photos:
            raise InputError(f"{options.aligned}: holds no photos in their own proportions; align into a new folder")
        self.generator = self.adopt(Generator(options.architecture))
        self.photos, self.anime = (self.stacked(files, options.size) for files in (self.files.photos, self.files.anime))
        self.judged = ("anime",) if options.ablation == "one-branch" else ("photo", "anime")
        self.discriminator = self.place(DoubleBranchDiscriminator(self.judged, options.width, options.published))
        for name in ("generator", "discriminator"):
            network = getattr(self, name)
            self.add_optimizer(
                name, torch.optim.RMSprop, network, options.rate, weight_decay=WEIGHT_DECAY, foreach=True
            )

    def rate_factor(self, progress: float, optimizer: str) -> float:
        return 1.0

    def compile_networks(self) -> None:
        for name in ("content_map", "encode", "draw"):
            setattr(self.generator, name, torch.compile(getattr(self.generator, name)))

    def export(self, path: Path, **facts: Any) -> None:
        export_generator(self.average, path, **facts)

    def shown(self, files: Sequence[Path]) -> Tensor:
        return self.average.enlarged(self.stacked(files, self.options.size) / 255)

    def translated(self, photos: Sequence[Path], references: Sequence[Path]) -> Tensor:
        inputs = (self.stacked(files, self.options.size) / 255 for files in (photos, references))
        return self.average.enlarged(self.average(*inputs))

    def draw(self, count: int, stack: Tensor) -> Tensor:
        """Random rows of a uint8 stack, half of them mirrored, in 0–1."""
        rows = stack[Sampler(count, self.device).index(len(stack))] / 255
        mirrored = Sampler.per_picture(rows).happens(0.5)
        return channels_last(torch.where(mirrored, rows.flip(3), rows))

    def step(self) -> Statistics:
        real = {"photo": self.draw(self.options.batch, self.photos), "anime": self.draw(self.options.batch, self.anime)}
        drawn = self.drawn(real)
        judging = self.discriminator_losses(real, drawn)
        self.descend("discriminator", judging["discriminator"] + PENALTY_WEIGHT * judging["penalty"])
        drawing = self.generator_losses(real, drawn)
        matching = drawing["feature_matching"] + drawing["domain_matching"]
        total = (
            drawing["adversarial"]
            + self.options.reconstruction_weight * drawing["reconstruction"]
            + MATCHING_WEIGHT * matching
        )
        self.descend("generator", total)
        self.update_average(self.generator, AVERAGE_WEIGHT)
        return judging | drawing

    def drawn(self, real: Batches) -> Batches:
        """In each domain's styles: its own pictures rebuilt, then, if it is judged, the other domain's translated."""
        batch, pictures = self.options.batch, torch.cat([real["photo"], real["anime"]])
        with self.mixed_precision():
            photos, anime = self.generator.content_map(pictures).chunk(2)
            photo_codes, anime_codes = self.generator.encode(pictures).chunk(2)
            pairs = [(photos, photo_codes), (anime, photo_codes)][: len(self.judged)]
            pairs += [(anime, anime_codes), (photos, anime_codes)]
            maps, codes = (torch.cat(parts) for parts in zip(*pairs, strict=True))
            made = self.generator.draw(maps, codes)
        return {"photo": made[: -2 * batch], "anime": made[-2 * batch :]}

    def discriminator_losses(self, real: Batches, drawn: Batches) -> Statistics:
        pictures = torch.cat([real[domain] for domain in self.judged]).requires_grad_()
        with self.mixed_precision():
            # Apart, since the penalty's second derivative would pass through the fakes too.
            real_scores, fake_scores = (
                torch.cat([judgement.scores for judgement in self.discriminator(batches).values()])
                for batches in (
                    dict(zip(self.judged, pictures.split(self.options.batch), strict=True)),
                    {domain: drawn[domain][self.options.batch :].detach() for domain in self.judged},
                )
            )
        domains = len(self.judged)  # Each domain's mean is a term of its own.
        return {
            "discriminator": domains * losses.discriminator_hinge(real_scores, fake_scores),
            "penalty": domains * losses.gradient_penalty(real_scores, pictures),
        }

    def generator_losses(self, real: Batches, drawn: Batches) -> Statistics:
        batch = self.options.batch
        with self.mixed_precision():
            with torch.no_grad():
                wanted = self.discriminator(real)
            seen = self.discriminator(drawn)

        def matching(domain: str, scales: slice) -> Tensor:
            rebuilt = [features[:batch] for features in seen[domain].features[scales]]
            return losses.feature_matching(rebuilt, wanted[domain].features[scales])

        terms = {
            "adversarial": [losses.generator_hinge(seen[domain].scores[batch:]) for domain in self.judged],
            "reconstruction": [losses.reconstruction(drawn["photo"][:batch], real["photo"])],
            "feature_matching": [matching(domain, slice(2)) for domain in real],
            "domain_matching": [matching(domain, slice(2, 3)) for domain in self.judged],
        }
        return {name: torch.stack(parts).sum() for name, parts in terms.items()}
