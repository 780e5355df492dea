"""Trains the portrait parser on several sets at once."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import view_points
from portrait_style.datasets.filters import grey
from portrait_style.datasets.regions import SCHEMES, RegionBank
from portrait_style.datasets.sampler import Sampler, smooth_noise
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
        super().__init__(options, device, Parser(), options.frozen)
        self.bank = RegionBank([(scheme, folder) for scheme in SCHEMES for folder in getattr(options, scheme)], device)
        self.augment = Augmentations(options.artworks, options.vgg, device)

    def upgraded(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        """A parser of release 0.2 or earlier has no beards. They start as a rare kind of skin."""
        for name, tensor in tensors.items():
            # The head's weights and their moments are the only tensors with a row for each region.
            if tensor.shape[:1] == (len(NETWORK_REGIONS) - 1,):
                rarer = 2.0 if name.endswith("bias") else 0.0
                tensors[name] = torch.cat([tensor, tensor[Region.SKIN, None] - rarer])
        return tensors

    def losses(self) -> Statistics:
        pictures, allowed = self._batch(self.options.batch)
        with self.mixed_precision():
            logits = self.network(pictures)
        return region_losses(F.interpolate(logits, scale_factor=2, mode="bilinear"), allowed[..., ::2, ::2])

    def _batch(self, count: int) -> tuple[Tensor, Tensor]:
        """Pictures, and for each region where it is allowed. Nothing is allowed beyond a picture's edge."""
        bank = self.bank
        index = bank.mixture.draw(count)
        views = bank.pictures.random_views(index, (0.6, 1.6), 0.15, 0.2)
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
        colours = torch.tensor(PALETTE[list(NETWORK_REGIONS)], device=self.device)[labels].permute(0, 3, 1, 2) / 255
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
    """Colour must not decide: hair and cloth of any colour, cloth like skin, statues, and misleading backgrounds."""
    sampler, colours = Sampler.per_picture(pictures), Sampler.per_picture(pictures, 3)
    exact = F.avg_pool2d((allowed & (allowed.sum(1, keepdim=True) == 1)).float(), 3, 1, 1)
    background, skin, hair, cloth, hat, _, beard = exact.split(1, 1)
    either = allowed[:, Region.CLOTH] & allowed[:, Region.HAT] & (allowed.sum(1) == 2)
    cloth = cloth + F.avg_pool2d(either[:, None].float(), 3, 1, 1)
    lightness = grey(pictures) + 0.02
    dyed = lightness ** sampler.uniform(0.25, 1) * colours.uniform(0.4, 1.3)
    pictures = pictures.lerp(dyed, (hair + beard) * sampler.happens(0.1))
    fabric = lightness / _mean_in(lightness, cloth + hat) * sampler.log_uniform(0.06, 0.7) * colours.normal(0.3).exp()
    pictures = pictures.lerp(fabric, (cloth + hat) * sampler.happens(0.15))
    like_skin = lightness / _mean_in(lightness, cloth + hat) * _mean_in(pictures, skin) ** sampler.uniform(0.8, 1.7)
    pictures = pictures.lerp(like_skin, (cloth + hat) * sampler.happens(0.12))
    pictures = pictures * (1 - (skin + beard) * sampler.uniform(0, 0.55) * sampler.happens(0.15))
    # One material throughout, so that a region shows by its relief alone.
    level = sum(part * _mean_in(lightness, part) for part in (skin, hair, cloth, hat, beard))
    person = skin + hair + cloth + hat + beard
    stone = (lightness / (level / (person + 1e-3) + 0.03)) ** 0.7 * sampler.uniform(0.25, 0.75)
    pictures = pictures.lerp(stone * colours.normal(0.12).exp(), person * sampler.happens(0.06))
    blank = (pictures.mean((2, 3), keepdim=True) + sampler.uniform(-0.3, 0.6)).clamp(0, 1)
    pictures = pictures.lerp(blank, background * sampler.happens(0.12))
    # A mirror, a window or a bush behind the head has the outline of hair.
    offsets = view_points(pictures.shape[-1], pictures.device).permute(0, 3, 1, 2) - _centre_of(hair)
    halo = offsets.norm(dim=1, keepdim=True) < sampler.uniform(0.3, 0.9)
    behind = colours.uniform(0, 0.8) + smooth_noise(pictures, 1, 6) * sampler.uniform(0, 0.12)
    return pictures.lerp(behind, background * halo * sampler.happens(0.08)).clamp(0, 1)


def _mean_in(pictures: Tensor, mask: Tensor) -> Tensor:
    return ((pictures * mask).sum((2, 3), keepdim=True) + 0.5) / (mask.sum((2, 3), keepdim=True) + 1)


def _centre_of(mask: Tensor) -> Tensor:
    return _mean_in(view_points(mask.shape[-1], mask.device).permute(0, 3, 1, 2), mask)
