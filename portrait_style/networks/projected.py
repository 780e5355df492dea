"""The default recipe's discriminator: small heads on frozen ImageNet features, and two on pixels."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from portrait_style.networks.architecture import scaled_width
from portrait_style.networks.backbones import MOBILENET, ImageNetInput, load_pretrained, mobilenet_features

# Rows and columns that hold the eyes and the mouth.
FACE = (slice(40, 104), slice(32, 96))


class Projection(nn.Module):
    """Frozen MobileNetV3 features at strides 4, 8 and 16, scaled to unit spread on the real pictures."""

    def __init__(self, backbones: Path | None) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.backbone = mobilenet_features((1, 2, 3))
        load_pretrained(self.backbone, MOBILENET, backbones)
        self.widths: list[int] = self.backbone.feature_info.channels()
        self.scalers = nn.ModuleList(nn.BatchNorm2d(width, affine=False, momentum=1.0) for width in self.widths)
        self.eval().requires_grad_(False)

    @torch.no_grad()
    def calibrate(self, pictures: Tensor) -> None:
        self.scalers.train()
        self(pictures)
        self.scalers.eval()

    def forward(self, pictures: Tensor) -> list[Tensor]:
        features = self.backbone(self.normalize(pictures))
        return [scaler(level) for scaler, level in zip(self.scalers, features, strict=True)]


def _head(inputs: int, widths: tuple[int, ...], halvings: int, factor: float) -> nn.Sequential:
    counts = (inputs, *(scaled_width(width, factor) for width in widths))
    layers: list[nn.Module] = []
    for index, pair in enumerate(pairwise(counts)):
        layer = nn.Conv2d(*pair, 4, 2, 1) if index < halvings else nn.Conv2d(*pair, 3, 1, 1)
        layers += [spectral_norm(layer), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, spectral_norm(nn.Conv2d(counts[-1], 1, 3)))


class ProjectedDiscriminator(nn.Module):
    """Its heads judge patches, so they ask for anime's lines more than for its hairstyles."""

    def __init__(self, projected_widths: list[int], width: float) -> None:
        super().__init__()
        self.projected = nn.ModuleList(
            _head(count, (96, 128, 128), halvings, width)
            for count, halvings in zip(projected_widths, (2, 1, 0), strict=True)
        )
        self.pixels = _head(3, (48, 96, 192, 192), 3, width)
        self.face = _head(3, (48, 96, 192, 256), 4, width)

    def forward(self, pictures: Tensor, features: list[Tensor]) -> list[Tensor]:
        # Spectral norms cap each layer's gain at 1, so pixels are spread out as widely as the features are.
        pixels = (pictures - 0.5) * 4
        scores = [head(level) for head, level in zip(self.projected, features, strict=True)]
        return [part.float() for part in (*scores, self.pixels(pixels), self.face(pixels[:, :, *FACE]))]
