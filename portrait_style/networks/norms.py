"""PoLIN and AdaPoLIN, and the norms that the ablations put in their place."""

import torch
from torch import Tensor, nn

EPSILON = 1e-5

# γ and β, each (N, C).
Style = tuple[Tensor, Tensor]


def _statistics(z: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Scale and shift of IN, each (N, C), then of LN, each (N, 1). Variances are unbiased, as released."""
    channels, pixels = z.shape[1], z.shape[2] * z.shape[3]
    variance, mean = (moment.float() for moment in torch.var_mean(z, (2, 3), correction=0))
    layer_mean = mean.mean(1, keepdim=True)
    layer_variance = (variance + (mean - layer_mean) ** 2).mean(1, keepdim=True)
    scale = (variance * (pixels / (pixels - 1)) + EPSILON).rsqrt()
    layer_scale = (layer_variance * (pixels * channels / (pixels * channels - 1)) + EPSILON).rsqrt()
    return scale, -mean * scale, layer_scale, -layer_mean * layer_scale


class PoLIN(nn.Module):
    """PoLIN(z) = Conv1×1([IN(z), LN(z)]), and AdaPoLIN(z) = γ · that + β without the convolution's bias.

    Every part is linear in z, so they fold into one matrix and offset per sample, and z is multiplied only once.
    """

    def __init__(self, channels: int, adaptive: bool) -> None:
        super().__init__()
        self.mix = nn.Conv2d(2 * channels, channels, 1, bias=not adaptive)

    def forward(self, z: Tensor, style: Style | None = None) -> Tensor:
        scale, shift, layer_scale, layer_shift = (part[:, None] for part in _statistics(z))
        instance, layer = self.mix.weight.flatten(1).chunk(2, 1)
        matrix = instance * scale + layer * layer_scale
        offset = (instance * shift + layer * layer_shift).sum(2)
        if style is None:
            offset = offset + self.mix.get_parameter("bias")
        else:
            matrix, offset = matrix * style[0][..., None], offset * style[0] + style[1]
        if z.stride(1) == 1:  # Channels last, as in training: keep it so.
            return torch.baddbmm(offset[:, None], z.flatten(2).mT, matrix.mT).mT.unflatten(2, z.shape[2:])
        return (matrix @ z.flatten(2) + offset[..., None]).unflatten(2, z.shape[2:])


class LIN(nn.Module):
    """γ · (ρ IN(z) + (1 − ρ) LN(z)) + β, with ρ learned per channel as in U-GAT-IT, or held at 1 for plain IN."""

    def __init__(self, channels: int, adaptive: bool, blended: bool) -> None:
        super().__init__()
        self.rho = nn.Parameter(torch.full((channels,), 0.9 if adaptive else 0.1)) if blended else None
        if not adaptive:
            self.gamma, self.beta = nn.Parameter(torch.ones(channels)), nn.Parameter(torch.zeros(channels))

    def forward(self, z: Tensor, style: Style | None = None) -> Tensor:
        scale, shift, layer_scale, layer_shift = _statistics(z)
        if self.rho is not None:
            rho = self.rho.clamp(0, 1)
            scale, shift = rho * scale + (1 - rho) * layer_scale, rho * shift + (1 - rho) * layer_shift
        gamma, beta = style or (self.gamma, self.beta)
        return z * (gamma * scale)[..., None, None] + (gamma * shift + beta)[..., None, None]


def make_norm(kind: str, channels: int, adaptive: bool) -> nn.Module:
    if kind == "plain":
        return nn.InstanceNorm2d(channels)  # As in FUNIT, with nothing to learn.
    return PoLIN(channels, adaptive) if kind == "polin" else LIN(channels, adaptive, blended=kind == "lin")
