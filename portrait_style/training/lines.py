"""Trains the line network on photos that artists traced."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import grain, lighting, out_of_focus
from portrait_style.datasets.bank import Views, view_points
from portrait_style.datasets.drawings import DrawingBank
from portrait_style.datasets.filters import blur, channels_last, resample
from portrait_style.datasets.sampler import Sampler, on_some
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import LineDrawer
from portrait_style.training.options import LineOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

CROP = 160
ENLARGEMENTS = (0.8, 1.6)
REACH = 2  # How far a tracing may lie off, in pixels of half the size.
REGISTERED_FROM = 0.08  # The share of a run after which the network's guess is good enough to register to.


class LineTask(SupervisedTask):
    model = "lines"

    def __init__(self, options: LineOptions, device: torch.device) -> None:
        super().__init__(options, device, LineDrawer())
        self.bank = DrawingBank(options.drawings, device)

    def losses(self) -> Statistics:
        photos, inks, manners = self._batch(self.options.batch)
        with self.mixed_precision():
            logits = self.network(photos).take_along_dim(manners, 1)
        guess = logits.sigmoid()
        inks = registered(inks, guess.detach(), (self.progress > REGISTERED_FROM).float())
        overlap, total = ((guess * inks).sum((1, 2, 3)), (guess**2 + inks**2).sum((1, 2, 3)))
        return {
            "ink": 2 * F.binary_cross_entropy_with_logits(logits, inks),
            "dice": 1 - ((2 * overlap + 5) / (total + 5)).mean(),
            "strokes": 5 * F.l1_loss(_stroke_strengths(guess), _stroke_strengths(inks)),
        }

    def _batch(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        bank, sampler = self.bank, Sampler(count, self.device)
        index = sampler.index(len(bank.photos))
        centres = bank.photos.sizes[index] * (0.52 + Sampler(count, self.device, (2,)).uniform(-0.2, 0.2))
        views = Views.of(centres, CROP / sampler.log_uniform(*ENLARGEMENTS), sampler.normal(0.15))
        grid = bank.photos.grid(index, views, view_points(CROP, self.device))
        photos, inks = (pictures.sample(index, grid, "reflection") for pictures in (bank.photos, bank.inks))
        photos = on_some(on_some(photos, (0.1, out_of_focus), (0.15, grain)), (0.7, lighting))
        return channels_last(photos), inks[:, :1].clamp(0, 1), bank.manners[index].view(-1, 1, 1, 1)

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(1, 3, CROP, CROP + 32), (2, 3))]

    def report(self, sheet: Path) -> dict[str, float]:
        photos, inks, manners = self._batch(16)
        guess = self.average(photos).take_along_dim(manners, 1).sigmoid()
        drawn = [(1 - ink).expand_as(photos) for ink in (inks, guess)]
        write_sheet(sheet, torch.stack([photos, *drawn], 1).flatten(0, 1), 12)
        return {}


def _stroke_strengths(ink: Tensor) -> Tensor:
    """How strongly lines run in each of four directions nearby, wherever exactly they lie.

    Matching it draws hair as strands, where the safest guess for each pixel would be grey.
    """
    corner = ink[..., :-1, :-1]
    steps = [ink[..., 1:, :-1] - corner, ink[..., :-1, 1:] - corner, ink[..., 1:, 1:] - corner]
    steps.append(ink[..., 1:, :-1] - ink[..., :-1, 1:])
    return F.avg_pool2d(torch.cat(steps, 1).abs(), 8, 4)


def registered(inks: Tensor, guess: Tensor, share: Tensor) -> Tensor:
    """Tracings moved smoothly onto the network's own guess, by `share` of the way.

    They lie a few pixels off their photos, and a network that must hedge against that draws thick, soft lines.
    """
    count, side = len(inks), inks.shape[-1]
    theirs, ours = (F.avg_pool2d(part, 2) for part in (inks, guess))
    ours = ours - blur(ours, 2.0)
    shifted = F.unfold(theirs, 2 * REACH + 1, padding=REACH).view(count, -1, side // 2, side // 2)
    agreement = blur(F.avg_pool2d(shifted * ours, 4), 1.0)
    scale = blur(F.avg_pool2d(ours**2, 4), 1.0) + 1e-3
    steps = torch.arange(-REACH, REACH + 1.0, device=inks.device)
    shifts = torch.cartesian_prod(steps, steps).flip(1)
    preference = (6 * agreement / scale - 0.15 * (shifts**2).sum(1).view(-1, 1, 1)).softmax(1)
    flow = F.interpolate(blur(torch.einsum("nsyx,sc->ncyx", preference, shifts), 0.7), side, mode="bilinear")
    return resample(inks, view_points(side, inks.device) + share * flow.permute(0, 2, 3, 1) * 4 / side)
