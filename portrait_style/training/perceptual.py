"""A loss on VGG-16 features, which asks for sharp lines where a pixel loss settles for blur."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.models.vgg import cfgs, make_layers

from portrait_style.networks.backbones import VGG, ImageNetInput, load_pretrained

RELU2_2, RELU3_3 = 8, 15


class PerceptualLoss(nn.Module):
    def __init__(self, backbones: Path | None) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.features = make_layers(cfgs["D"])[: RELU3_3 + 1]
        load_pretrained(self, VGG, backbones)
        self.requires_grad_(False)

    def forward(self, pictures: Tensor, wanted: Tensor) -> Tensor:
        """The L1 distance at each of two layers, over the size of the wanted features."""
        ours, theirs, distances = self.normalize(pictures), self.normalize(wanted), []
        for index, layer in enumerate(self.features):
            ours, theirs = layer(ours), layer(theirs)
            if index in (RELU2_2, RELU3_3):
                distances.append((ours - theirs).abs().float().mean() / theirs.float().mean())
        return torch.stack(distances).mean()
