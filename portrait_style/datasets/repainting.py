"""Augmentations that know a picture's regions. Each takes RGB in 0–1, and a soft mask of every region."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.filters import blur, grey, resample
from portrait_style.datasets.sampler import Sampler, constant, on_some, smooth_noise
from portrait_style.parsing.regions import Region

Change = Callable[[Tensor, Tensor], Tensor]


def repaint_regions(pictures: Tensor, allowed: Tensor) -> Tensor:
    """Colour must not decide: hair and cloth of any colour, cloth like skin, dark skin, statues and false hair."""

    def masked(change: Change) -> Change:
        return lambda some, regions: change(some, _masks(regions))

    changes = [(0.1, _dyed_hair), (0.15, _dyed_cloth), (0.12, _cloth_like_skin), (0.15, _darker_skin), (0.06, _stone)]
    changes += [(0.1, _blank_wall), (0.08, _halo), (0.1, _cast_shadow)]
    return on_some(pictures, *((share, masked(change)) for share, change in changes), beside=allowed)


def in_scenes(pictures: Tensor, background: Tensor, scenes: Tensor) -> Tensor:
    """Most sitters fill their picture and stand before a plain wall, so a dark or busy one would pass for hair."""
    sampler = Sampler.per_picture(pictures)
    scenes = scenes.lerp(_foliage(pictures), sampler.uniform(0.4, 1) * sampler.happens(0.3))
    scenes = scenes * torch.where(sampler.happens(0.5), sampler.log_uniform(0.15, 1), 1)
    return pictures.lerp(scenes, blur(background.float(), 0.8)).clamp(0, 1)


def _masks(allowed: Tensor) -> Tensor:
    """What may be either cloth or a head covering counts as cloth."""
    choices = allowed.sum(1, keepdim=True, dtype=torch.uint8)
    exact = allowed & (choices == 1)
    exact[:, Region.CLOTH] |= allowed[:, Region.CLOTH] & allowed[:, Region.HAT] & (choices[:, 0] == 2)
    return F.avg_pool2d(exact.float(), 3, 1, 1)


def _dyed_hair(pictures: Tensor, masks: Tensor) -> Tensor:
    _, _, hair, _, _, _, beard = masks.split(1, 1)
    lightness = (grey(pictures) + 0.02) ** Sampler.per_picture(pictures).uniform(0.25, 1)
    return pictures.lerp(lightness * Sampler.per_picture(pictures, 3).uniform(0.4, 1.3), hair + beard)


def _dyed_cloth(pictures: Tensor, masks: Tensor) -> Tensor:
    lightness = Sampler.per_picture(pictures).log_uniform(0.06, 0.7)
    return _with_cloth(pictures, masks, lightness * Sampler.per_picture(pictures, 3).normal(0.3).exp())


def _cloth_like_skin(pictures: Tensor, masks: Tensor) -> Tensor:
    skin = _mean_in(pictures, masks[:, Region.SKIN, None])
    return _with_cloth(pictures, masks, skin ** Sampler.per_picture(pictures).uniform(0.8, 1.7))


def _with_cloth(pictures: Tensor, masks: Tensor, colour: Tensor) -> Tensor:
    lightness, cloth = grey(pictures) + 0.02, masks[:, Region.CLOTH, None] + masks[:, Region.HAT, None]
    return pictures.lerp(lightness / _mean_in(lightness, cloth) * colour, cloth)


def _darker_skin(pictures: Tensor, masks: Tensor) -> Tensor:
    _, skin, _, _, _, _, beard = masks.split(1, 1)
    return pictures * (1 - (skin + beard) * Sampler.per_picture(pictures).uniform(0, 0.55))


def _stone(pictures: Tensor, masks: Tensor) -> Tensor:
    """One material throughout, so that a region shows by its relief alone."""
    _, skin, hair, cloth, hat, _, beard = masks.split(1, 1)
    lightness, person = grey(pictures) + 0.02, skin + hair + cloth + hat + beard
    level = sum(part * _mean_in(lightness, part) for part in (skin, hair, cloth, hat, beard))
    stone = (lightness / (level / (person + 1e-3) + 0.03)) ** 0.7 * Sampler.per_picture(pictures).uniform(0.25, 0.75)
    return pictures.lerp(stone * Sampler.per_picture(pictures, 3).normal(0.12).exp(), person)


def _blank_wall(pictures: Tensor, masks: Tensor) -> Tensor:
    blank = pictures.mean((2, 3), keepdim=True) + Sampler.per_picture(pictures).uniform(-0.5, 0.6)
    return pictures.lerp(blank.clamp(0, 1), masks[:, :1])


def _halo(pictures: Tensor, masks: Tensor) -> Tensor:
    """A mirror or a window behind the head has the outline of hair."""
    sampler, points = Sampler.per_picture(pictures), view_points(pictures.shape[-1], pictures.device)
    offsets = points.permute(0, 3, 1, 2) - _mean_in(points.permute(0, 3, 1, 2), masks[:, Region.HAIR, None])
    behind = Sampler.per_picture(pictures, 3).uniform(0, 0.8) + smooth_noise(pictures, 1, 6) * sampler.uniform(0, 0.12)
    return pictures.lerp(behind, masks[:, :1] * (offsets.square().sum(1, True) < sampler.uniform(0.3, 0.9) ** 2))


def _cast_shadow(pictures: Tensor, masks: Tensor) -> Tensor:
    """And so has the head's own shadow."""
    offsets = Sampler(len(pictures), pictures.device, (1, 1, 2)).normal(0.12)
    person = masks[:, 1:].sum(1, keepdim=True)
    shadow = resample(blur(person, 2.5), view_points(pictures.shape[-1], pictures.device) + offsets)
    return pictures * (1 - masks[:, :1] * shadow * Sampler.per_picture(pictures).uniform(0.3, 0.9))


def _foliage(pictures: Tensor) -> Tensor:
    """Leaves or reeds: oblong specks of one colour, in light and shade."""
    each = Sampler(len(pictures), pictures.device, (1, 1))
    angle = each.uniform(0, math.pi) + smooth_noise(pictures, 1, 4)[:, 0] * each.uniform(0, 0.5)
    x, y = view_points(pictures.shape[-1], pictures.device).unbind(3)
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    grid = torch.stack([along * each.log_uniform(0.12, 1), across], 3) * each.log_uniform(0.2, 0.7)[..., None]
    leaves = (resample(smooth_noise(pictures, 1, 96), grid) * Sampler.per_picture(pictures).uniform(2, 8) - 1).sigmoid()
    green = constant((0.4, 0.45, 0.25), pictures.device).view(3, 1, 1)
    colour = green * Sampler.per_picture(pictures, 3).normal(0.25).exp()
    return colour * (0.15 + leaves) * (smooth_noise(pictures, 1, 12) * 0.5).exp()


def _mean_in(pictures: Tensor, mask: Tensor) -> Tensor:
    return ((pictures * mask).sum((2, 3), keepdim=True) + 0.5) / (mask.sum((2, 3), keepdim=True) + 1)
