"""Random draws and constants that stay on the device, so that a training step can be replayed as a CUDA graph."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


@functools.cache
def constant(values: tuple[Any, ...], device: torch.device) -> Tensor:
    return torch.tensor(values, device=device)


class Sampler:
    """Draws one value for each of `count` samples, shaped (count, *shape)."""

    def __init__(self, count: int, device: torch.device, shape: tuple[int, ...] = ()) -> None:
        self.count, self.device, self.shape = count, device, shape

    @classmethod
    def per_picture(cls, pictures: Tensor, channels: int = 1) -> "Sampler":
        return cls(len(pictures), pictures.device, (channels, 1, 1))

    def uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return torch.rand(self.count, *self.shape, device=self.device) * (high - low) + low

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def normal(self, spread: float) -> Tensor:
        return torch.randn(self.count, *self.shape, device=self.device) * spread

    def happens(self, probability: float) -> Tensor:
        return self.uniform() < probability

    def index(self, limit: int) -> Tensor:
        return torch.randint(limit, (self.count, *self.shape), device=self.device)


def smooth_noise(pictures: Tensor, channels: int, cells: int) -> Tensor:
    """Normal noise of the pictures' size that changes about `cells` times across them."""
    coarse = torch.randn(len(pictures), channels, cells, cells, device=pictures.device)
    return F.interpolate(coarse, pictures.shape[2:], mode="bilinear")


def on_some(pictures: Tensor, *changes: tuple[float, Callable[..., Tensor]], beside: Tensor | None = None) -> Tensor:
    """Apply each change to its random share of the pictures, computing it for no more than those.

    No picture gets two of the changes, unless the batch is too small to go round. A change is also given its
    pictures' rows of `beside`.
    """
    order = torch.rand(len(pictures), device=pictures.device).argsort()
    for share, change in changes:
        count = math.ceil(share * len(pictures))
        before = pictures[order[:count]]
        changed = change(before) if beside is None else change(before, beside[order[:count]])
        kept = Sampler.per_picture(before).happens(share * len(pictures) / count)
        pictures = pictures.index_copy(0, order[:count], torch.where(kept, changed.clamp(0, 1), before))
        order = order.roll(-count)
    return pictures
