"""Made-up cels, whose lines are crisper than any screenshot's. They teach enlarging."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from portrait_style.datasets.bank import view_points
from portrait_style.datasets.sampler import Sampler, smooth_noise

CEL_LAYERS = 4


def random_cels(colours: Callable[[], Tensor]) -> Tensor:
    """Layers of outlined shapes in pictures of smooth `colours`. A shape is where a stretched noise field is high."""

    cels = colours()
    count, side, device = len(cels), cels.shape[-1], cels.device
    sampler = Sampler.per_picture(cels)
    for _ in range(CEL_LAYERS):
        stretch = Sampler(count, device, (1, 2, 2)).normal(0.45)
        noise = torch.randn(count, 1, side // 13, side // 13, device=device)
        field = F.grid_sample(noise, view_points(side, device) @ stretch, "bicubic", "reflection", False) - 0.4
        slope = torch.hypot(
            *(F.pad(field.diff(dim=axis), pad, "replicate") for axis, pad in ((2, (0, 0, 0, 1)), (3, (0, 1, 0, 0))))
        )
        distance = field / (slope + 1e-4)
        shade = torch.where(sampler.happens(0.3), cels * sampler.uniform(0.7, 0.95), colours())
        cels = cels.lerp(shade, (distance / 1.3 + 0.5).clamp(0, 1))
        half_width = (smooth_noise(cels, 1, 4) * 0.6 + sampler.uniform(0.4, 2.2)) * sampler.happens(0.75)
        ink = ((half_width - distance.abs()) / 1.3 + 0.5).clamp(0, 1) * (half_width * 2).clamp(0, 1)
        cels = cels.lerp(shade * sampler.uniform(0.05, 0.55), ink)
    return cels
