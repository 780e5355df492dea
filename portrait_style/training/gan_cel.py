"""The picture that tidying aims for: a cel drawing of the photo's layout, with a teacher's eyes and shading.

Anime has hardly a bare forehead or a short haircut, so an adversarial generator scribbles over both. Under a wig it
draws well, so that is where it teaches.
"""

import functools

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.filters import blur, grey
from portrait_style.datasets.sampler import constant
from portrait_style.gan.alignment import CHEEK_ZONE
from portrait_style.gan.locks import sheen
from portrait_style.parsing.geometry import EYE_DISTANCE
from portrait_style.training.gan_draft import LINE_SHADE, LayoutMasks, bell, draw_skin, masked_mean, places, zone_colour

HAIR_SHADOW_INK, HAIR_SHADOW_DEPTH = 0.26, 4
FRINGE_HEIGHT = 0.33
# How much of the teacher's shading is kept, as a power, and how dark the photo's shadows are drawn.
TAUGHT_SHADING, SHADOW_DEPTH = 0.5, 0.17
SHADE_TINT = (0.93, 1.07, 1.0)
EYE_GROWTH = (1.1, 1.17)


def under_wig(photos: Tensor, layout: LayoutMasks) -> Tensor:
    """The generator's input for the same faces with long hair and a fringe."""
    x, y = places(photos.device).movedim(3, 0)[:, :, None]
    across = (x - 0.5).abs()
    face = (blur(layout.skin, 1.5) > 0.9) & (y > FRINGE_HEIGHT) & (across < 0.25)
    around = torch.hypot(across, (y - 0.55) * 0.75) < 0.48
    eyes = _eye_sockets(photos.device) > 0
    hair = ((layout.hair > 0) | (around & ~face & ((y < 0.8) | (across > 0.15)))) & ~eyes
    skin = ((layout.skin > 0) | eyes) & ~hair
    wigged = torch.where(hair & (layout.hair == 0), masked_mean(photos, layout.hair), photos)
    near_mouth = bell(places(photos.device), 0.5, 0.7, 0.13, 0.05)
    return torch.cat([wigged, hair, skin, layout.ink * near_mouth * skin, layout.mouth_opening], 1)


def _eye_sockets(device: torch.device) -> Tensor:
    left, right = (
        bell(places(device), 0.5 + side * (EYE_DISTANCE / 2 + 0.008), 0.502, 0.095, 0.076) for side in (-1, 1)
    )
    return ((left + right) * 2.4 - 0.5).clamp(0, 1)


def draw_cel(flat: Tensor, layout: LayoutMasks, taught: Tensor, hair: Tensor, skin: Tensor) -> Tensor:
    """`flat` is the photo without its texture, `taught` the teacher's avatar, and `hair` and `skin` are colours."""
    on_hair, on_skin = ((blur(torch.cat([layout.hair, layout.skin], 1), 0.9) - 0.5) * 1.6 + 0.5).clamp(0, 1).split(1, 1)
    shadow = HAIR_SHADOW_INK * F.pad(on_hair, (0, 0, HAIR_SHADOW_DEPTH, -HAIR_SHADOW_DEPTH))
    face = draw_skin(skin, layout._replace(ink=torch.maximum(layout.ink, shadow)))
    eyes = _paired_eyes(taught) * (skin + 0.02) / (zone_colour(taught, CHEEK_ZONE) + 0.02)
    face = face.lerp(eyes, _eye_sockets(flat.device))
    cel = _inked(flat).lerp(face, on_skin).lerp(_hair(flat, taught, layout, hair), on_hair)
    outlines = torch.maximum(_outline(on_skin), 0.85 * _outline(on_hair))
    return cel.lerp(cel * constant(LINE_SHADE, flat.device).view(3, 1, 1), outlines).clamp(0, 1)


def _paired_eyes(avatars: Tensor) -> Tensor:
    """The right eye on both sides, a little larger and crisper."""
    x, y = (2 * places(avatars.device) - 1).unbind(3)
    across = EYE_DISTANCE + (x.abs() - EYE_DISTANCE) / EYE_GROWTH[0]
    grid = torch.stack([across, (y + 0.04) / EYE_GROWTH[1] - 0.04], 3).expand(len(avatars), -1, -1, -1)
    eyes = F.grid_sample(avatars, grid, "bicubic", "border", align_corners=False)
    return (eyes + 0.7 * (eyes - blur(eyes, 1.0))).clamp(0, 1)


def _hair(flat: Tensor, taught: Tensor, layout: LayoutMasks, colour: Tensor) -> Tensor:
    """In `colour`, with the photo's shadows, the teacher's shading, the layout's strands and a sheen."""
    # The teacher puts earrings and collars beside the neck.
    behind_neck = (bell(places(taught.device), 0.5, 0.8, 0.29, 0.21) * 1.6).clamp(max=1)
    lightness = blur(grey(taught), 0.8) + 0.08
    drawn = (lightness / masked_mean(lightness, layout.hair * (1 - behind_neck) + 1e-3)).clamp(0.3, 1.8)
    seen = F.avg_pool2d((grey(flat) + 0.06).log(), (11, 1), 1, (5, 0), count_include_pad=False)  # Hair hangs.
    shadow = ((blur(seen, 7.0) - blur(seen, 1.6) - 0.04) * 16).clamp(0, 1)
    shade = drawn.lerp(torch.full_like(drawn, 0.65), behind_neck) ** TAUGHT_SHADING
    shade = shade * (1.04 - SHADOW_DEPTH * shadow) * (1 - 0.62 * layout.ink)
    hair = (colour + 0.08) * shade.pow(constant(SHADE_TINT, flat.device).view(3, 1, 1)) - 0.08
    return hair.lerp(hair * 0.75 + 0.34, _sheen(flat.device) * (1 - layout.ink))


@functools.cache
def _sheen(device: torch.device) -> Tensor:
    return torch.from_numpy(sheen()).to(device)


def _inked(flat: Tensor) -> Tensor:
    """With a dark line along each clear edge."""
    lightness = (grey(flat) + 0.15).log()
    return flat * (1 - ((blur(lightness, 1.2) - lightness - 0.025) * 4).clamp(0, 0.5))


def _outline(mask: Tensor) -> Tensor:
    return (1 - (2 * mask - 1).abs() / 0.95).relu() ** 0.8
