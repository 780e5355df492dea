"""Trains the portrait parser on several sets at once."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.region_views import RegionViews
from portrait_style.datasets.regions import SCHEMES, RegionBank
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import Parser
from portrait_style.parsing.regions import NETWORK_REGIONS, PALETTE, Region
from portrait_style.parsing.sizes import PARSER_CROP
from portrait_style.training.options import ParserOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask


class ParserTask(SupervisedTask):
    model = "parser"

    def __init__(self, options: ParserOptions, device: torch.device) -> None:
        super().__init__(options, device, Parser(), options.frozen)
        bank = RegionBank([(scheme, folder) for scheme in SCHEMES for folder in getattr(options, scheme)], device)
        self.views = RegionViews(bank, Augmentations(options.artworks, options.vgg, device))

    def upgraded(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        """A parser of release 0.2 or earlier has no beards. They start as a rare kind of skin."""
        for name, tensor in tensors.items():
            # The head's weights and their moments are the only tensors with a row for each region.
            if tensor.shape[:1] == (len(NETWORK_REGIONS) - 1,):
                rarer = 2.0 if name.endswith("bias") else 0.0
                tensors[name] = torch.cat([tensor, tensor[Region.SKIN, None] - rarer])
        return tensors

    def losses(self) -> Statistics:
        pictures, allowed = self.views.draw(self.options.batch)
        with self.mixed_precision():
            logits = self.network(pictures)
        return region_losses(F.interpolate(logits, scale_factor=2, mode="bilinear"), allowed[..., ::2, ::2])

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, PARSER_CROP, PARSER_CROP), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        pictures = self.views.draw(32)[0]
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
