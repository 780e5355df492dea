"""A small network that enlarges a drawing and keeps its lines crisp, in torch."""

from torch import Tensor, nn
from torch.nn import functional as F

FACTOR = 4


class Upscaler(nn.Module):
    """Works at the small size throughout, and adds its detail to the enlarged pixels."""

    def __init__(self, width: int = 32, depth: int = 6, factor: int = FACTOR) -> None:
        super().__init__()
        self.factor = factor
        layers: list[nn.Module] = [nn.Conv2d(3, width, 5, padding=2), nn.LeakyReLU(0.1)]
        for _ in range(depth - 1):
            layers += [nn.Conv2d(width, width, 3, padding=1), nn.LeakyReLU(0.1)]
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.5)
        self.detail = nn.Sequential(*layers, nn.Conv2d(width, 3 * factor**2, 3, padding=1))

    def forward(self, pictures: Tensor) -> Tensor:
        detail = F.pixel_shuffle(self.detail(pictures - 0.5).float(), self.factor)
        return F.interpolate(pictures, scale_factor=self.factor, mode="bilinear") + 0.25 * detail
