"""The published double-branch discriminator."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from portrait_style.networks.architecture import scaled_width
from portrait_style.networks.generator import convolution, initialize

SLOPE = 0.2


class Judgement(NamedTuple):
    features: list[Tensor]  # The shared layers' at scales 1 and 2, then the branch's at scale 3, after its ReLU.
    scores: Tensor  # One for each patch.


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

    def forward(self, pictures: dict[str, Tensor]) -> dict[str, Judgement]:
        """By domain. Of a domain that has no branch, only the shared features are given."""
        counts = [len(batch) for batch in pictures.values()]
        first = self.first(torch.cat([*pictures.values()]) * 2 - 1)
        judgements = {}
        for domain, *shared in zip(pictures, first.split(counts), self.second(first).split(counts), strict=True):
            if domain in self.branches:
                branch = self.branches[domain](shared[1])
                features = [*shared, F.leaky_relu(branch, SLOPE)]
                judgements[domain] = Judgement(features, self.scores[domain](branch).float())
            else:
                judgements[domain] = Judgement(shared, first.new_empty(0))
        return judgements
