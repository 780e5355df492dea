"""The default recipe: a drawing is reduced to a draft, and the generator learns to give it back."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.datasets.avatars import read_aligned
from portrait_style.datasets.bank import to_device
from portrait_style.datasets.cels import random_cels
from portrait_style.datasets.drafts import DraftBank
from portrait_style.datasets.filters import blur, channels_last
from portrait_style.datasets.sampler import Sampler
from portrait_style.gan.alignment import aligned_portrait
from portrait_style.gan.inking import draft_of_crop
from portrait_style.gan.look import read_look
from portrait_style.gan.tracing import with_its_lines
from portrait_style.models import Models
from portrait_style.networks.architecture import DRAFT_SIZE, SIZE, scaled_width
from portrait_style.networks.generator_files import export_generator
from portrait_style.networks.inker import Inker, plainly_inked
from portrait_style.training import gan_losses as losses
from portrait_style.training.gan import GanTask
from portrait_style.training.options import GanOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics

CROP = 96
LOSS_WEIGHTS = {"pixels": 3.0, "edges": 5.0, "matching": 0.25, "enlarging": 4.0}
AVERAGE_WEIGHT = 0.005


class DetailDiscriminator(nn.Module):
    """Judges patches by their fine detail beside the draft's lines, so it has no opinion on skin colour."""

    def __init__(self, width: float) -> None:
        super().__init__()
        widths = [4, *(scaled_width(count, width) for count in (32, 64, 96))]
        self.layers = nn.ModuleList(nn.Conv2d(*pair, 4, 2, 1) for pair in pairwise(widths))
        self.scores = nn.ModuleList(nn.Conv2d(count, 1, 3) for count in widths[2:])

    def forward(self, pictures: Tensor, drafts: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Every patch's score at two scales, and each layer's features."""
        z, features = channels_last(torch.cat([(pictures - drafts[:, :3]) * 8, drafts[:, 3:] * 2], 1)), []
        for layer in self.layers:
            z = F.leaky_relu(layer(z), 0.2)
            features.append(z)
        scores = [head(seen).flatten(1) for head, seen in zip(self.scores, features[1:], strict=True)]
        return torch.cat(scores, 1).float(), features


class InkingTask(GanTask):
    average: Inker

    def __init__(self, options: GanOptions, device: torch.device) -> None:
        super().__init__(options, device)
        self.generator = self.adopt(Inker(options.architecture))
        self.discriminator = self.place(DetailDiscriminator(options.width))
        self.bank = DraftBank(self.files.drawings, self.files.anime, device)
        for name, share in (("generator", 1.0), ("discriminator", 0.5)):
            settings = {"betas": (0.6, 0.99), "weight_decay": 0.01}
            self.add_optimizer(name, torch.optim.AdamW, getattr(self, name), share * options.rate, **settings)

    def compile_networks(self) -> None:
        self.generator.compile()

    def step(self) -> Statistics:
        drafts, drawings, references = self.bank.draw(self.options.batch, CROP)
        crisp = _with_cels(drawings)
        halved = _halved(crisp)
        with self.mixed_precision():
            inked = self.generator(drafts, references)
            enlarged = self.generator.enlarger(halved)
            real_scores, real_features = self.discriminator(drawings, drafts)
            fake_scores, fake_features = self.discriminator(inked, drafts)
        pairs = zip(fake_features, real_features, strict=True)
        statistics = {
            "pixels": F.l1_loss(inked, drawings),
            "edges": _edge_distance(inked, drawings),
            "matching": torch.stack([_relative_distance(fake, real.detach()) for fake, real in pairs]).mean(),
            "enlarging": F.l1_loss(enlarged, crisp) + _edge_distance(enlarged, crisp),
            "adversarial": F.softplus(-fake_scores).mean(),
        }
        weights = LOSS_WEIGHTS | {"adversarial": self.options.adversarial_weight}
        total = torch.stack([weight * statistics[name] for name, weight in weights.items()]).sum()
        self.descend("generator", total, clip=2.0)
        with self.mixed_precision():
            fake_scores = self.discriminator(inked.detach(), drafts)[0]
        statistics["discriminator"] = losses.discriminator_hinge(real_scores, fake_scores)
        self.descend("discriminator", statistics["discriminator"], clip=5.0)
        self.update_average(self.generator, AVERAGE_WEIGHT)
        return statistics

    @torch.no_grad()
    def export(self, path: Path, **facts: Any) -> None:
        codes = self.average.encode(self.bank.references[:: len(self.bank.references) // 200 + 1] / 255)
        export_generator(self.average, path, plain_code=codes.mean(0).tolist(), **facts)

    def translated(self, photos: Sequence[Path], references: Sequence[Path]) -> Tensor:
        models, drafts, manners = Models(), [], []
        for files in zip(photos, references, strict=True):
            photo, reference = (read_aligned(file, DRAFT_SIZE) for file in files)
            drafts.append(draft_of_crop(aligned_portrait(photo, models), read_look(reference, models)))
            manners.append(with_its_lines(reference))
        inked = self.average(*(to_device(part, self.device) / 255 for part in (drafts, manners)))
        return F.avg_pool2d(inked, DRAFT_SIZE // SIZE)

    def report(self, sheet: Path) -> dict[str, float]:
        """Without photos, the sheet shows drafts of anime, what the generator made of them, and the drawings."""
        if self.files.photos:
            return super().report(sheet)
        drafts, drawings, references = self.bank.draw(6, DRAFT_SIZE)
        write_sheet(sheet, torch.cat([plainly_inked(drafts), self.average(drafts, references), drawings]), len(drafts))
        return {}


def _with_cels(drawings: Tensor) -> Tensor:
    """Half of them give way to made-up cels in their colours."""
    count = len(drawings) // 2 + 1

    def colours() -> Tensor:
        picked = drawings[Sampler(count, drawings.device).index(len(drawings)), :, CROP // 4 :: CROP // 2, :: CROP // 2]
        return F.interpolate(picked, CROP, mode="bilinear")

    return channels_last(torch.cat([drawings[count:], random_cels(colours)]))


def _halved(drawings: Tensor) -> Tensor:
    """And some softened, as the generator's lines are softer than a drawing's."""
    return F.avg_pool2d(drawings.lerp(blur(drawings, 1.2), Sampler.per_picture(drawings).uniform(0.4, 1)), 2)


def _edge_distance(pictures: Tensor, wanted: Tensor) -> Tensor:
    error = pictures - wanted
    return (error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()) / 2


def _relative_distance(features: Tensor, wanted: Tensor) -> Tensor:
    return (features - wanted).abs().float().mean() / (wanted.abs().float().mean() + 1e-3)
