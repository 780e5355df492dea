"""The published double-branch discriminator."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.networks.architecture import scaled_width
from portrait_style.networks.generator import convolution, initialize

SLOPE = 0.2


class Judgement(NamedTuple):
    scores: Tensor  # One for each patch.
    shared: tuple[Tensor, Tensor]  # The features at scales 1 and 2.
    branch: Tensor  # The features at scale 3.


class PreActivationBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = convolution(inputs, inputs, 3), convolution(inputs, outputs, 3)
        self.shortcut = nn.Identity() if inputs == outputs else convolution(inputs, outputs, 1, bias=False)

    def forward(self, z: Tensor) -> Tensor:
        return self.shortcut(z) + self.second(F.leaky_relu(self.first(F.leaky_relu(z, SLOPE)), SLOPE))


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    blocks = PreActivationBlock(inputs, inputs), PreActivationBlock(inputs, outputs)
    return nn.Sequential(*blocks, nn.ReflectionPad2d(1), nn.AvgPool2d(3, 2))


class DoubleBranchDiscriminator(nn.Module):
    """Shallow layers that all domains share, then a branch for each."""

    def __init__(
        self, domains: tuple[str, ...] = ("photo", "anime"), width: float = 1.0, published: bool = True
    ) -> None:
        """In releases 0.1 and 0.2 its last two convolutions reflected, and the last had a bias."""
        super().__init__()
        padding = "zeros" if published else "reflect"
        stem, first, second, third, last = (scaled_width(64 << level, width) for level in range(5))
        self.first = nn.Sequential(convolution(3, stem, 7), _stage(stem, first))
        self.second = _stage(first, second)
        self.branches = nn.ModuleDict(
            {
                name: nn.Sequential(_stage(second, third), nn.LeakyReLU(SLOPE), convolution(third, last, 4, padding))
                for name in domains
            }
        )
        self.scores = nn.ModuleDict(
            {
                name: nn.Sequential(nn.LeakyReLU(SLOPE), convolution(last, 1, 3, padding, bias=not published))
                for name in domains
            }
        )
        initialize(self)

    def shared(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        first = self.first(pictures * 2 - 1)
        return first, self.second(first)

    def forward(self, pictures: Tensor, domain: str) -> Judgement:
        shared = self.shared(pictures)
        branch = self.branches[domain](shared[1])
        return Judgement(self.scores[domain](branch).float(), shared, branch)
