"""Training pictures held on the device, and random views of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.sampler import Sampler
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import PADDING_GREY
from portrait_style.threads import Workers

Item = TypeVar("Item")
Loaded = TypeVar("Loaded")


def load_all(load: Callable[[Item], Loaded], items: Sequence[Item]) -> list[Loaded]:
    with Workers() as workers:
        return workers.map(load, items)


def to_device(pictures: Sequence[np.ndarray], device: torch.device) -> Tensor:
    """(H, W, C) arrays -> one (N, C, H, W) tensor of the same type."""
    return torch.from_numpy(np.stack(pictures)).to(device).permute(0, 3, 1, 2)


class Mixture:
    """Draws indices into several sets laid end to end. A set's share is its weight times the root of its size."""

    def __init__(self, counts: Sequence[int], device: torch.device, weights: Sequence[float] | None = None) -> None:
        each = np.array(weights or [1.0] * len(counts)) / np.sqrt(counts)
        cumulative = np.cumsum(np.repeat(each, counts))
        self._bounds = torch.tensor(cumulative[:-1] / cumulative[-1], dtype=torch.float32, device=device)

    def draw(self, count: int) -> Tensor:
        return torch.searchsorted(self._bounds, torch.rand(count, device=self._bounds.device))


@dataclass(frozen=True)
class Views:
    """Affine views of pictures: a view's point p in −1–1 shows the picture's pixel `axes` @ p + `centres`."""

    centres: Tensor
    axes: Tensor
    mirrored: Tensor

    @classmethod
    def of(cls, centres: Tensor, sides: Tensor, angles: Tensor, stretch: float = 0.05) -> "Views":
        """Squares, each slightly stretched and sheared, and half of them mirrored."""
        count, device = len(sides), sides.device
        cos, sin = angles.cos(), angles.sin()
        turn = torch.stack([cos, -sin, sin, cos], 1).view(-1, 2, 2)
        axes = turn @ (torch.eye(2, device=device) + Sampler(count, device, (2, 2)).normal(stretch))
        mirrored = Sampler(count, device).happens(0.5)
        signs = torch.stack([1 - 2 * mirrored.float(), torch.ones_like(sides)], 1)
        return cls(centres, axes * signs[:, None] * sides[:, None, None] / 2, mirrored)

    def locate(self, points: Tensor) -> Tensor:
        """(N, K, 2) pixels of the pictures -> their places in the views."""
        a, b, c, d = self.axes.view(-1, 4, 1).unbind(1)
        x, y = (points - self.centres[:, None]).unbind(2)
        return torch.stack([d * x - b * y, a * y - c * x], 2) / (a * d - b * c)[..., None]


def view_points(size: int, device: torch.device) -> Tensor:
    """(1, size, size, 2): the pixel centres of a view."""
    identity = torch.eye(2, 3, device=device)[None]
    return F.affine_grid(identity, [1, 1, size, size], align_corners=False)


class PictureBank:
    """Pictures of any shape, stored stretched to one square. Views undo the stretch."""

    def __init__(self, sources: Sequence[Path | np.ndarray], side: int, device: torch.device) -> None:
        pixels = np.empty((len(sources), side, side, 3), np.uint8)

        def load(index: int) -> tuple[int, ...]:
            rgb = read_picture(sources[index]).rgb
            method = cv2.INTER_AREA if min(rgb.shape[:2]) > side else cv2.INTER_LINEAR
            pixels[index] = cv2.resize(rgb, (side, side), interpolation=method)
            return rgb.shape[1::-1]

        sizes = load_all(load, range(len(sources)))
        self.pixels = torch.from_numpy(pixels).to(device).permute(0, 3, 1, 2)
        self.sizes = torch.tensor(sizes, dtype=torch.float32, device=device)

    def __len__(self) -> int:
        return len(self.pixels)

    def grid(self, index: Tensor, views: Views, points: Tensor) -> Tensor:
        """Where `points` of the views fall in the stored squares, for `grid_sample`."""
        columns = views.axes[:, None, None]
        pixels = points[..., :1] * columns[..., 0] + points[..., 1:] * columns[..., 1] + views.centres[:, None, None]
        return (pixels + 0.5) * 2 / self.sizes[index][:, None, None] - 1

    def sample(self, index: Tensor, grid: Tensor, padding: str = "zeros") -> Tensor:
        """RGB in 0–1. With the default padding, grey beyond a picture's edge."""
        centred = self.pixels[index].float() - PADDING_GREY
        return (F.grid_sample(centred, grid, padding_mode=padding, align_corners=False) + PADDING_GREY) / 255

    def random_views(self, index: Tensor, zoom: tuple[float, float], shift: float, turn: float) -> Views:
        """Views about the middle; at zoom 1 they hold the whole picture."""
        sampler, sizes = Sampler(len(index), index.device), self.sizes[index]
        centres = sizes * (0.5 + Sampler(len(index), index.device, (2,)).uniform(-shift, shift))
        return Views.of(centres, sizes.amax(1) / sampler.log_uniform(*zoom), sampler.normal(turn))

    def random_crops(self, count: int, size: int, zoom: tuple[float, float], turn: float = 0.2) -> Tensor:
        """Crops that are filled to their edges."""
        index = Sampler(count, self.pixels.device).index(len(self))
        views = self.random_views(index, zoom, 0.3, turn)
        return self.sample(index, self.grid(index, views, view_points(size, index.device)), "reflection")


def inside(grid: Tensor) -> Tensor:
    """(N, 1, H, W): where a grid falls on its picture."""
    return (grid.abs() <= 1).all(3)[:, None]
