"""Trains the portrait parser on several sets at once."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import inside, view_points
from portrait_style.datasets.regions import BACKGROUND, SCHEMES, RegionBank
from portrait_style.datasets.repainting import in_scenes, repaint_regions
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import Parser
from portrait_style.parsing.geometry import PADDING_GREY
from portrait_style.parsing.regions import NETWORK_REGIONS, PALETTE, Region
from portrait_style.parsing.sizes import PARSER_CROP
from portrait_style.training.options import ParserOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

RESTAGED = 0.4  # The share of sitters who are put before other backgrounds.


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
        bank, restaged = self.bank, round(RESTAGED * count)
        index = bank.mixture.draw(count)
        views = bank.pictures.random_views(index, (0.55, 1.5), 0.15, 0.2)
        points = view_points(PARSER_CROP, self.device)
        pictures = bank.pictures.sample(index, bank.pictures.grid(index, views, points), "border")
        # Shifted by half a pixel, so that every second label lies in the middle of a half-size pixel.
        label_grid = bank.pictures.grid(index, views, points + 1 / PARSER_CROP)
        bits, shown = bank.bits(index, label_grid, "border"), inside(label_grid)
        # A new background goes on past the old picture's edge, as a photo's does around a close view of its head.
        background = bits[:restaged] == BACKGROUND
        pictures[:restaged] = in_scenes(pictures[:restaged], background, bank.backgrounds(restaged, PARSER_CROP))
        shown[:restaged] |= background
        _join_in_pairs(pictures, bits, shown, restaged // 3)
        allowed = (bits * shown) & (1 << torch.arange(len(NETWORK_REGIONS), device=self.device)).byte().view(
            -1, 1, 1
        ) > 0
        pictures = self.augment(repaint_regions(pictures, allowed))
        return torch.where(shown, pictures, PADDING_GREY / 255), allowed

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, PARSER_CROP, PARSER_CROP), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        pictures = self._batch(32)[0]
        labels = F.interpolate(self.average(pictures), scale_factor=4, mode="bilinear").argmax(1)
        colours = torch.tensor(PALETTE[list(NETWORK_REGIONS)], device=self.device)[labels].permute(0, 3, 1, 2) / 255
        write_sheet(sheet, pictures.lerp(colours, 0.4), 8)
        return {}


def _join_in_pairs(pictures: Tensor, bits: Tensor, shown: Tensor, count: int) -> None:
    """In place, the first sitters get company. The sets label one person each, and call any other background."""
    step = PARSER_CROP * 3 // 10

    def moved(part: Tensor) -> tuple[Tensor, Tensor]:
        return part[:count].roll(step, 3), part[count : 2 * count].roll(-step, 3)

    in_front = (moved(bits)[0] != BACKGROUND) & moved(shown)[0]
    in_front[..., :step] = False
    for part in (pictures, bits, shown):
        near, far = moved(part)
        far[..., -step:] = near[..., -step:]
        part[:count] = torch.where(in_front, near, far)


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
