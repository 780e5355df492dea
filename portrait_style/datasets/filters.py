"""Small differentiable picture operations on (N, C, H, W) tensors."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F


def channels_last(pictures: Tensor) -> Tensor:
    return pictures.contiguous(memory_format=torch.channels_last)


def grey(pictures: Tensor) -> Tensor:
    return 0.299 * pictures[:, :1] + 0.587 * pictures[:, 1:2] + 0.114 * pictures[:, 2:3]


def blur(pictures: Tensor, sigma: float) -> Tensor:
    radius, channels = math.ceil(2.5 * sigma), pictures.shape[1]
    taps = (-((torch.arange(-radius, radius + 1, device=pictures.device) / sigma) ** 2) / 2).softmax(0)
    taps = taps.to(pictures.dtype).repeat(channels, 1, 1, 1)
    padded = F.pad(pictures, (radius,) * 4, mode="replicate").contiguous()
    return F.conv2d(F.conv2d(padded, taps, groups=channels), taps.transpose(2, 3), groups=channels)


def resample(pictures: Tensor, grid: Tensor, padding: str = "border") -> Tensor:
    return F.grid_sample(pictures, grid, padding_mode=padding, align_corners=False)


def standardize(pictures: Tensor, floor: float = 0.02) -> Tensor:
    """Each picture to mean 0 and, unless it is nearly flat, spread 1."""
    spread, mean = torch.std_mean(pictures, (1, 2, 3), keepdim=True)
    return (pictures - mean) / (spread + floor)
