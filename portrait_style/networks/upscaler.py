"""A small network that enlarges an avatar four times and keeps its lines crisp, in torch."""

from torch import Tensor, nn
from torch.nn import functional as F

WIDTH, DEPTH, FACTOR = 32, 6, 4


class Upscaler(nn.Module):
    """Works at the small size throughout, and adds its detail to the enlarged pixels."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(3, WIDTH, 5, padding=2), nn.LeakyReLU(0.1)]
        for _ in range(DEPTH - 1):
            layers += [nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.LeakyReLU(0.1)]
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.5)
        self.detail = nn.Sequential(*layers, nn.Conv2d(WIDTH, 3 * FACTOR**2, 3, padding=1))

    def forward(self, pictures: Tensor) -> Tensor:
        detail = F.pixel_shuffle(self.detail(pictures - 0.5).float(), FACTOR)
        return F.interpolate(pictures, scale_factor=FACTOR, mode="bilinear") + 0.25 * detail
