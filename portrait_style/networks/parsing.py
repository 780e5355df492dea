"""The parsing networks, in torch. Each takes RGB in 0–1. Only training imports this module."""

from itertools import pairwise
from pathlib import Path

import segmentation_models_pytorch as smp
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.networks.backbones import MOBILENET, ImageNetInput, load_pretrained, mobilenet_features
from portrait_style.parsing.regions import NETWORK_REGIONS
from portrait_style.parsing.sizes import LINE_MANNERS, SKIN_CROP, TRAITS_CROP
from portrait_style.parsing.traits import Traits


def _separable(channels: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(channels, channels, kernel, padding=kernel // 2, groups=channels, bias=False),
        nn.BatchNorm2d(channels),
        nn.Conv2d(channels, channels, 1, bias=False),
        nn.BatchNorm2d(channels),
        nn.ReLU(),
    )


class Pyramid(nn.Module):
    """MobileNetV3 with a light top-down path. Gives the coarsest and the finest of its maps."""

    def __init__(self, levels: tuple[int, ...], width: int) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.backbone = mobilenet_features(levels)
        self.lateral = nn.ModuleList(nn.Conv2d(count, width, 1) for count in self.backbone.feature_info.channels())
        self.blend = nn.ModuleList(nn.Sequential(_separable(width, 5), _separable(width, 3)) for _ in levels)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        features = self.backbone(self.normalize(pictures))
        coarsest = merged = self.blend[-1](self.lateral[-1](features[-1]))
        for level in reversed(range(len(features) - 1)):
            merged = self.blend[level](self.lateral[level](features[level]) + F.interpolate(merged, scale_factor=2))
        return coarsest, merged


class Detector(nn.Module):
    """Per 8 px cell: a face-centre logit, the log of the face's side over 64 px, and its anchors' offsets in sides."""

    def __init__(self) -> None:
        super().__init__()
        self.pyramid = Pyramid((2, 3, 4), 64)
        self.head = nn.Conv2d(64, 8, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, -0.25, -0.2, 0.25, -0.2, 0, 0.35]))

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.pyramid.backbone, MOBILENET, folder)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head(self.pyramid(pictures)[1]).float()


class Landmarker(nn.Module):
    """The 68 landmarks of a face crop in −1–1, and a logit for the crop being a face at all."""

    def __init__(self) -> None:
        super().__init__()
        self.pyramid = Pyramid((1, 2, 3, 4), 96)
        self.heat = nn.Conv2d(96, 68, 1)
        self.confidence = nn.Linear(96, 1)

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.pyramid.backbone, MOBILENET, folder)

    def heat_maps(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        coarsest, finest = self.pyramid(crops)
        return self.heat(finest).float(), self.confidence(coarsest.mean((2, 3)))[:, 0].float()

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        heat, confidence = self.heat_maps(crops)
        return expected_positions(heat), confidence


def cell_centres(count: int, device: torch.device) -> Tensor:
    """Of `count` cells that span −1–1."""
    return (torch.arange(count, device=device) * 2 + 1) / count - 1


def expected_positions(heat: Tensor) -> Tensor:
    """(N, K, S, S) logits -> (N, K, 2): the mean position under each map's softmax."""
    share = heat.flatten(2).softmax(2).view_as(heat)
    centres = cell_centres(heat.shape[-1], heat.device)
    return torch.stack([(share.sum(2) * centres).sum(2), (share.sum(3) * centres).sum(2)], 2)


class Parser(nn.Module):
    """Logits of NETWORK_REGIONS at a quarter of the input's size."""

    def __init__(self) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.fpn = smp.FPN(
            f"tu-{MOBILENET}",
            encoder_weights=None,
            decoder_pyramid_channels=64,
            decoder_segmentation_channels=64,
            decoder_dropout=0.05,
            classes=len(NETWORK_REGIONS),
            upsampling=1,
        )

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.fpn.encoder.model, MOBILENET, folder)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.fpn(self.normalize(pictures)).float()


class LineDrawer(nn.Module):
    """A logit of ink for each of the artists' manners, at the input's size, which is a multiple of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.backbone = mobilenet_features((0, 1, 2, 3))
        counts, widths = self.backbone.feature_info.channels(), (24, 32, 48, 64)
        self.lateral = nn.ModuleList(nn.Conv2d(count, width, 1) for count, width in zip(counts, widths, strict=True))
        self.narrow = nn.ModuleList(nn.Conv2d(wider, width, 1) for width, wider in pairwise(widths))
        self.blend = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU())
            for width in widths
        )
        self.head = nn.Conv2d(widths[0], 4 * LINE_MANNERS, 3, padding=1)
        nn.init.constant_(self.head.get_parameter("bias"), -2.5)

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.backbone, MOBILENET, folder)

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.backbone(self.normalize(pictures))
        merged = self.blend[-1](self.lateral[-1](features[-1]))
        for level in reversed(range(len(features) - 1)):
            wider = F.interpolate(self.narrow[level](merged), scale_factor=2, mode="bilinear")
            merged = self.blend[level](self.lateral[level](features[level]) + wider)
        return F.pixel_shuffle(self.head(merged).float(), 2)


class SkinReader(nn.Module):
    """The sRGB colour of the skin in a face crop, as under even white light.

    Each channel is first divided by its own highlights, so exposure and colour casts cannot reach the answer.
    """

    def __init__(self) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.backbone = mobilenet_features((3,))
        self.head = nn.Linear(self.backbone.feature_info.channels()[0] + 3, 3)
        nn.init.zeros_(self.head.weight)
        self.head.bias = nn.Parameter(torch.tensor([0.75, 0.57, 0.48]).log())

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.backbone, MOBILENET, folder)

    def forward(self, crops: Tensor) -> Tensor:
        crops = crops.float() + 0.004
        balanced = 0.65 * crops / (crops**4).mean((2, 3), keepdim=True) ** 0.25
        middle = slice(SKIN_CROP * 7 // 16, SKIN_CROP * 9 // 16)
        nose = (balanced[..., middle, middle].mean((2, 3)) / 0.65).log()
        features = self.backbone(self.normalize(balanced))[0].mean((2, 3))
        return self.head(torch.cat([0.1 * features, nose], 1)).float().exp()


class TraitReader(nn.Module):
    """Each of `Traits` in a face crop. Every trait weighs the places for itself: a beard says nothing of the hair."""

    def __init__(self) -> None:
        super().__init__()
        self.normalize = ImageNetInput()
        self.backbone = mobilenet_features((3,))
        count, cells = len(Traits._fields), TRAITS_CROP // 16
        self.head = nn.Sequential(nn.Conv2d(self.backbone.feature_info.channels()[0], 96, 1), nn.ReLU())
        self.head.append(nn.Conv2d(96, count, 1))
        self.places = nn.Parameter(torch.zeros(count, cells**2))

    def load_backbone(self, folder: Path | None) -> None:
        load_pretrained(self.backbone, MOBILENET, folder)

    def forward(self, crops: Tensor) -> Tensor:
        """Logits."""
        local = self.head(self.backbone(self.normalize(crops))[0]).flatten(2).float()
        return (local * (4 * self.places).softmax(1)).sum(2) - 1.5
