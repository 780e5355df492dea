"""Batches for learning regions: random views of labelled pictures, restaged and repainted."""

import torch
from torch import Tensor

from portrait_style.datasets.augmentations import Augmentations
from portrait_style.datasets.bank import inside, view_points
from portrait_style.datasets.regions import BACKGROUND, RegionBank
from portrait_style.datasets.repainting import in_scenes, repaint_regions
from portrait_style.parsing.geometry import PADDING_GREY
from portrait_style.parsing.regions import NETWORK_REGIONS
from portrait_style.parsing.sizes import PARSER_CROP

RESTAGED = 0.4  # The share of sitters who are put before other backgrounds.


class RegionViews:
    def __init__(self, bank: RegionBank, augment: Augmentations) -> None:
        self.bank, self.augment, self.device = bank, augment, bank.allowed.device

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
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
