"""The default recipe's fixed losses: a rough draft of the avatar, which the generator must stay near.

The draft has the photo's regions and sketch in the reference's colours. The discriminator supplies the rest.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.filters import blur, grey
from portrait_style.datasets.sampler import constant
from portrait_style.gan.alignment import CHEEK_ZONE, EYE_ZONES, HAIR_ZONE
from portrait_style.networks.architecture import SIZE
from portrait_style.parsing.geometry import EYE_DISTANCE

OPEN_MOUTH = (0.84, 0.42, 0.44)
LINE_SHADE = (0.45, 0.28, 0.28)
# Colours may stray this far from the draft for free, which leaves room for shading and highlights.
TOLERANCE = 0.05


class LayoutMasks(NamedTuple):
    """Masks of a photo, each (N, 1, S, S) in 0–1."""

    hair: Tensor
    skin: Tensor
    ink: Tensor
    mouth_opening: Tensor


def zone_colour(pictures: Tensor, zone: tuple[slice, slice]) -> Tensor:
    """(N, 3, 1, 1): the median."""
    values = pictures[:, :, *zone].flatten(2)
    return values.sort(2).values[:, :, values.shape[2] // 2, None, None]


def masked_mean(pictures: Tensor, mask: Tensor) -> Tensor:
    return (pictures * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1e-3)


def _mean_eye(pictures: Tensor) -> Tensor:
    return (pictures[:, :, *EYE_ZONES[0]] + pictures[:, :, *EYE_ZONES[1]].flip(3)) / 2


def places(device: torch.device) -> Tensor:
    """(1, S, S, 2): each pixel's x and y, in shares of the side."""
    return (view_points(SIZE, device) + 1) / 2


def bell(points: Tensor, x: float, y: float, width: float, height: float) -> Tensor:
    """A flat-topped bump, in shares of the side."""
    return (-((((points[..., 0] - x) / width) ** 2 + ((points[..., 1] - y) / height) ** 2) ** 2)).exp()[:, None]


def without_mouth(pictures: Tensor) -> Tensor:
    """For the discriminator. The anime set hardly smiles, and the generator would smudge a smile to hide it."""
    cover = bell(places(pictures.device), 0.5, 0.705, 0.115, 0.055)
    return pictures.lerp(zone_colour(pictures, CHEEK_ZONE).detach(), (cover * 1.5).clamp(max=1))


def draw_skin(skin: Tensor, layout: LayoutMasks) -> Tensor:
    """The sketch on a plain ground of the colour `skin`."""
    ground = skin.lerp(constant(OPEN_MOUTH, skin.device).view(3, 1, 1), layout.mouth_opening)
    return ground.lerp(skin * constant(LINE_SHADE, skin.device).view(3, 1, 1), layout.ink)


def draw_draft(photos: Tensor, layout: LayoutMasks, hair: Tensor, skin: Tensor) -> Tensor:
    lightness = grey(photos) + 0.1
    hair_shading = (lightness / (masked_mean(lightness, layout.hair) + 1e-3)).clamp(0.4, 2) ** 0.25
    draft = photos * (1 - layout.hair - layout.skin) + hair * hair_shading * layout.hair
    return (draft + draw_skin(skin, layout) * layout.skin).clamp(0, 1)


def reference_colours(references: Tensor, layout: LayoutMasks, drawn: Tensor) -> tuple[Tensor, Tensor]:
    """Of the hair and the skin. `drawn`, (N, 1, 1, 1), is false where the reference is the photo itself."""
    hair = torch.where(drawn, zone_colour(references, HAIR_ZONE), masked_mean(references, layout.hair))
    return hair, zone_colour(references, CHEEK_ZONE)


def draft_losses(
    avatars: Tensor, photos: Tensor, layout: LayoutMasks, references: Tensor, drawn: Tensor
) -> dict[str, Tensor]:
    points = places(avatars.device)
    eyes = sum(bell(points, 0.5 + side * EYE_DISTANCE / 2, 0.48, 0.115, 0.1) for side in (-1, 1))
    below_chin = ((points[..., 1] - 0.76) / 0.06).clamp(0, 1)[:, None]
    held = (1 - torch.as_tensor(eyes).clamp(max=1)) * (1 - 0.3 * below_chin)
    hair, skin = reference_colours(references, layout, drawn)
    difference = avatars - draw_draft(photos, layout, hair, skin)
    near_ink = (blur(torch.maximum(layout.ink, layout.mouth_opening), 2.5) * 8).clamp(max=1)
    bare_skin = (blur(layout.skin, 2.0) > 0.97) * held * bell(points, 0.5, 0.55, 0.19, 0.24) * (1 - below_chin)
    hair_mask = layout.hair * held
    has_hair = (hair_mask.mean((1, 2, 3), keepdim=True) * 10).clamp(max=1)
    eye_difference = _mean_eye(avatars) - _mean_eye(references)
    iris = bell(view_points(eye_difference.shape[-1], avatars.device), 0, 0.05, 0.42, 0.5)
    return {
        "layout": ((blur(difference, 2.5).abs() - TOLERANCE).relu() * held).mean(),
        "sketch": masked_mean(blur(difference, 0.7).abs(), near_ink * held * (1 - layout.hair)).mean(),
        "clean": masked_mean(difference.abs(), bare_skin).mean(),
        "hair": ((masked_mean(avatars, hair_mask) - hair * 0.96).abs() * has_hair).mean(),
        "skin": (zone_colour(avatars, CHEEK_ZONE) - skin).abs().mean(),
        "iris": masked_mean(eye_difference, iris).abs().mean(),
        "eye_shape": (blur(eye_difference, 1.2).abs() * drawn).mean(),
    }
