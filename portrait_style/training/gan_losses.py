"""The published losses."""

from collections.abc import Sequence

import torch
from torch import Tensor


def discriminator_hinge(real: Tensor, fake: Tensor) -> Tensor:
    return (1 - real).relu().mean() + (1 + fake).relu().mean()


def generator_hinge(fake: Tensor) -> Tensor:
    return -fake.mean()


def gradient_penalty(scores: Tensor, real: Tensor) -> Tensor:
    """E ‖∇D(x)‖² over real pictures, where D(x) is a picture's mean score and x spans −1–1."""
    (gradient,) = torch.autograd.grad(scores.mean((1, 2, 3)).sum(), real, create_graph=True)
    return (gradient / 2).square().sum((1, 2, 3)).mean()


def reconstruction(rebuilt: Tensor, original: Tensor) -> Tensor:
    """L_rec = ‖G(x, x) − x‖₁, with pictures spanning −1–1."""
    return 2 * (rebuilt - original).abs().mean()


def feature_matching(rebuilt: Sequence[Tensor], original: Sequence[Tensor]) -> Tensor:
    """Σ over scales of the L1 between globally averaged features: L_fm on shared scales, L_dfm on a branch's."""
    pairs = zip(rebuilt, original, strict=True)
    return torch.stack([(a.float().mean((2, 3)) - b.float().mean((2, 3))).abs().mean() for a, b in pairs]).sum()
