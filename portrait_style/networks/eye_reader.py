"""The network that tells the manner of a drawing's eyes, in torch."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from portrait_style.networks.eye_shape import LEAST, MOST, PATCH, Layers, Manner, Pose, eye_layers

WIDTHS, HIDDEN = (3, 24, 48, 64, 64), 192
SOFTNESS = 2.6 / PATCH


class Reading(NamedTuple):
    manner: Tensor  # (N, fields of Manner), each in 0–1 of its range.
    colours: list[Tensor]  # Of the iris's top and bottom, and of the lashes.
    layers: Layers  # Where it saw each eye.


class EyeReader(nn.Module):
    """Takes (N, 2, 3, PATCH, PATCH): both eyes, each with the nose on its left."""

    def __init__(self) -> None:
        super().__init__()
        stages = [(nn.Conv2d(*pair, 4, 2, 1), nn.BatchNorm2d(pair[1]), nn.ReLU()) for pair in pairwise(WIDTHS)]
        self.features = nn.Sequential(
            *(layer for stage in stages for layer in stage), nn.Flatten(), nn.Linear(9 * WIDTHS[-1], HIDDEN), nn.ReLU()
        )
        self.shared = nn.Sequential(nn.Linear(2 * HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, len(LEAST)))
        self.own = nn.Linear(HIDDEN, 5)

    def read(self, eyes: Tensor, softness: Tensor | float = SOFTNESS) -> Reading:
        features = self.features(eyes.flatten(0, 1) - 0.5).float().unflatten(0, (-1, 2))
        shares = self.shared(torch.cat([features.mean(1), features.amax(1)], 1)).sigmoid()
        values = zip(shares[:, :, None, None, None, None].unbind(1), LEAST, MOST, strict=True)
        manner = Manner(*(least + share * (most - least) for share, least, most in values))
        left, top, gaze, glint, turn = self.own(features).tanh()[..., None, None, None].unbind(2)
        squeeze = 1 + 0.5 * (turn - turn.flip(1)).relu()  # Only the far eye of a turned head is narrower.
        places = (torch.arange(PATCH, device=eyes.device) + 0.5) * 2 / PATCH - 1
        x, y = (places - 0.4 * left) * squeeze, places[:, None] - 0.4 * top
        layers = eye_layers(manner, Pose(0.3 * gaze, 0.0, 0.6 * glint), x, y, softness)
        clear = (layers.iris - layers.dark - layers.glint).relu()
        # A plain mean would take in the pupil, the glints and the skin, and be dull.
        vivid = (eyes.amax(2, keepdim=True) - eyes.amin(2, keepdim=True) + 0.04) ** 2 * 50
        darkest = (10 * (eyes.amin((2, 3, 4), keepdim=True) - eyes.mean(2, keepdim=True))).exp()
        masks = (clear * (1 - layers.glow) * vivid, clear * layers.glow**2 * vivid, darkest)
        return Reading(shares, [_mean_in(eyes, mask.detach()) for mask in masks], layers)

    def forward(self, eyes: Tensor) -> tuple[Tensor, Tensor]:
        manner, colours, _ = self.read(eyes)
        return manner, torch.cat(colours, 1)[..., 0, 0]


def _mean_in(eyes: Tensor, mask: Tensor) -> Tensor:
    return ((eyes * mask).sum((1, 3, 4), keepdim=True) + 0.02) / (mask.sum((1, 3, 4), keepdim=True) + 0.1)
