"""Anime on the device, and drafts of it that are as rough as a photo's."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.avatars import read_aligned
from portrait_style.datasets.bank import load_all, to_device, view_points
from portrait_style.datasets.filters import blur, channels_last, resample
from portrait_style.datasets.sampler import Sampler, constant, smooth_noise
from portrait_style.filters import smooth
from portrait_style.gan.tracing import traced, with_its_lines
from portrait_style.networks.architecture import DRAFT_SIZE

# Each channel of the darkest skin, as a share of anime's.
DARKEST_SKIN = (0.36, 0.26, 0.22)


class DraftBank:
    """The sharper half of the drawings: many are enlarged stills, and would teach blur."""

    def __init__(self, drawings: Sequence[Path], references: Sequence[Path], device: torch.device) -> None:
        kept = np.argsort(load_all(_sharpness, drawings))[len(drawings) // 2 :]
        self.layers = to_device(load_all(_layers, [drawings[index] for index in kept]), device)
        self.references = to_device(
            load_all(lambda index: with_its_lines(read_aligned(references[index], DRAFT_SIZE)), kept.tolist()), device
        )

    def draw(self, count: int, side: int) -> tuple[Tensor, Tensor, Tensor]:
        """Drafts of random crops, the crops themselves, and each one's whole face as its reference."""
        device = self.layers.device
        index = Sampler(count, device).index(len(self.layers))
        each, axes = Sampler(count, device, (1, 1, 1)), Sampler(count, device, (1, 1, 2))
        reach = (each.log_uniform(0.9, 1.3) * side / DRAFT_SIZE).clamp(max=1)
        middle = (axes.uniform(-1, 1) * each.uniform(0.5, 1.2)).clamp(-1, 1) * (1 - reach)  # Faces more than corners.
        flips = torch.where(axes.uniform() < constant((0.5, 0.1), device), -1, 1)
        grid = view_points(side, device) * reach * flips + middle
        layers = F.grid_sample(self.layers[index] / 255, grid, "bicubic", "border", align_corners=False).clamp(0, 1)
        drawings, colours, lines, skin = layers.split([3, 3, 1, 1], 1)
        # Lines are made bolder or fainter in the drawing and its reference alike, so that the style code counts.
        weight = Sampler.per_picture(drawings).log_uniform(0.7, 2.0)
        drawings = drawings * ((drawings + 0.02) / (colours + 0.02)).clamp(max=1) ** (weight - 1)
        faces, taken = (self.references[index] / 255).chunk(2, 1)
        references = torch.cat([faces * (1 - taken) ** (weight - 1), 1 - (1 - taken) ** weight], 1)
        tint = _tint(skin)
        drafts = torch.cat([_rough_colours((colours * tint).clamp(max=1)), _rough_lines(lines)], 1)
        return (
            channels_last(drafts.clamp(0, 1)),
            channels_last((drawings * tint).clamp(max=1)),
            channels_last(references.clamp(max=1)),
        )


def _sharpness(file: Path) -> float:
    grey = cv2.cvtColor(read_aligned(file, DRAFT_SIZE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return float((grey - smooth(grey, 0.7)).std() / ((grey - smooth(grey, 2.5)).std() + 1))


def _layers(file: Path) -> np.ndarray:
    """The drawing, its flat colours, its lines and its skin."""
    drawing = read_aligned(file, DRAFT_SIZE)
    colours, taken = traced(drawing)
    lines = taken.mean(2, dtype=np.float32)
    # All drawings' lines are made equally dark, so that the style code must tell how dark they were.
    lines = ((lines / (np.percentile(lines, 98.5) + 8) - 0.13) * 1.2).clip(0, 1)
    cheeks = np.median(
        colours[DRAFT_SIZE // 2 : DRAFT_SIZE * 2 // 3, DRAFT_SIZE * 2 // 5 : DRAFT_SIZE * 3 // 5], (0, 1)
    )
    offsets = np.log((colours + 8.0) / (cheeks + 8))
    skin = (1.6 - np.linalg.norm(offsets - offsets.mean(2, keepdims=True), axis=2) / 0.09).clip(0, 1)
    return np.dstack([drawing, colours, (255 * lines).astype(np.uint8), (255 * smooth(skin, 0.7)).astype(np.uint8)])


def _tint(skin: Tensor) -> Tensor:
    """Anime is nearly all pale, and sitters and their rooms are not."""
    each = Sampler.per_picture(skin)
    darkest = constant(DARKEST_SKIN, skin.device).view(3, 1, 1)
    light = Sampler.per_picture(skin, 3).normal(0.04).exp() * (1 - 0.4 * each.uniform() * each.happens(0.25))
    return darkest ** (skin * each.uniform(0.2, 1) * each.happens(0.35)) * light


def _wobbled(pictures: Tensor, cell: int, pixels: Tensor) -> Tensor:
    side = pictures.shape[-1]
    moves = smooth_noise(pictures, 2, side // cell) * pixels * 2 / side
    return resample(pictures, view_points(side, pictures.device) + moves.permute(0, 2, 3, 1))


def _rough_colours(colours: Tensor) -> Tensor:
    """Soft, a little off their lines, and blotchy."""
    each = Sampler.per_picture(colours)
    softness = (each.uniform(-0.2, 1.0) + 0.25 * smooth_noise(colours, 1, 3)).clamp(0, 1)
    colours = _wobbled(colours, 8, each.uniform(0.2, 0.9))
    colours = blur(colours, 0.7).lerp(blur(colours, 2.2), softness)
    return colours * (1 + smooth_noise(colours, 1, colours.shape[-1] // 7) * each.uniform(0, 0.02))


def _rough_lines(lines: Tensor) -> Tensor:
    """Soft, shaky, uneven, with gaps and among specks."""
    each, side = Sampler.per_picture(lines), lines.shape[-1]
    lines = _wobbled(lines, 5, each.uniform(0.05, 0.45))
    lines = lines * (1 + smooth_noise(lines, 1, side // 4) * each.uniform(0.05, 0.45)).clamp(0, 1.2)
    specks = (smooth_noise(lines, 1, side // 2) - 1.5).relu() * each.uniform(-0.3, 0.6).relu()
    return blur(lines + specks, 0.55).lerp(blur(lines, 1.0), each.uniform())
