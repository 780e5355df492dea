"""Trains the portrait parser on several sets at once."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import view_points
from portrait_style.datasets.filters import blur, grey
from portrait_style.datasets.regions import SCHEMES, RegionBank
from portrait_style.datasets.sampler import Sampler
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import Parser
from portrait_style.parsing.geometry import PADDING_GREY
from portrait_style.parsing.regions import NETWORK_REGIONS, PALETTE, Region
from portrait_style.parsing.sizes import PARSER_CROP
from portrait_style.training.options import ParserOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask


class ParserTask(SupervisedTask):
    model = "parser"

    def __init__(self, options: ParserOptions, device: torch.device) -> None:
        super().__init__(options, device, Parser())
        self.bank = RegionBank([(scheme, folder) for scheme in SCHEMES for folder in getattr(options, scheme)], device)
        self.augment = Augmentations(options.artworks, options.vgg, device)

    def losses(self) -> Statistics:
        pictures, allowed = self._batch(self.options.batch)
        with self.mixed_precision():
            logits = self.network(pictures)
        return region_losses(F.interpolate(logits, scale_factor=2, mode="bilinear"), allowed[..., ::2, ::2])

    def _batch(self, count: int) -> tuple[Tensor, Tensor]:
        """Pictures, and for each region where it is allowed. Nothing is allowed beyond a picture's edge."""
        bank = self.bank
        index = bank.mixture.draw(count)
        views = bank.pictures.random_views(index, (0.7, 1.8), 0.15, 0.2)
        points = view_points(PARSER_CROP, self.device)
        pictures = bank.pictures.sample(index, bank.pictures.grid(index, views, points))
        # Shifted by half a pixel, so that every second label lies in the middle of a half-size pixel.
        label_grid = bank.pictures.grid(index, views, points + 1 / PARSER_CROP)
        bits = F.grid_sample(bank.allowed[index].float(), label_grid, mode="nearest", align_corners=False).int()
        allowed = (bits >> torch.arange(len(NETWORK_REGIONS), device=self.device).view(-1, 1, 1).int()) & 1 > 0
        pictures = self.augment(_repaint_regions(pictures, allowed))
        return torch.where(bits > 0, pictures, PADDING_GREY / 255), allowed

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, PARSER_CROP, PARSER_CROP), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        pictures = self._batch(32)[0]
        labels = F.interpolate(self.average(pictures), scale_factor=4, mode="bilinear").argmax(1)
        colours = torch.tensor(PALETTE, device=self.device)[labels].permute(0, 3, 1, 2) / 255
        write_sheet(sheet, pictures.lerp(colours, 0.4), 8)
        return {}


def region_losses(logits: Tensor, allowed: Tensor) -> Statistics:
    """The likelihood of the allowed set, and a Dice term that keeps small regions from being ignored."""
    labelled = allowed.any(1, keepdim=True)
    probabilities = logits.softmax(1)
    likelihood = (probabilities * allowed).sum(1, keepdim=True)
    exact = allowed.sum(1, keepdim=True) == 1
    truth, guess = allowed * exact, probabilities * exact
    dice = (2 * (truth * guess).sum((0, 2, 3)) + 100) / ((truth + guess).sum((0, 2, 3)) + 100)
    return {
        "likelihood": -((likelihood + 1e-6).log() * labelled).sum() / (labelled.sum() + 1),
        "dice": 0.5 * (1 - dice.mean()),
    }


def _repaint_regions(pictures: Tensor, allowed: Tensor) -> Tensor:
    """What artists do and cameras do not: hair of any colour, and a blank background much like the face."""
    sampler, colours = Sampler.per_picture(pictures), Sampler.per_picture(pictures, 3)
    exact = blur((allowed & (allowed.sum(1, keepdim=True) == 1))[:, : Region.CLOTH].float(), 1.0)
    background, skin, hair = exact.split(1, 1)
    dyed = (grey(pictures) + 0.02) ** sampler.uniform(0.25, 1) * colours.uniform(0.4, 1.3)
    pictures = pictures.lerp(dyed, hair * sampler.happens(0.1))
    pictures = pictures * (1 - skin * sampler.uniform(0, 0.55) * sampler.happens(0.15))
    mean = pictures.mean((2, 3), keepdim=True)
    blank = (mean + sampler.uniform(-0.3, 0.6)).clamp(0, 1)
    return pictures.lerp(blank, background * sampler.happens(0.12)).clamp(0, 1)
