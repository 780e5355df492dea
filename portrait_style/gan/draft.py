"""The default recipe's draft: the photo as a plain cel drawing in the reference's colours, and the losses against it.

The generator must match the draft on bare skin and behind the sitter. Only the hair, the eyes and the outlines are left
to the discriminator, which would otherwise have every forehead scribbled over to resemble a fringe.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.chance import constant
from portrait_style.datasets.filters import blur, grey
from portrait_style.gan.alignment import CHEEK_ZONE, EYE_ZONES, HAIR_ZONE
from portrait_style.gan.architecture import SIZE
from portrait_style.parsing.geometry import EYE_DISTANCE

OPEN_MOUTH = (0.84, 0.42, 0.44)
LINE_SHADE = (0.42, 0.27, 0.27)
HAIR_SHADOW_INK, HAIR_SHADOW_DEPTH = 0.2, 3
# Hair may stray this far from the draft for free, which leaves room for shading and highlights.
TOLERANCE = 0.05


class Layout(NamedTuple):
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


def _eyes(pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The left one, and the right one mirrored."""
    return pictures[:, :, *EYE_ZONES[0]], pictures[:, :, *EYE_ZONES[1]].flip(3)


def _bell(points: Tensor, x: float, y: float, width: float, height: float) -> Tensor:
    """A flat-topped bump, in shares of the side."""
    return (-((((points[..., 0] - x) / width) ** 2 + ((points[..., 1] - y) / height) ** 2) ** 4)).exp()[:, None]


def _eye_sockets(device: torch.device) -> Tensor:
    points = (view_points(SIZE, device) + 1) / 2
    left, right = (_bell(points, 0.5 + side * (EYE_DISTANCE / 2 + 0.008), 0.497, 0.1, 0.082) for side in (-1, 1))
    return left + right


def freedom(layout: Layout) -> Tensor:
    """(N, 1, S, S) in 0–1: where the discriminator has a say."""
    return torch.maximum((blur(layout.hair, 1.5) * 3).clamp(max=1), _eye_sockets(layout.hair.device))


def _outline(mask: Tensor) -> Tensor:
    return (1 - (2 * mask - 1).abs() / 0.62).relu()


def draw_draft(flat: Tensor, layout: Layout, hair: Tensor, skin: Tensor) -> Tensor:
    """`flat` is the photo without its texture."""
    lightness = grey(flat) + 0.1
    hair_shading = (lightness / (masked_mean(lightness, layout.hair) + 1e-3)).clamp(0.4, 2) ** 0.25
    on_hair, on_skin = ((blur(torch.cat([layout.hair, layout.skin], 1), 1.3) - 0.5) * 2.2 + 0.5).clamp(0, 1).split(1, 1)
    under_hair = F.pad(on_hair, (0, 0, HAIR_SHADOW_DEPTH, -HAIR_SHADOW_DEPTH))
    line_shade = constant(LINE_SHADE, flat.device).view(3, 1, 1)
    face = skin.lerp(constant(OPEN_MOUTH, flat.device).view(3, 1, 1), layout.mouth_opening)
    face = face.lerp(skin * line_shade, torch.maximum(layout.ink, HAIR_SHADOW_INK * under_hair))
    draft = flat.lerp(face, on_skin).lerp(hair * hair_shading, on_hair)
    return draft.lerp(draft * line_shade, torch.maximum(_outline(on_skin), 0.8 * _outline(on_hair))).clamp(0, 1)


def draft_losses(
    avatars: Tensor, flat: Tensor, layout: Layout, free: Tensor, references: Tensor, drawn: Tensor
) -> dict[str, Tensor]:
    """`drawn`, (N, 1, 1, 1), is true where the reference is anime, and false where it is the photo itself."""
    hair = torch.where(drawn, zone_colour(references, HAIR_ZONE), masked_mean(references, layout.hair))
    skin = zone_colour(references, CHEEK_ZONE)
    difference = avatars - draw_draft(flat, layout, hair, skin)
    held, outside_eyes = 1 - free, 1 - _eye_sockets(avatars.device)
    # Measured without its tint, which the other losses see to, so that a faint stray line costs much.
    marks = (difference - blur(difference, 1.5)).abs()
    near_ink = (blur(((layout.ink > 0.3) | (layout.mouth_opening > 0)).to(flat.dtype), 1.5) * 8).clamp(max=1)
    hair_mask = layout.hair * outside_eyes
    has_hair = (hair_mask.mean((1, 2, 3), keepdim=True) * 10).clamp(max=1)
    (left, right), (wanted_left, wanted_right) = _eyes(avatars), _eyes(references)
    eye_difference = (left + right - wanted_left - wanted_right) / 2
    iris = _bell(view_points(eye_difference.shape[-1], avatars.device), 0, 0.05, 0.42, 0.5)
    both_seen = torch.minimum(*(zone.mean((1, 2, 3), keepdim=True) for zone in _eyes(layout.skin))) > 0.9
    return {
        "layout": ((blur(difference, 2.5).abs() - TOLERANCE).relu() * outside_eyes).mean(),
        "cel": (difference.abs() * held).mean(),
        "clean": (marks * held * (1 + 2 * layout.skin)).mean(),
        "sketch": masked_mean(difference.abs(), near_ink * layout.skin * outside_eyes).mean(),
        "hair": ((masked_mean(avatars, hair_mask) - hair * 0.98).abs() * has_hair).mean(),
        "skin": (zone_colour(avatars, CHEEK_ZONE) - skin).abs().mean(),
        "iris": masked_mean(eye_difference, iris).abs().mean(),
        "eye_shape": (blur(eye_difference, 1.2).abs() * drawn).mean(),
        "eye_pair": (blur(left - right, 1.2).abs() * both_seen).mean(),
    }
