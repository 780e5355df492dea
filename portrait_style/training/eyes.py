"""Trains the eye reader without labels: the eyes that its numbers describe must look like those that it read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from portrait_style.datasets.avatars import aligned_files, read_aligned
from portrait_style.datasets.bank import load_all, to_device, view_points
from portrait_style.datasets.filters import resample
from portrait_style.datasets.sampler import Sampler
from portrait_style.gan.alignment import CHEEK_ZONE, HAIR_ZONE, eye_patches
from portrait_style.networks.architecture import DRAFT_SIZE, SIZE
from portrait_style.networks.export import Example
from portrait_style.networks.eye_reader import SOFTNESS, EyeReader
from portrait_style.networks.eye_shape import PATCH, painted_eye
from portrait_style.parsing.geometry import shrink
from portrait_style.training.options import EyeOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

# What it costs to call a pixel hair: a fringe then need not be explained by lashes.
HAIR_COST = 0.1


class EyeTask(SupervisedTask):
    model = "eyes"
    network: EyeReader
    average: EyeReader

    def __init__(self, options: EyeOptions, device: torch.device) -> None:
        super().__init__(options, device, EyeReader())
        eyes, colours = zip(*load_all(_eyes_and_colours, aligned_files(options.aligned).anime), strict=True)
        self.eyes = to_device([eye for pair in eyes for eye in pair], device).unflatten(0, (-1, 2))
        self.colours = torch.tensor(np.array(colours), device=device)[..., None, None]

    def losses(self) -> Statistics:
        count = self.options.batch
        index = Sampler(count, self.device).index(len(self.eyes))
        moves, zoom = (Sampler(2 * count, self.device, (1, 1, 2)).normal(0.05), Sampler(count, self.device, (1, 1, 1)))
        grid = view_points(PATCH, self.device) * zoom.log_uniform(0.9, 1.12).repeat_interleave(2, 0) + moves
        eyes = resample(self.eyes[index].flatten(0, 1) / 255, grid).unflatten(0, (-1, 2))
        skin, hair = (self.colours[index] / 255).split(1, 1)
        # Soft edges at first, so that a lid feels the pull of a distant line.
        reading = self.network.read(eyes, SOFTNESS * (3 - 6 * self.progress).clamp(min=1))
        painted = painted_eye(reading.layers, skin, *reading.colours)
        as_hair = (hair - eyes).abs().mean(2) + HAIR_COST + 0.3 * reading.layers.opening[:, :, 0].detach()
        error = torch.minimum((painted - eyes).abs().mean(2), as_hair)
        return {"picture": 10 * error.mean(), "extremes": 0.8 * ((reading.manner - 0.5) ** 4).mean()}

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 2, 3, PATCH, PATCH), (0,))]

    def report(self, sheet: Path) -> dict[str, float]:
        index = torch.arange(48) * len(self.eyes) // 48
        eyes = self.eyes[index] / 255
        reading = self.average.read(eyes)
        painted = painted_eye(reading.layers, self.colours[index, :1] / 255, *reading.colours)
        write_sheet(sheet, torch.cat([eyes, painted], 3).flatten(0, 1), 24)
        return {}


def _eyes_and_colours(file: Path) -> tuple[np.ndarray, np.ndarray]:
    reference = read_aligned(file, DRAFT_SIZE)
    small = shrink(reference, SIZE, SIZE)
    return eye_patches(reference), np.array(
        [np.median(small[zone], (0, 1)) for zone in (CHEEK_ZONE, HAIR_ZONE)], np.float32
    )
