"""Trains the network that reads a skin's colour through bad light.

A face's label is the tone that its list gives, or else its cheeks, if they are well lit.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.augmentations import grain, out_of_focus
from portrait_style.datasets.bank import Views, view_points
from portrait_style.datasets.face_bank import FaceBank
from portrait_style.datasets.filters import channels_last, grey
from portrait_style.datasets.sampler import Sampler, constant, on_some, smooth_noise
from portrait_style.networks.export import Example
from portrait_style.networks.parsing import SkinReader
from portrait_style.parsing.sizes import SKIN_CROP, SKIN_MARGIN
from portrait_style.training.options import SkinOptions
from portrait_style.training.sheets import write_sheet
from portrait_style.training.task import Statistics, SupervisedTask

TONES = 8
# sRGB of a list's tones, 1 to 6.
TONE_COLOURS = ((226, 182, 160), (211, 165, 135), (186, 138, 106), (156, 108, 78), (120, 80, 57), (82, 57, 45))


class SkinTask(SupervisedTask):
    model = "skin"

    def __init__(self, options: SkinOptions, device: torch.device) -> None:
        super().__init__(options, device, SkinReader())
        self.faces = FaceBank(options.faces, device)
        everyone = torch.arange(len(self.faces.pictures), device=device).split(64)
        self.colours, well_lit = map(torch.cat, zip(*map(self._read_cheeks, everyone), strict=True))
        self.colours, well_lit = _with_listed_tones(self.colours, well_lit, self.faces.tones)
        # Rare tones are drawn more often, or the network would pull everyone towards the commonest.
        tones = (self.colours[:, 1] * TONES).long().clamp(max=TONES - 1)
        odds = (well_lit + 1e-6) / (torch.bincount(tones, well_lit)[tones] + 0.02 * well_lit.sum() + 1) ** 0.6
        self.bounds = (odds.cumsum(0) / odds.sum())[:-1]

    def _read_cheeks(self, index: Tensor) -> tuple[Tensor, Tensor]:
        """The cheeks' colour, and whether the light is good enough for that to be the skin's."""
        pictures, (left, right, mouth) = self.faces.pictures, self.faces.anchors[index, 0].unbind(1)
        across, down = (right - left) / 2, mouth - (left + right) / 2
        strip = Views((left + right) / 2 + 0.42 * down, torch.stack([1.15 * across, 0.16 * down], 2), index < 0)
        cheeks = pictures.sample(index, pictures.grid(index, strip, view_points(12, self.device)))
        order = grey(cheeks).flatten(2).argsort(2)[..., 25:95]
        colours = cheeks.flatten(2).take_along_dim(order, 2).mean(2)
        halves = torch.stack([half.mean((1, 2, 3)) for half in cheeks.chunk(2, 3)])
        white = F.avg_pool2d(pictures.pixels[index] / 255, 3).amax((2, 3)).amin(1)
        red, green, blue = colours.unbind(1)
        like_skin = (red > 1.1 * green) & (green > 1.02 * blue) & (red < 2.3 * blue) & (red < 0.99)
        return colours, (like_skin & (white > 0.85) & (halves.amin(0) > 0.78 * halves.amax(0))).float()

    def losses(self) -> Statistics:
        crops, wanted = self._batch(self.options.batch)
        with self.mixed_precision():
            errors = self.network(crops) - wanted
        return {"lightness": 8 * errors.mean(1).abs().mean(), "hue": 8 * (errors - errors.mean(1, True)).abs().mean()}

    def _batch(self, count: int) -> tuple[Tensor, Tensor]:
        index = torch.searchsorted(self.bounds, Sampler(count, self.device).uniform())
        crops = on_some(self.faces.crops(index, SKIN_CROP, SKIN_MARGIN), (0.15, out_of_focus), (0.1, grain))
        crops, colours = _with_darker_skin(crops, self.colours[index][..., None, None])
        return channels_last(_in_bad_light(crops)), colours.flatten(1)

    def report(self, sheet: Path) -> dict[str, float]:
        """Below each face, its label on the left and the answer on the right."""
        crops, wanted = self._batch(40)
        for half, colours in zip(crops[:, :, -16:].chunk(2, 3), (wanted, self.average(crops)), strict=True):
            half[:] = colours[..., None, None]
        write_sheet(sheet, crops, 8)
        return {}

    def examples(self) -> Sequence[Example]:
        return [(torch.rand(2, 3, SKIN_CROP, SKIN_CROP), (0,))]


def _with_listed_tones(cheeks: Tensor, well_lit: Tensor, tones: Tensor) -> tuple[Tensor, Tensor]:
    """The labels, and which of them can be used. Well-lit cheeks lend a listed tone some of their hue."""
    listed, place = tones.isfinite(), tones.nan_to_num(1).clamp(1, len(TONE_COLOURS)) - 1
    table = torch.tensor(TONE_COLOURS, device=tones.device) / 255
    colours = table[place.floor().long()].lerp(table[place.ceil().long()], place.frac()[:, None])
    hue = (cheeks + 0.01).log() - colours.log()
    colours = colours * (0.5 * well_lit[:, None] * (hue - hue.mean(1, keepdim=True))).exp()
    return torch.where(listed[:, None], colours, cheeks), well_lit.maximum(listed.float())


def _with_darker_skin(crops: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
    """The sets hold few dark people. Skin alone is darkened, which teaches that eyes and teeth tell it from shade."""
    sampler = Sampler.per_picture(crops)
    hues, wanted = ((part + 0.03).log() - (grey(part) + 0.03).log() for part in (crops, colours))
    like_skin = ((hues * wanted).sum(1, keepdim=True) / (wanted**2).sum(1, keepdim=True).clamp(min=1e-3) - 0.45) * 3
    x, y = view_points(SKIN_CROP, crops.device)[:, None].unbind(4)
    on_person = (-((x / 0.62) ** 6) - ((y - 0.15).clamp(max=0) / 0.8) ** 6).exp()
    depth = sampler.uniform(0.2, 0.8) * sampler.happens(0.08) * (grey(colours) > 0.5)
    gains = (-depth * constant((0.85, 1.05, 1.2), crops.device).view(3, 1, 1)).exp()
    return crops.lerp(crops * gains, like_skin.clamp(0, 1) * on_person), colours * gains


def _in_bad_light(crops: Tensor) -> Tensor:
    """Shadows, a backlight, a cast and any exposure, applied to the light itself or, as editors do, to its code."""
    sampler = Sampler.per_picture(crops)
    on_face = (-(view_points(SKIN_CROP, crops.device).norm(dim=3)[:, None] ** 4) / 0.2).exp()
    shadow = smooth_noise(crops, 1, 4) * sampler.uniform(0, 0.3) * sampler.happens(0.6)
    backlight = -on_face * sampler.uniform(-0.1, 0.5) * sampler.happens(0.3)
    gain = (shadow + backlight + sampler.uniform(-1.2, 0.2) + Sampler.per_picture(crops, 3).normal(0.1)).exp()
    toe = 0.055 * sampler.happens(0.6)  # sRGB's offset from a plain power.
    lit = ((crops + toe) * gain - toe).maximum(0.3 * crops * gain).clamp(0, 1) ** sampler.normal(0.08).exp()
    return (lit * 255).round() / 255
